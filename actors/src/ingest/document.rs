//! Taking in a PDF, a TIFF of several pages, a ZIP or a very large image. It passes through a temporary file, and is
//! never in memory. [`Splitter`](super::Splitter) then makes its pages.

use std::path::PathBuf;

use bytes::Bytes;
use futures::{TryStreamExt, stream::BoxStream};
use scribe_domain::{ContextSnapshot, ItemId, OperationKind, SourceType, UploadName};
use scribe_imaging::{Document, ImageError, Spool};
use scribe_rules::Person;
use scribe_store::{
    Transaction,
    documents::{self, NewDocument},
    items,
    ledger::Hold,
};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::label::label;
use crate::{
    Actors, Error, Result, Services,
    arrival::{Intake, Payment, check_document_size, take_places},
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

type Body<'a> = BoxStream<'a, Result<Bytes>>;

impl Actors {
    pub async fn receive_document(
        &self,
        upload: DocumentUpload,
        body: Body<'static>,
    ) -> Result<Received> {
        let DocumentUpload {
            intake,
            name,
            keep_text,
            size,
        } = &upload;
        check_document_size(*size)?;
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
        body: Option<Body<'_>>,
    ) -> Result<Received> {
        let intake = &upload.intake;
        let context = self
            .choose_context(intake.workspace, intake.context, &intake.about())
            .await?;
        let file = key
            .lease
            .guard(self.spool(body.ok_or(Error::Crashed)?))
            .await?;
        let commit = async {
            key.lease.guard(file.store(self)).await?;
            let mut tx = key.begin(&self.store).await?;
            let title = label(&upload.name).unwrap_or_else(|| "Untitled".to_owned());
            let item = items::create(&mut tx, &intake.item(SourceType::Upload, title)).await?;
            file.attach(&mut tx, item, &intake.by, &context, upload.keep_text)
                .await?;
            let received = Received {
                item,
                pages: file.document.pages(),
                sha256: file.name.sha256().to_owned(),
            };
            key.commit(tx, item, None, &received).await?;
            Ok(received)
        };
        let payment = Payment::From(key.lease.reservation());
        self.staged(
            intake.workspace,
            payment,
            &file.name,
            upload.size as i64,
            commit,
        )
        .await
    }

    pub(super) async fn spool(&self, body: Body<'_>) -> Result<Spooled> {
        let spool = Spool::new().map_err(disk)?;
        let path = spool.path();
        let sha256 = copy(body, tokio::fs::File::create(&path).await.map_err(disk)?).await?;
        let document = self.imaging.open_document(spool).await?;
        Ok(Spooled {
            name: UploadName::generate(&sha256, document.extension()),
            document,
            path,
        })
    }
}

/// A document in a temporary file, which is known to open.
pub(super) struct Spooled {
    pub name: UploadName,
    document: Document,
    path: PathBuf,
}

impl Spooled {
    pub async fn store(&self, services: &Services) -> Result<()> {
        Ok(services
            .store
            .blobs()
            .put_file(&self.name, &self.path)
            .await?)
    }

    /// Gives the stored file to an item without pages, and promises to split it.
    pub async fn attach(
        &self,
        tx: &mut Transaction,
        item: ItemId,
        sender: &Person,
        context: &ContextSnapshot,
        keep_text: bool,
    ) -> Result<()> {
        let pages = self.document.pages();
        take_places(tx, item, pages).await?;
        let new = NewDocument {
            item,
            upload: &self.name,
            sender,
            context,
            keep_text,
            pages: pages as i32,
            warnings: self.document.warnings().to_vec(),
        };
        if documents::create(tx, new).await? {
            Ok(())
        } else {
            Err(Error::LeaseLost)
        }
    }
}

/// Answers the SHA-256 of what it copied.
pub(super) async fn copy(mut body: Body<'_>, mut to: impl AsyncWrite + Unpin) -> Result<String> {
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
