//! Works out what the public gets of an image.

use bytes::Bytes;
use scribe_domain::UploadName;
use scribe_imaging::{Format, metadata_patches};
use scribe_store::publications::clean_copies::{Blanking, CleanCopy};
use sha2::{Digest, Sha256};

use crate::{Result, blocking};

pub(crate) async fn clean_copy(
    upload: &UploadName,
    source: Bytes,
    display: Bytes,
) -> Result<CleanCopy> {
    let (upload, format) = (upload.clone(), Format::sniff(&source)?);
    blocking(move || {
        let blanking = Blanking {
            source: metadata_patches(format, &source),
            display: metadata_patches(Format::Jpeg, &display),
        };
        let name = if blanking.source.is_empty() {
            upload
        } else {
            let pieces = blanking.source.pieces(0, &source);
            let digest = pieces.fold(Sha256::new(), Sha256::chain_update).finalize();
            UploadName::generate(&hex::encode(digest), upload.extension())
        };
        CleanCopy { name, blanking }
    })
    .await
}
