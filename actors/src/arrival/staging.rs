//! Getting an image's bytes into the blob store, so that no crash can leave them uncounted or unswept.

use std::time::Duration;

use bytes::Bytes;
use scribe_domain::{ReservationId, UploadName, WorkspaceId};
use scribe_imaging::{Ingested, Preview};
use scribe_store::{Limit, blobs::Part, publications::clean_copies, uploads};
use sha2::{Digest, Sha256};

use super::clean_copy;
use crate::{Result, Services, blocking};

/// How long a staged blob may wait for its commit. It outlasts the blob store's time limit with its retries.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

/// Bytes with their digest in lowercase hex.
#[derive(Clone)]
pub(crate) struct Digested {
    pub bytes: Bytes,
    pub sha256: String,
}

impl Digested {
    pub async fn of(bytes: Bytes) -> Result<Self> {
        blocking(move || Self {
            sha256: hex::encode(Sha256::digest(&bytes)),
            bytes,
        })
        .await
    }
}

pub(crate) enum Payment {
    From(ReservationId),
    /// Out of the room that the quota has left.
    Unreserved,
    /// The same bytes were admitted as parts, which the blob's commit discards.
    InPlaceOfParts,
}

impl Services {
    /// Records the blob and pays for it, writes it with its previews, and runs `commit`, which must attach it. After
    /// any failure the blob is removed, unless the commit went through after all.
    pub(crate) async fn with_upload<T, F>(
        &self,
        workspace: WorkspaceId,
        reservation: ReservationId,
        source: Digested,
        image: Ingested,
        commit: impl FnOnce(UploadName) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let name = UploadName::generate(&source.sha256, image.format.extension());
        let size = source.bytes.len() as i64;
        let [display, thumb] = Preview::ALL.map(|preview| image.stored(preview));
        let copy = clean_copy(&name, source.bytes.clone(), display.clone()).await?;
        let write = async {
            let put = |part, bytes| self.store.blobs().put(&name, part, bytes);
            // All three end before a failure is acted on, so that no write lands after the removal.
            let (source, display, thumb) = tokio::join!(
                put(Part::Source, source.bytes),
                put(Part::Display, display),
                put(Part::Thumb, thumb)
            );
            source.and(display).and(thumb)?;
            let mut tx = self.store.transaction(workspace).await?;
            clean_copies::record(&mut tx, &name, &copy).await?;
            tx.commit(Limit::None).await?;
            commit(name.clone()).await
        };
        self.staged(workspace, Payment::From(reservation), &name, size, write)
            .await
    }

    /// The same for any blob: `write` stores and attaches it.
    pub(crate) async fn staged<T>(
        &self,
        workspace: WorkspaceId,
        payment: Payment,
        name: &UploadName,
        size: i64,
        write: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut tx = self.store.transaction(workspace).await?;
        uploads::stage(&mut tx, name, size, PATIENCE).await?;
        match payment {
            Payment::From(reservation) => {
                tx.draw_on(reservation);
                tx.commit(Limit::Admission).await?
            }
            Payment::Unreserved => tx.commit(Limit::Admission).await?,
            Payment::InPlaceOfParts => tx.commit(Limit::None).await?,
        }

        let result = write.await;

        if result.is_err() {
            let discarded = async {
                let mut tx = self.store.transaction(workspace).await?;
                uploads::discard(&mut tx, std::slice::from_ref(name)).await?;
                tx.commit(Limit::None).await
            };
            if let Err(error) = discarded.await {
                tracing::warn!(%error, "a staged blob stays until its time is up");
            }
        }
        result
    }
}
