//! The one write that changes pages. It applies what the rules decided, if the facts are still as they were read.

use scribe_document::page::Site;
use scribe_domain::{Author, ImageId, ItemId, JobId, JobStatus, Usage};
use scribe_rules::{Effect, Effects, PageCommand, Refusal, Requester, decide};

use crate::{
    Error, Limit, Result, Store, Timestamp, Transaction,
    contexts::checkpoints,
    deletion,
    facts::StoredPage,
    fixes, items,
    jobs::{self, attempts},
    pages::{codec::Written, encoded::EncodedRevision, ground_truth, runs},
    publications::{self, Checked},
    replacements, review, revisions, trash, withholdings,
};

/// A decision, with the page that it was made on.
pub struct Decided {
    page: StoredPage,
    effects: Effects,
    revision: Option<EncodedRevision>,
    written_at: Option<Timestamp>,
    started: Option<JobId>,
    /// Only a person puts something in the trash.
    author: Option<Author>,
}

/// After anything but `Done`, the caller must roll back.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    Done,
    /// Read the facts, and decide again.
    FactsChanged,
    /// That of the job's attempt, or of the staged file.
    LeaseLost,
    /// The page that another was to go before.
    NoSuchPlace,
}

impl Decided {
    /// With the page's text, it blocks for as long as it takes to parse and compress that.
    pub fn new(
        page: StoredPage,
        by: &Requester,
        command: &PageCommand,
    ) -> Result<Result<Self, Refusal>> {
        let effects = match decide(&page.facts, by, command) {
            Ok(effects) => effects,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let revision = match (effects.revision(), &page.written) {
            (Some(new), Some(old)) => {
                let fence = (page.facts.image.key, page.version);
                Some(EncodedRevision::new(fence, old, effects.standing(), new)?)
            }
            (Some(_), None) => return Err(Error::Corrupt("page")),
            (None, _) => None,
        };
        Ok(Ok(Self {
            page,
            effects,
            revision,
            written_at: None,
            started: None,
            author: match by {
                Requester::Person(person) => Some(person.author.clone()),
                _ => None,
            },
        }))
    }

    pub fn before(&self) -> &StoredPage {
        &self.page
    }

    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    pub fn changes_nothing(&self) -> bool {
        self.effects.change_nothing_of(&self.page.facts)
    }

    /// The page once this has been applied and committed. `None` if it is gone.
    pub fn after(&self) -> Option<StoredPage> {
        Some(StoredPage {
            facts: self
                .effects
                .applied_to(&self.page.facts, self.started.unwrap_or(JobId(0)))?,
            version: self.page.version + i64::from(!self.changes_nothing()),
            updated_at: self.written_at.unwrap_or(self.page.updated_at),
            written: self.newest().cloned(),
        })
    }

    fn newest(&self) -> Option<&Written> {
        let new = self.revision.as_ref().map(|new| &new.written);
        new.or(self.page.written.as_ref())
    }

    pub fn started_job(&self) -> Option<JobId> {
        self.started
    }

    /// The quota that it must stay within.
    pub fn limit(&self) -> Limit {
        let is_new_work = |effect: &Effect| {
            matches!(
                effect,
                Effect::StartJob(_)
                    | Effect::ResumeJob { .. }
                    | Effect::Baseline(_)
                    | Effect::File(_)
            )
        };
        if self.effects.others().iter().any(is_new_work) {
            Limit::Admission
        } else {
            Limit::Correction
        }
    }

    /// Readers are told how far the published revision has been checked.
    fn reviews_what_is_public(&self) -> bool {
        let facts = &self.page.facts;
        facts.published == Some(facts.revision)
            && self.revision.is_none()
            && *self.effects.standing() != facts.standing
    }

    fn image(&self) -> ImageId {
        self.page.facts.image.key.image
    }
}

/// Applies and commits a decision about one page. One that only makes a revision and tells of it, as a save does, is a
/// single statement: the ledger row, for which all of a workspace's saves queue, is then never held across a round trip.
pub async fn commit(store: &Store, site: &Site, decided: &mut Decided) -> Result<Applied> {
    let (effects, key) = (&decided.effects, decided.page.facts.image.key);
    let events = effects.others().iter().map(|effect| match effect {
        Effect::Emit(event) => Some(event.clone()),
        _ => None,
    });
    let (Some(revision), Some(events)) = (&decided.revision, events.collect::<Option<Vec<_>>>())
    else {
        let mut tx = store.transaction(key.workspace).await?;
        let applied = apply(&mut tx, site, key.item, std::slice::from_mut(decided)).await?;
        if applied == Applied::Done {
            tx.commit(decided.limit()).await?;
        }
        return Ok(applied);
    };
    let done = store.saves().commit(revision.entry.clone(), events.clone());
    let Some(done) = done.await? else {
        return Ok(Applied::FactsChanged);
    };
    store
        .wakeups()
        .posted(key.workspace, &events, done.deliveries);
    decided.written_at = Some(done.updated_at);
    Ok(Applied::Done)
}

/// Applies decisions about pages of one item.
pub async fn apply(
    tx: &mut Transaction,
    site: &Site,
    item: ItemId,
    decisions: &mut [Decided],
) -> Result<Applied> {
    apply_checked(tx, site, item, decisions, &Checked::default()).await
}

/// The same, with pages that need not be read again to be published.
pub async fn apply_checked(
    tx: &mut Transaction,
    site: &Site,
    item: ItemId,
    decisions: &mut [Decided],
    checked: &Checked,
) -> Result<Applied> {
    let mut decisions: Vec<_> = decisions
        .iter_mut()
        .filter(|it| !it.changes_nothing())
        .collect();
    if !lock_item(tx, item, &decisions).await?
        || !swap_pages(tx, item, &mut decisions).await?
        || !stop_jobs(tx, &decisions).await?
    {
        return Ok(Applied::FactsChanged);
    }
    let pages_with = |wanted: fn(&Effect) -> bool| -> Vec<_> {
        decisions
            .iter()
            .filter(|it| it.effects.others().iter().any(wanted))
            .map(|it| it.image())
            .collect()
    };
    let (published, withdrawn) = (
        pages_with(|it| matches!(it, Effect::Publish)),
        pages_with(|it| matches!(it, Effect::Withdraw)),
    );
    let reviewed = decisions.iter().filter(|it| it.reviews_what_is_public());
    let reviewed: Vec<_> = reviewed.map(|it| it.image()).collect();
    for decided in decisions {
        let applied = apply_others(tx, decided).await?;
        if applied != Applied::Done {
            return Ok(applied);
        }
    }
    publications::revisions::record(tx, item, &reviewed).await?;
    publications::publish(tx, site, item, &published, checked).await?;
    publications::withdraw(tx, item, &withdrawn).await?;
    Ok(Applied::Done)
}

fn all_effects<'a>(decisions: &'a [&mut Decided]) -> impl Iterator<Item = &'a Effect> {
    decisions
        .iter()
        .flat_map(|decided| decided.effects.others())
}

/// Whatever the public or the item's other pages may notice locks the item, and gives it a new version.
async fn lock_item(tx: &mut Transaction, item: ItemId, decisions: &[&mut Decided]) -> Result<bool> {
    use Effect::*;
    if all_effects(decisions).any(|effect| matches!(effect, Remove)) {
        deletion::lock_item(tx, item).await
    } else if all_effects(decisions).any(|it| {
        matches!(
            it,
            Withholding(_) | Publish | Withdraw | Place(_) | Label(_) | Frame(_)
        )
    }) || decisions.iter().any(|it| it.reviews_what_is_public())
    {
        items::lock_as_changed(tx, item).await
    } else {
        Ok(true)
    }
}

/// The fence. It writes each page's standing, and its revision if it has one.
async fn swap_pages(
    tx: &mut Transaction,
    item: ItemId,
    decisions: &mut [&mut Decided],
) -> Result<bool> {
    let mut unrevised = Vec::new();
    for decided in decisions {
        let (page, standing) = (&decided.page, decided.effects.standing());
        if let Some(revision) = &decided.revision {
            let Some(done) = revisions::write(&mut **tx, &revision.entry).await? else {
                return Ok(false);
            };
            tx.charge(Usage::database_bytes(done.bytes));
            decided.written_at = Some(done.updated_at);
        } else {
            unrevised.push(serde_json::json!({
                "id": decided.image(), "version": page.version, "state": standing.state, "origin": standing.origin,
                "corrected": standing.corrected, "worked_on": standing.worked_on, "ocr_sha256": standing.ocr_sha256,
            }));
        }
    }
    if unrevised.is_empty() {
        return Ok(true);
    }
    let count = unrevised.len() as u64;
    let swapped = sqlx::query!(
        "UPDATE pages p SET version = p.version + 1, state = new.state, origin = new.origin, corrected = new.corrected,
             worked_on = new.worked_on, ocr_sha256 = new.ocr_sha256
         FROM jsonb_to_recordset($3) AS new (
             id bigint, version bigint, state text, origin text, corrected boolean, worked_on boolean, ocr_sha256 text)
         WHERE (p.workspace_id, p.image_id, p.version) = ($1, new.id, new.version) AND p.item_id IS NOT DISTINCT FROM $2",
        tx.workspace().0, item.0, serde_json::Value::Array(unrevised)
    );
    Ok(swapped.execute(&mut **tx).await?.rows_affected() == count)
}

/// A job can end without touching its page, so that it is still active is a fence of its own.
async fn stop_jobs(tx: &mut Transaction, decisions: &[&mut Decided]) -> Result<bool> {
    for status in [JobStatus::Superseded, JobStatus::Canceled] {
        let stopped = |effect: &Effect| match *effect {
            Effect::StopJob(job, asked) if asked == status => Some(job),
            _ => None,
        };
        let ids: Vec<_> = all_effects(decisions).filter_map(stopped).collect();
        if !ids.is_empty() && jobs::stop(tx, &ids, status).await? < ids.len() {
            return Ok(false);
        }
    }
    Ok(true)
}

async fn apply_others(tx: &mut Transaction, decided: &mut Decided) -> Result<Applied> {
    let facts = &decided.page.facts;
    let (mut image, key) = (&facts.image, facts.image.key);
    let shown_in_public = Vec::from_iter(facts.published.map(|_| key.image));
    let author = || decided.author.as_ref().ok_or(Error::Corrupt("decision"));
    for effect in decided.effects.others() {
        match effect {
            Effect::Baseline(baseline) => {
                let newest = decided.newest().ok_or(Error::Corrupt("decision"))?;
                runs::record(tx, image, baseline, newest).await?
            }
            Effect::Review {
                state,
                note,
                author,
            } => review::record(tx, key, *state, note, author).await?,
            Effect::GroundTruth { marked } => ground_truth::set(tx, key, *marked).await?,
            Effect::Withholding(cause) => {
                withholdings::set_for_page(tx, key, cause.as_ref()).await?
            }
            Effect::Replaced(done) => {
                if !replacements::record(tx, key, done).await? {
                    return Ok(Applied::FactsChanged);
                }
            }
            &Effect::ReplacementUndone { id, restored } => {
                replacements::record_undo(tx, key, id, restored).await?
            }
            Effect::StartJob(job) => decided.started = Some(jobs::enqueue(tx, image, job).await?),
            &Effect::ResumeJob {
                job,
                attempts,
                input_revision,
            } => jobs::resume(tx, key, job, attempts, input_revision).await?,
            Effect::EndAttempt(claim, ending) => {
                if !attempts::end(tx, claim, *ending).await? {
                    return Ok(Applied::LeaseLost);
                }
                checkpoints::clear(tx, key).await?;
            }
            Effect::KeepPublishedImage => publications::keep_image(tx, key).await?,
            Effect::Place(place) => {
                if !fixes::place(tx, key, *place).await? {
                    return Ok(Applied::NoSuchPlace);
                }
                publications::mirror_item(tx, key.item).await?;
            }
            Effect::Label(label) => {
                fixes::relabel(tx, key, label.as_deref()).await?;
                publications::mirror_images(tx, key.item, &shown_in_public).await?;
            }
            Effect::Frame(new) => {
                image = new;
                fixes::set_frame(tx, new).await?;
                // They were measured on the old frame.
                checkpoints::clear(tx, key).await?;
                publications::mirror_images(tx, key.item, &shown_in_public).await?;
            }
            Effect::File(new) => {
                trash::put_image(tx, &facts.image, author()?).await?;
                let from_trash = trash::take_image(tx, new).await?;
                if !fixes::set_file(tx, new, from_trash).await? {
                    return Ok(Applied::LeaseLost);
                }
            }
            Effect::Remove => trash::put_page(tx, image, author()?).await?,
            Effect::Emit(event) => tx.emit(event.clone()),
            // For all the pages at once.
            Effect::StopJob(..) | Effect::Publish | Effect::Withdraw => {}
        }
    }
    Ok(Applied::Done)
}
