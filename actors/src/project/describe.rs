//! What people say of items in a spreadsheet.

use bytes::Bytes;
use scribe_document::sheet::{Preview, Sheet};
use scribe_domain::{Author, Selection, WorkspaceId};
use scribe_store::{Limit, descriptions, items};

use crate::{Actors, Error, Result, blocking, item::amend};

/// What a sheet's rows did.
#[derive(Default)]
pub struct Applied {
    pub changed: usize,
    pub unchanged: usize,
    /// A sentence for each row that names no item.
    pub unmatched: Vec<String>,
    pub preview: Preview,
}

impl Actors {
    /// One transaction for all rows, so it runs in no item's actor.
    pub async fn apply_sheet(
        &self,
        workspace: WorkspaceId,
        selection: &Selection,
        csv: Bytes,
        dry_run: bool,
        expected_digest: &str,
        author: Author,
    ) -> Result<Applied> {
        let _admission = self.admit(workspace).await?;
        let known = descriptions::list(self.store.pool(), workspace, selection).await?;
        let matched = blocking(move || Sheet::read(&csv)?.match_with(&known)).await??;
        if !expected_digest.is_empty() && expected_digest != matched.preview.digest() {
            return Err(Error::Overtaken);
        }
        let mut applied = Applied {
            unchanged: matched.unchanged,
            unmatched: matched.unmatched,
            changed: 0,
            preview: matched.preview,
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
