//! Taking in a PDF, a TIFF of several pages, a ZIP or a very large image. It passes through a temporary file, and is
//! never in memory. [`Splitter`](super::Splitter) then makes its pages.

use bytes::Bytes;
use futures::{TryStreamExt, stream::BoxStream};
use scribe_domain::{ItemId, OperationKind, SourceType, UploadName, limits::DOCUMENT_BYTES};
use scribe_imaging::{ImageError, Spool};
use scribe_store::{
    documents::{self, NewDocument},
    items,
    ledger::Hold,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::label::label;
use crate::{
    Actors, Error, Result,
    arrival::{Intake, take_places},
    keys::HeldKey,
};

pub struct DocumentUpload {
    pub intake: Intake,
    pub name: String,
    /// Whether a PDF's text layer, or an OCR file in a ZIP, takes the place of a job.
    pub keep_text: bool,
    pub size: u64,
}

/// Stored, for a repeat of the request.
#[derive(Serialize, Deserialize)]
pub struct Received {
    pub item: ItemId,
    pub pages: usize,
    sha256: String,
}

type Body = BoxStream<'static, Result<Bytes>>;

impl Actors {
    pub async fn receive_document(&self, upload: DocumentUpload, body: Body) -> Result<Received> {
        let DocumentUpload {
            intake,
            name,
            keep_text,
            size,
        } = &upload;
        if *size > DOCUMENT_BYTES {
            return Err(Error::TooLarge(
                "a document is at most 2 GiB; split it".into(),
            ));
        }
        let _place = self.documents.try_acquire().map_err(|_| Error::Busy)?;
        let hold = Hold {
            upload_bytes: *size as i64,
            items: 1,
            images: 0,
        };
        let key = intake.key(
            OperationKind::Document,
            &(intake.identity(), name, keep_text, size),
            hold,
        );
        let mut unread = Some(body);
        let received = self
            .once(key, |key| self.store_document(key, &upload, unread.take()))
            .await?;
        // The key and the quota are held before the bytes are known, so a repeat's bytes are compared afterwards.
        if let Some(body) = unread
            && copy(body, tokio::io::sink()).await? != received.sha256
        {
            return Err(Error::Taken(
                "this idempotency key was used for another file".into(),
            ));
        }
        Ok(received)
    }

    async fn store_document(
        &self,
        key: HeldKey,
        upload: &DocumentUpload,
        body: Option<Body>,
    ) -> Result<Received> {
        let (intake, spool) = (&upload.intake, Spool::new().map_err(disk)?);
        let (path, context) = (
            spool.path(),
            self.choose_context(intake.workspace, intake.context, &intake.metadata)
                .await?,
        );
        let open = async {
            let sha256 = copy(
                body.ok_or(Error::Crashed)?,
                tokio::fs::File::create(&path).await.map_err(disk)?,
            )
            .await?;
            Ok::<_, Error>((sha256, self.imaging.open_document(spool).await?))
        };
        let (sha256, document) = key.lease.guard(open).await?;
        let (name, pages) = (
            UploadName::generate(&sha256, document.extension()),
            document.pages(),
        );

        let commit = async {
            key.lease
                .guard(async {
                    self.store
                        .blobs()
                        .put_file(&name, &path)
                        .await
                        .map_err(Error::from)
                })
                .await?;
            let mut tx = key.begin(&self.store).await?;
            let title = label(&upload.name).unwrap_or_else(|| "Untitled".to_owned());
            let item = items::create(&mut tx, &intake.item(SourceType::Upload, title)).await?;
            take_places(&mut tx, item, pages).await?;
            let left_out = document.left_out();
            let warning = |first: &String| {
                format!(
                    "files that are neither an image nor its OCR are left out: {}, such as {}",
                    left_out.len(),
                    label(first).unwrap_or_default()
                )
            };
            let warnings = left_out.first().map(warning).into_iter().collect();
            let new = NewDocument {
                item,
                upload: &name,
                sender: &intake.by,
                context: &context,
                keep_text: upload.keep_text,
                pages: pages as i32,
                warnings,
            };
            if !documents::create(&mut tx, new).await? {
                return Err(Error::LeaseLost);
            }
            let received = Received {
                item,
                pages,
                sha256: sha256.clone(),
            };
            key.commit(tx, item, None, &received).await?;
            Ok(received)
        };
        self.staged(
            intake.workspace,
            key.lease.reservation(),
            &name,
            upload.size as i64,
            commit,
        )
        .await
    }
}

/// Answers the SHA-256 of what it copied.
pub(super) async fn copy(mut body: Body, mut to: impl AsyncWrite + Unpin) -> Result<String> {
    let mut digest = Sha256::new();
    while let Some(chunk) = body.try_next().await? {
        digest.update(&chunk);
        to.write_all(&chunk).await.map_err(disk)?;
    }
    to.flush().await.map_err(disk)?;
    Ok(hex::encode(digest.finalize()))
}

pub(super) fn disk(error: std::io::Error) -> Error {
    ImageError::Io(error).into()
}
