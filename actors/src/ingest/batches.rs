//! Calls to the actor of an upload batch.

use bytes::Bytes;
use scribe_domain::{BatchStatus, FileStatus, ImageKey, MasterFile, WorkspaceId};
use scribe_rules::{FirstText, Person, Place};
use scribe_store::{
    batches::{Batch, files},
    facts::Detail,
};

use super::page::{Insertion, Scan};
use crate::{
    Actors, Error, Result,
    arrival::Digested,
    batch::{Declaration, Message, Uploaded, Verified, answer_without_work},
};

pub struct Upload {
    pub batch: Batch,
    pub sequence: i32,
    pub by: Person,
    pub image: Bytes,
    /// An OCR file to use instead of a job.
    pub ocr: Option<Bytes>,
    pub master: Option<MasterFile>,
    pub label: Option<String>,
}

impl Actors {
    /// For work on a client's files that stores nothing. It waits for the workspace's turn.
    pub async fn in_turn<T: Send + 'static>(
        &self,
        workspace: WorkspaceId,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let _admission = self.admit(workspace).await?;
        crate::blocking(work).await
    }

    /// The same declaration again gives the same batch.
    pub async fn start_batch(&self, declaration: Declaration) -> Result<Batch> {
        let key = (declaration.intake.workspace, declaration.id());
        self.batches
            .ask(key, |reply| Message::Declare(Box::new(declaration), reply))
            .await
    }

    /// Gives up the files that have not arrived. `Canceled` stops the jobs of the others too.
    pub async fn end_batch(
        &self,
        workspace: WorkspaceId,
        batch: Batch,
        status: BatchStatus,
    ) -> Result<()> {
        let key = (workspace, batch.id.clone());
        self.batches
            .ask(key, |reply| Message::End(Box::new(batch), status, reply))
            .await
    }

    /// Refuses bytes that are not those of the declared file.
    pub(super) async fn as_declared(
        &self,
        workspace: WorkspaceId,
        batch: &Batch,
        sequence: i32,
        image: Bytes,
    ) -> Result<(files::File, Digested)> {
        let file = files::list(self.store.pool(), workspace, &batch.id, Some(sequence))
            .await?
            .pop();
        let file =
            file.ok_or_else(|| Error::Invalid(format!("the batch declares no file {sequence}")))?;
        if image.len() as i64 != file.size {
            return Err(Error::Invalid(format!(
                "{} bytes were sent, but {} were declared",
                image.len(),
                file.size
            )));
        }
        let source = Digested::of(image).await?;
        if source.sha256 != file.sha256 {
            return Err(Error::Invalid(
                "the bytes do not have the SHA-256 that was declared".into(),
            ));
        }
        Ok((file, source))
    }

    /// Sending a completed file again replays its answer. If its page has been removed, it becomes the item's last.
    pub async fn upload(&self, workspace: WorkspaceId, upload: Upload) -> Result<Uploaded> {
        let Upload {
            batch,
            sequence,
            by,
            image,
            ocr,
            master,
            label,
        } = upload;
        let label = label.as_deref().and_then(super::label::label);
        let (file, source) = self.as_declared(workspace, &batch, sequence, image).await?;
        if file.status == FileStatus::Completed
            && file.image_id.is_none()
            && batch.status != BatchStatus::Canceled
        {
            let (item, idempotency_key) = (
                batch.item_id,
                format!("file {sequence} of {}", batch.reservation_id),
            );
            let insertion = Insertion {
                workspace,
                item,
                place: Place::Last,
                context: Some(batch.context.id),
                ocr,
                label,
                idempotency_key,
                by,
            };
            let (image, warnings) = self
                .insert_page(
                    insertion,
                    Scan {
                        filename: file.filename,
                        bytes: source.bytes,
                        master,
                    },
                )
                .await?;
            let page = self
                .stored_page(
                    ImageKey {
                        workspace,
                        item,
                        image,
                    },
                    Detail::WithoutText,
                )
                .await?;
            return Ok(Uploaded {
                image,
                job: page.facts().job.as_ref().map(|job| job.id),
                warnings,
            });
        }
        if let Some(answer) = answer_without_work(&batch, &file) {
            return answer;
        }
        let _admission = self.admit(workspace).await?;
        let (text, warnings) = match ocr {
            Some(bytes) => self
                .read_ocr(bytes)
                .await?
                .map(|ocr| (FirstText::Imported(ocr.text), ocr.warnings))?,
            None => (
                FirstText::Job(self.order(batch.context.0.clone())),
                Vec::new(),
            ),
        };
        let key = (workspace, batch.id.clone());
        let verified = Box::new(Verified {
            file,
            batch,
            by,
            source,
            text,
            warnings,
            master,
            label,
            _admission,
        });
        self.batches
            .ask(key, |reply| Message::Process(verified, reply))
            .await
    }
}
