//! A document that comes as a batch of its parts, so that it can go on from where it broke. A part is a staged blob
//! until the batch ends. Sending one does no harm twice, so it takes no lease.

use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use scribe_domain::{BatchStatus, FileStatus, UploadName, WorkspaceId};
use scribe_rules::Person;
use scribe_store::{
    Limit, Transaction,
    batches::{self, Batch, parts},
    blobs::Part,
    uploads,
};

use crate::{Actors, Error, Result, arrival::Payment, batch::has_ended};

/// How long a part waits for the others.
const PATIENCE: Duration = Duration::from_secs(2 * 24 * 3600);

impl Actors {
    pub async fn upload_part(
        &self,
        workspace: WorkspaceId,
        batch: &Batch,
        sequence: i32,
        bytes: Bytes,
    ) -> Result<()> {
        let (file, source) = self.as_declared(workspace, batch, sequence, bytes).await?;
        match (batch.status, file.status) {
            (BatchStatus::Canceled, _) => return Err(has_ended(batch.status)),
            (_, FileStatus::Completed) => return Ok(()),
            _ => {}
        }
        let name = UploadName::generate(&source.sha256, "part");
        let write = async {
            self.store
                .blobs()
                .put(&name, Part::Source, source.bytes)
                .await?;
            let mut tx = self.lock_open(workspace, batch).await?;
            if !parts::complete(&mut tx, batch, sequence, &name, PATIENCE).await? {
                uploads::discard(&mut tx, std::slice::from_ref(&name)).await?;
            }
            Ok(tx.commit(Limit::None).await?)
        };
        self.staged(
            workspace,
            Payment::From(batch.reservation_id),
            &name,
            file.size,
            write,
        )
        .await
    }

    /// Completes the batch, and promises to split its document.
    pub async fn join_parts(
        &self,
        workspace: WorkspaceId,
        batch: &Batch,
        by: Person,
    ) -> Result<()> {
        let joined = match batch.status {
            BatchStatus::InProgress => self.join(workspace, batch, by).await,
            status => Err(has_ended(status)),
        };
        // An earlier request, or one beside this, may have done it.
        let now = batches::get(self.store.pool(), workspace, &batch.id).await?;
        if now.is_some_and(|now| now.status == BatchStatus::Completed) {
            Ok(())
        } else {
            joined
        }
    }

    async fn join(&self, workspace: WorkspaceId, batch: &Batch, by: Person) -> Result<()> {
        let parts = parts::list(self.store.pool(), workspace, batch).await?;
        let size = parts.iter().map(|part| part.size).sum();
        let names: Option<Vec<_>> = parts.into_iter().map(|part| part.upload_name).collect();
        let names = names.ok_or_else(part_missing)?;
        let _place = self.documents.try_acquire().map_err(|_| Error::Busy)?;
        let body = stream::iter(names)
            .then(|name| self.read_part(workspace, name))
            .try_flatten();
        let file = self.spool(body.boxed()).await?;
        let commit = async {
            file.store(self).await?;
            let mut tx = self.lock_open(workspace, batch).await?;
            batches::end(&mut tx, batch, BatchStatus::Completed).await?;
            let keep_text = batch.document_keeps_text == Some(true);
            file.attach(&mut tx, batch.item_id, &by, &batch.context, keep_text)
                .await?;
            Ok(tx.commit(Limit::Admission).await?)
        };
        self.staged(workspace, Payment::InPlaceOfParts, &file.name, size, commit)
            .await
    }

    /// A backup leaves parts out, so after a restore one may be gone. It is then asked for again.
    async fn read_part(
        &self,
        workspace: WorkspaceId,
        name: UploadName,
    ) -> Result<stream::BoxStream<'static, Result<Bytes>>> {
        if let Some(blob) = self
            .store
            .blobs()
            .stream(&name, Part::Source, false)
            .await?
        {
            return Ok(blob.body.err_into().boxed());
        }
        let mut tx = self.store.transaction(workspace).await?;
        parts::forget(&mut tx, &name).await?;
        uploads::discard(&mut tx, &[name]).await?;
        tx.commit(Limit::None).await?;
        Err(part_missing())
    }

    async fn lock_open(&self, workspace: WorkspaceId, batch: &Batch) -> Result<Transaction> {
        let mut tx = self.store.transaction(workspace).await?;
        match batches::lock(&mut tx, batch).await? {
            Some(BatchStatus::InProgress) => Ok(tx),
            Some(status) => Err(has_ended(status)),
            None => Err(Error::NotFound("batch")),
        }
    }
}

fn part_missing() -> Error {
    Error::Precondition("a part of the document has not arrived".into())
}
