//! The jobs of whole items.

use std::collections::{HashMap, HashSet};

use scribe_domain::{ContextId, ItemId, JobStatus, OperationKind, WorkspaceId};
use scribe_rules::{Mandate, PageCommand, Requester};
use scribe_store::{
    Limit, documents, facts,
    jobs::{self, summary},
    ledger::Hold,
    parked,
};

use crate::{
    Actors, Error, Result,
    item::{ForAllPages, Tally, Write},
    keys::{HeldKey, Key, fingerprint},
};

/// How many jobs one transaction stops, so that none holds the workspace's ledger for long.
const STOPPED_AT_ONCE: usize = 1000;

pub struct Reprocess {
    pub context: Option<ContextId>,
    pub mandate: Mandate,
    pub dry_run: bool,
    pub idempotency_key: Option<String>,
}

impl Actors {
    /// Answers how many were stopped. They are chosen in SQL, since there may be one in each of 50,000 items.
    pub async fn cancel_jobs(&self, workspace: WorkspaceId, items: &[ItemId]) -> Result<usize> {
        documents::set_jobs_canceled(self.store.pool(), workspace, items, true).await?;
        let mut stopped = 0;
        for some in summary::active(self.store.pool(), workspace, items)
            .await?
            .chunks(STOPPED_AT_ONCE)
        {
            let mut tx = self.store.transaction(workspace).await?;
            stopped += jobs::cancel(&mut tx, some).await?;
            tx.commit(Limit::None).await?;
        }
        Ok(stopped)
    }

    /// Each item keeps its own result under the key, so a repeat goes on where a broken call ended.
    pub async fn reprocess_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        request: &Reprocess,
    ) -> Result<Tally> {
        let &Reprocess {
            context,
            mandate,
            dry_run,
            ..
        } = request;
        let queue = async |key| {
            let command = PageCommand::ReadAgain(self.order_for(workspace, item, context).await?);
            let write = ForAllPages {
                key,
                dry_run,
                ..ForAllPages::new(Requester::Bulk(mandate), command)
            };
            self.write(workspace, item, |reply| Write::AllPages(write, reply))
                .await
        };
        let Some(key) = request.idempotency_key.as_ref().filter(|_| !dry_run) else {
            return queue(None).await;
        };
        let key = Key {
            workspace,
            item: Some(item),
            kind: OperationKind::ReprocessPages,
            key: format!("{item}:{key}"),
            request_sha256: fingerprint(&(context, <&str>::from(mandate))),
            hold: Hold::default(),
        };
        self.once(key, |key: HeldKey| queue(Some(key))).await
    }

    pub async fn retry_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        context: Option<ContextId>,
    ) -> Result<Tally> {
        documents::set_jobs_canceled(self.store.pool(), workspace, &[item], false).await?;
        let pages = facts::of_item(self.store.pool(), self.deployment(), workspace, item).await?;
        let jobs = pages.iter().filter_map(|page| page.facts().job.as_ref());
        let ended =
            jobs.filter(|job| matches!(job.status, JobStatus::Failed | JobStatus::Canceled));
        let mut orders = HashMap::new();
        for earlier in ended
            .map(|job| job.order.context.id)
            .collect::<HashSet<_>>()
        {
            orders.insert(
                earlier,
                self.order_again(workspace, item, context, Some(earlier))
                    .await?,
            );
        }
        if orders.is_empty() {
            return Ok(Tally::default());
        }
        self.for_drafts(workspace, item, PageCommand::Retry(orders))
            .await
    }

    /// Gives the failed jobs of every workspace more attempts.
    pub async fn resume_failed_jobs(&self) -> Result<Tally> {
        let (mut tally, attempts) = (
            Tally::default(),
            self.settings.jobs.max_attempts.get().into(),
        );
        for (workspace, item) in parked::items_with_failed_jobs(self.store.pool()).await? {
            match self
                .for_drafts(workspace, item, PageCommand::Resume { attempts })
                .await
            {
                Err(Error::NotFound(_)) => {}
                Err(error @ Error::Store(scribe_store::Error::Quota { .. })) => {
                    tracing::warn!(%error, %item, "jobs stay failed")
                }
                resumed => tally += resumed?,
            }
        }
        Ok(tally)
    }

    async fn for_drafts(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        command: PageCommand,
    ) -> Result<Tally> {
        let write = ForAllPages::new(Requester::Bulk(Mandate::Drafts), command);
        self.write(workspace, item, |reply| Write::AllPages(write, reply))
            .await
    }
}
