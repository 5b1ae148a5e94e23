//! What people say of items, one at a time or from a spreadsheet.

use bytes::Bytes;
use scribe_document::sheet::Sheet;
use scribe_domain::{Author, ItemId, Selection, WorkspaceId};
use scribe_store::{
    Event, Limit, Transaction,
    descriptions::{self, Amendment},
    items, publications,
};

use crate::{Actors, Error, Result, blocking};

/// What a sheet's rows did.
#[derive(Default)]
pub struct Applied {
    pub changed: usize,
    pub unchanged: usize,
    /// A sentence for each row that names no item.
    pub unmatched: Vec<String>,
}

impl Actors {
    /// Answers whether anything differs now.
    pub async fn describe_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        amendment: Amendment,
        author: Author,
    ) -> Result<bool> {
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.begin_public_change(workspace, item).await?;
            let changed = amend(&mut tx, item, &amendment, &author).await?;
            if changed {
                tx.commit(Limit::Correction).await?;
            }
            Ok(changed)
        })
        .await
    }

    /// One transaction for all rows, so it runs in no item's actor.
    pub async fn apply_sheet(
        &self,
        workspace: WorkspaceId,
        selection: &Selection,
        csv: Bytes,
        dry_run: bool,
        author: Author,
    ) -> Result<Applied> {
        let _admission = self.admit(workspace).await?;
        let known = descriptions::list(self.store.pool(), workspace, selection).await?;
        let matched = blocking(move || Sheet::read(&csv)?.match_with(&known)).await??;
        let mut applied = Applied {
            unchanged: matched.unchanged,
            unmatched: matched.unmatched,
            changed: 0,
        };
        if dry_run {
            return Ok(Applied {
                changed: matched.changes.len(),
                ..applied
            });
        }
        let mut tx = self.store.transaction(workspace).await?;
        for (item, row) in matched.changes {
            // Read again under the lock, so that a field which someone has just set, and the sheet lacks, stays.
            items::lock_as_changed(&mut tx, item).await?;
            let now = descriptions::list(&mut *tx, workspace, &Selection::Item(item))
                .await?
                .pop();
            let amendment = row.applied_to(&now.ok_or(Error::NotFound("item"))?)?.into();
            let changed = amend(&mut tx, item, &amendment, &author).await?;
            *if changed {
                &mut applied.changed
            } else {
                &mut applied.unchanged
            } += 1;
        }
        tx.commit(Limit::Correction).await?;
        Ok(applied)
    }
}

async fn amend(
    tx: &mut Transaction,
    item: ItemId,
    amendment: &Amendment,
    author: &Author,
) -> Result<bool> {
    let changed = descriptions::amend(tx, item, amendment).await?;
    if changed {
        publications::mirror_item(tx, item).await?;
        tx.emit(Event::item_changed(item, "described", None, author));
    }
    Ok(changed)
}
