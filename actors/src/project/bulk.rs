//! The jobs of whole items.

use std::collections::HashMap;

use scribe_domain::{ContextId, ContextSnapshot, ItemId, JobStatus, PageState, WorkspaceId};
use scribe_store::{
    Limit,
    images::{self, ImageState, Select},
    jobs::{self, Latest, Task, summary},
    publications,
};

use crate::{Actors, Error, Result};

/// How many jobs one transaction stops, so that none holds the workspace's ledger for long.
const STOPPED_AT_ONCE: usize = 1000;

/// Which pages get a new job.
#[derive(Clone, Copy)]
pub enum Requeue {
    /// Those whose latest job failed or was cancelled.
    Retry,
    Reprocess {
        include_edited: bool,
    },
}

#[derive(Default)]
pub struct Requeued {
    pub queued: usize,
    pub skipped_edited: usize,
}

impl Requeue {
    fn wants(self, page: &ImageState) -> bool {
        match self {
            Self::Retry => matches!(
                page.latest_job,
                Some((_, JobStatus::Failed | JobStatus::Canceled))
            ),
            Self::Reprocess { .. } => true,
        }
    }

    /// Whether a job would cost people their work.
    fn spares(self, page: &ImageState, latest: Option<&Latest>) -> bool {
        let is_edited = page.corrected || page.state.is_edited();
        match self {
            // Whoever cancelled a reprocess may have done so to save them.
            Self::Retry => {
                page.state.is_settled()
                    || is_edited && latest.is_some_and(|job| job.task == Task::Replace)
            }
            Self::Reprocess { include_edited } => !include_edited && is_edited,
        }
    }
}

impl Actors {
    /// Answers how many were stopped.
    pub async fn cancel_jobs(&self, workspace: WorkspaceId, items: &[ItemId]) -> Result<usize> {
        let mut stopped = 0;
        for some in summary::active(self.store.pool(), workspace, items)
            .await?
            .chunks(STOPPED_AT_ONCE)
        {
            let mut tx = self.store.transaction(workspace).await?;
            stopped += jobs::stop(&mut tx, some, JobStatus::Canceled).await?;
            tx.commit(Limit::None).await?;
        }
        Ok(stopped)
    }

    /// Queues jobs for one item, all together or not at all.
    pub async fn requeue(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        which: Requeue,
        context: Option<ContextId>,
        dry_run: bool,
    ) -> Result<Requeued> {
        let mut pages = images::states(self.store.pool(), workspace, &[item], Select::All).await?;
        pages.retain(|page| which.wants(page));
        let latest = match which {
            Requeue::Retry if !pages.is_empty() => {
                jobs::latest(self.store.pool(), workspace, item, None).await?
            }
            _ => HashMap::new(),
        };
        let skipped_edited = pages
            .extract_if(.., |page| {
                which.spares(page, latest.get(&page.image.key.image))
            })
            .count();
        if dry_run || pages.is_empty() {
            return Ok(Requeued {
                queued: pages.len(),
                skipped_edited,
            });
        }
        let (mut contexts, mut planned) = (HashMap::new(), HashMap::new());
        for page in pages {
            let job = latest.get(&page.image.key.image);
            let earlier = job.map(|job| job.context.id);
            if let std::collections::hash_map::Entry::Vacant(entry) = contexts.entry(earlier) {
                entry.insert(self.context_again(workspace, item, context, job).await?);
            }
            // A retry starts from where its job did, so that what people have corrected since then stays theirs.
            let (task, input) = job.map_or((Task::Replace, page.revision), |job| {
                (job.task, job.input_revision)
            });
            planned.insert(page.image.key.image, (page, earlier, task, input));
        }
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.store.transaction(workspace).await?;
            let mut done = Requeued {
                queued: 0,
                skipped_edited,
            };
            for now in publications::lock(&mut tx, item, None).await? {
                let Some((page, earlier, task, input)) = planned.get(&now.image) else {
                    continue;
                };
                let has_moved_on = |state: PageState| state != page.state && state.is_edited();
                if has_moved_on(now.state) || *task == Task::Replace && *input != now.revision {
                    done.skipped_edited += 1;
                } else {
                    actors
                        .queue_job(&mut tx, &page.image, &contexts[earlier], *input, *task)
                        .await?;
                    done.queued += 1;
                }
            }
            tx.commit(Limit::Admission).await?;
            Ok(done)
        })
        .await
    }

    /// The context that is `asked` for, or else the `earlier` job's as it is now, or the default if that is gone.
    pub(super) async fn context_again(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        asked: Option<ContextId>,
        earlier: Option<&Latest>,
    ) -> Result<ContextSnapshot> {
        match self
            .context_for(workspace, item, asked.or(earlier.map(|job| job.context.id)))
            .await
        {
            Err(Error::NotFound("context")) if asked.is_none() => {
                self.context_for(workspace, item, None).await
            }
            chosen => chosen,
        }
    }
}
