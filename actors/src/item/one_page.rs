//! A command for one page. It is decided and encoded before the transaction begins, which then only swaps.

use std::sync::Arc;

use scribe_document::page::Page;
use scribe_domain::{ContextId, ImageKey, JobId, Revision, RunId};
use scribe_rules::{Draft, Effect, PageCommand, Requester};
use scribe_store::{
    apply::{self, Applied, Decided},
    facts::{Detail, StoredPage},
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Services, blocking, keys::HeldKey};

/// Each miss means that another replica has written the page.
const TRIES: usize = 10;

pub(crate) struct ForOnePage {
    pub image: ImageKey,
    pub by: Requester,
    pub command: PageCommand,
    pub key: Option<HeldKey>,
    pub dry_run: bool,
}

pub struct Outcome {
    /// As the command left it. A page that was removed, as it last was.
    pub page: StoredPage,
    pub is_revised: bool,
    pub is_withdrawn: bool,
    /// The text that the command found.
    pub text_before: Option<Page>,
    pub receipt: Receipt,
}

/// Stored, for a repeat of the request.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Receipt {
    pub revision: Revision,
    /// The page's active job.
    pub job: Option<JobId>,
    pub context: Option<ContextId>,
    /// The baseline that the command made.
    pub run: Option<RunId>,
}

impl ForOnePage {
    pub fn new(image: ImageKey, by: Requester, command: PageCommand) -> Self {
        Self {
            image,
            by,
            command,
            key: None,
            dry_run: false,
        }
    }

    pub(super) fn is_edit(&self) -> bool {
        matches!(self.command, PageCommand::Save { .. })
    }

    pub(super) async fn run(
        self,
        services: &Services,
        mut recent: Option<StoredPage>,
    ) -> Result<Outcome> {
        let write = Arc::new(self);
        for _ in 0..TRIES {
            let (is_fresh, shared) = (recent.is_none(), write.clone());
            let page = match recent.take() {
                Some(page) => page,
                None => services.stored_page(write.image, Detail::WithText).await?,
            };
            let is_quick = !is_fresh && write.is_quick_on(&page);
            let decide = move || Decided::new(page, &shared.by, &shared.command);
            let decided = if is_quick {
                decide()
            } else {
                blocking(decide).await?
            };
            // Only the fence vouches for a recent page, so an answer without a write needs a fresh one.
            match decided? {
                Ok(decided) if !write.dry_run && !decided.changes_nothing() => {
                    if let Some(outcome) = write.commit(services, decided).await? {
                        return Ok(outcome);
                    }
                }
                answer if is_fresh => return Ok(Outcome::of(&answer?)),
                _ => {}
            }
        }
        Err(Error::Busy)
    }

    /// Whether deciding takes about as long as handing it to another thread would.
    fn is_quick_on(&self, page: &StoredPage) -> bool {
        let PageCommand::Save {
            draft: Draft::Changes(changes),
            ..
        } = &self.command
        else {
            return false;
        };
        let given = changes
            .annotations
            .iter()
            .map(|it| &it.json)
            .chain(&changes.page_json);
        page.memory() < 1 << 20 && given.map(String::len).sum::<usize>() < 1 << 12
    }

    /// `None` if the facts have changed.
    async fn commit(&self, services: &Services, mut decided: Decided) -> Result<Option<Outcome>> {
        let (store, site, ImageKey { item, image, .. }) =
            (&services.store, &services.site, self.image);
        let applied = match &self.key {
            None => apply::commit(store, site, &mut decided).await?,
            Some(key) => {
                let mut tx = key.begin(store).await?;
                let applied =
                    apply::apply(&mut tx, site, item, std::slice::from_mut(&mut decided)).await?;
                if applied == Applied::Done {
                    key.commit(tx, item, Some(image), &Outcome::of(&decided).receipt)
                        .await?;
                }
                applied
            }
        };
        if applied == Applied::FactsChanged {
            return Ok(None);
        }
        Error::unless_done(applied)?;
        Ok(Some(Outcome::of(&decided)))
    }
}

impl Outcome {
    fn of(decided: &Decided) -> Self {
        let (page, effects) = (
            decided.after().unwrap_or_else(|| decided.before().clone()),
            decided.effects(),
        );
        let run = |effect: &Effect| {
            if let Effect::Baseline(baseline) = effect {
                Some(baseline.run)
            } else {
                None
            }
        };
        let job = page.facts().active_job();
        let receipt = Receipt {
            revision: page.facts().revision,
            job: job.map(|job| job.id),
            context: job.map(|job| job.order.context.id),
            run: effects.others().iter().find_map(run),
        };
        Self {
            is_withdrawn: effects.withdraw(),
            is_revised: effects.revision().is_some(),
            text_before: decided
                .before()
                .facts()
                .text
                .as_ref()
                .map(|text| text.page.clone()),
            page,
            receipt,
        }
    }
}
