//! The same command for each page of an item, all together or not at all.

use std::ops::AddAssign;

use scribe_domain::{Event, ImageId, ItemId, Revision, WorkspaceId};
use scribe_rules::{PageCommand, Person, Refusal, Requester};
use scribe_store::{
    Limit, Transaction,
    apply::{Decided, apply_checked},
    facts::{self, StoredPage},
    items,
    publications::Checked,
    withholdings,
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Services, keys::HeldKey};

pub(crate) struct ForAllPages {
    pub by: Requester,
    pub command: PageCommand,
    pub key: Option<HeldKey>,
    pub dry_run: bool,
    pub checked: Checked,
}

/// Counts of pages. They are stored, for a repeat of the request.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    /// Those for which the command holds now, whether or not it changed them.
    pub accepted: u32,
    /// The same, for an answer that is not repeated.
    #[serde(skip)]
    pub revisions: Vec<(ImageId, Revision)>,
    pub withdrawn: u32,
    pub edited: u32,
    pub imported: u32,
    pub withheld: u32,
    pub unapproved: u32,
}

impl ForAllPages {
    pub fn new(by: Requester, command: PageCommand) -> Self {
        Self {
            by,
            command,
            key: None,
            dry_run: false,
            checked: Checked::default(),
        }
    }

    pub(super) async fn run(
        self,
        services: &Services,
        (workspace, item): (WorkspaceId, ItemId),
    ) -> Result<Tally> {
        if self.dry_run {
            let pages = facts::of_item(
                services.store.pool(),
                services.deployment(),
                workspace,
                item,
            )
            .await?;
            return Ok(self.decide(pages)?.1);
        }
        let mut tx = match &self.key {
            Some(key) => key.begin(&services.store).await?,
            None => services.store.transaction(workspace).await?,
        };
        lock(&mut tx, item).await?;
        let (tally, limit) = self.apply(services, &mut tx, item).await?;
        match &self.key {
            Some(key) => key.commit(tx, item, None, &tally).await?,
            None => tx.commit(limit).await?,
        }
        Ok(tally)
    }

    /// The facts are read under the locks, so they cannot change.
    async fn apply(
        &self,
        services: &Services,
        tx: &mut Transaction,
        item: ItemId,
    ) -> Result<(Tally, Limit)> {
        let workspace = tx.workspace();
        let (mut decisions, tally) =
            self.decide(facts::of_item(&mut **tx, services.deployment(), workspace, item).await?)?;
        Error::unless_done(
            apply_checked(tx, &services.site, item, &mut decisions, &self.checked).await?,
        )?;
        let is_new_work = decisions
            .iter()
            .any(|decided| decided.limit() == Limit::Admission);
        Ok((
            tally,
            if is_new_work {
                Limit::Admission
            } else {
                Limit::Correction
            },
        ))
    }

    /// A page that is protected is counted and passed over. Any other refusal is for the whole item.
    fn decide(&self, pages: Vec<StoredPage>) -> Result<(Vec<Decided>, Tally)> {
        let (mut decisions, mut tally) = (Vec::new(), Tally::default());
        if let PageCommand::PublishWithItem { seen, .. } = &self.command
            && pages
                .iter()
                .filter(|page| seen.contains_key(&page.facts().image.key.image))
                .count()
                < seen.len()
        {
            return Err(Error::NotFound("image"));
        }
        for page in pages {
            let revision = (page.facts().image.key.image, page.facts().revision);
            match Decided::new(page, &self.by, &self.command)? {
                Ok(decided) => {
                    tally.accepted += 1;
                    tally.revisions.push(revision);
                    tally.withdrawn += u32::from(decided.effects().withdraw());
                    decisions.push(decided);
                }
                Err(Refusal::Edited) => tally.edited += 1,
                Err(Refusal::MayBeEdited) => tally.imported += 1,
                Err(Refusal::Withheld | Refusal::WithheldFromModel) => tally.withheld += 1,
                Err(Refusal::Unapproved) => tally.unapproved += 1,
                Err(Refusal::NotMeant) => {}
                Err(refusal) => return Err(refusal.into()),
            }
        }
        Ok((decisions, tally))
    }
}

pub(super) async fn withhold(
    services: &Services,
    (workspace, item): (WorkspaceId, ItemId),
    by: Person,
    reason: Option<String>,
) -> Result<Tally> {
    let (mut tx, mut tally) = (
        services.store.transaction(workspace).await?,
        Tally::default(),
    );
    lock(&mut tx, item).await?;
    let cause = reason.map(|reason| (reason, by.author.clone()));
    if withholdings::set_for_item(&mut tx, item, cause.as_ref()).await? {
        let event = Event::item_changed(
            item,
            if cause.is_some() {
                "withheld"
            } else {
                "released"
            },
            None,
            &by.author,
        );
        if cause.is_some() {
            let pages = ForAllPages::new(Requester::Person(by), PageCommand::WithholdWithItem);
            (tally, _) = pages.apply(services, &mut tx, item).await?;
        }
        tx.emit(event);
    }
    tx.commit(Limit::None).await?;
    Ok(tally)
}

async fn lock(tx: &mut Transaction, item: ItemId) -> Result<()> {
    items::lock_with_pages(tx, item)
        .await?
        .then_some(())
        .ok_or(Error::NotFound("item"))
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.accepted += other.accepted;
        self.withdrawn += other.withdrawn;
        self.edited += other.edited;
        self.imported += other.imported;
        self.withheld += other.withheld;
        self.unapproved += other.unapproved;
    }
}
