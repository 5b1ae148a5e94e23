//! Transcription jobs: queueing and cancelling them, and the actors that run them.

mod claimer;
mod job;
mod setback;

pub(crate) use claimer::Claimer;
use scribe_domain::{ContextId, ContextSnapshot, ItemId, JobId, JobStatus, Revision, WorkspaceId};
use scribe_store::{
    Limit, Transaction, contexts,
    images::{Image, Source},
    items,
    jobs::{self, NewJob, Task},
    pages,
};
pub(crate) use setback::AttemptFailure;

use crate::{Actors, Error, Result, reading};

impl Actors {
    /// The context for new work: the one asked for, or else the one that rules and defaults choose for `metadata`.
    pub async fn choose_context(
        &self,
        workspace: WorkspaceId,
        asked: Option<ContextId>,
        metadata: &str,
    ) -> Result<ContextSnapshot> {
        let context = contexts::resolve(
            &self.store,
            workspace,
            asked,
            metadata,
            self.registry.system_default(),
        )
        .await?;
        let context = context.ok_or(Error::NotFound("context"))?;
        self.registry
            .require_weights(&context.models)
            .map_err(|missing| Error::Precondition(missing.to_string()))?;
        Ok(context)
    }

    /// The context for more work on an existing item, with its document type.
    pub(crate) async fn context_for(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        asked: Option<ContextId>,
    ) -> Result<ContextSnapshot> {
        let item = items::get(self.store.pool(), workspace, item)
            .await?
            .ok_or(Error::NotFound("item"))?;
        let mut context = self
            .choose_context(workspace, asked, &item.metadata)
            .await?;
        context.models.document_type = item.document_type.unwrap_or(context.models.document_type);
        Ok(context)
    }

    /// Queues a job, which finds the lines itself only if the page has none.
    pub async fn create_job(&self, image: Image, context: Option<ContextId>) -> Result<JobId> {
        let context = self
            .context_for(image.key.workspace, image.key.item, context)
            .await?;
        self.on_image(image.key, |actors| async move {
            let mut tx = actors.store.transaction(image.key.workspace).await?;
            let stored = pages::lock(&mut tx, &actors.site, &image)
                .await?
                .ok_or(Error::NotFound("image"))?;
            let task = if stored.page.has_lines() {
                Task::Read
            } else {
                Task::Find
            };
            let job = actors
                .queue_job(&mut tx, &image, &context, stored.revision, task)
                .await?;
            tx.commit(Limit::Admission).await?;
            Ok(job)
        })
        .await
    }

    /// The caller made the page in this change, or holds its lock.
    pub(crate) async fn queue_job(
        &self,
        tx: &mut Transaction,
        image: &Image,
        context: &ContextSnapshot,
        input_revision: Revision,
        task: Task,
    ) -> Result<JobId> {
        let mut needs = reading::needs(context, &image.source);
        if let Source::Upload(_) = image.source {
            needs.push(setback::BLOB_STORE.to_owned());
        }
        let max_attempts = self.settings.jobs.max_attempts.get().into();
        let job = NewJob {
            image: image.key,
            context,
            input_revision,
            task,
            needs,
            max_attempts,
        };
        Ok(jobs::enqueue(tx, job).await?)
    }

    /// A job that has ended stays as it is.
    pub async fn cancel_job(&self, image: scribe_domain::ImageKey, job: JobId) -> Result<()> {
        self.on_image(image, |actors| async move {
            let mut tx = actors.store.transaction(image.workspace).await?;
            jobs::stop(&mut tx, &[job], JobStatus::Canceled).await?;
            Ok(tx.commit(Limit::None).await?)
        })
        .await
    }
}
