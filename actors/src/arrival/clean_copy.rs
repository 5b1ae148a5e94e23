//! Works out what the public gets of an image.

use bytes::Bytes;
use scribe_domain::{Patches, UploadName};
use scribe_imaging::{Format, without_metadata};
use scribe_store::publications::clean_copies::{Blanking, CleanCopy};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use crate::{Result, blocking};

/// Each holds a second copy of its file in memory, so they take turns.
static TURN: Mutex<()> = Mutex::const_new(());

pub(crate) async fn clean_copy(
    upload: &UploadName,
    source: Bytes,
    display: Bytes,
) -> Result<CleanCopy> {
    let (upload, format) = (upload.clone(), Format::sniff(&source)?);
    let turn = TURN.lock().await;
    blocking(move || {
        let _turn = turn;
        let clean = without_metadata(format, source.clone());
        let blanking = Blanking {
            source: Patches::between(&source, &clean),
            display: Patches::between(&display, &without_metadata(Format::Jpeg, display.clone())),
        };
        let name = match blanking.source.is_empty() {
            true => upload,
            false => UploadName::generate(&hex::encode(Sha256::digest(clean)), upload.extension()),
        };
        CleanCopy { name, blanking }
    })
    .await
}
