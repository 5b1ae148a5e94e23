//! The revisions that can be cited: those that have been public since their page was last withdrawn.
//!
//! Their text is read from the page's history, so they take no room in the quota. They are only ever reached through the
//! page's publication, so whatever hides that hides them.

use scribe_document::page::{Page, Site};
use scribe_domain::{ImageId, ItemId, Revision, TextStatus};
use sqlx::{PgExecutor, PgPool};

use super::public::Snapshot;
use crate::{Result, Timestamp, Transaction, pages::history};

#[derive(Clone, Copy)]
pub struct PublicRevision {
    pub revision: Revision,
    pub published_at: Timestamp,
    pub status: TextStatus,
    /// The public has been given another scan since.
    pub scan_is_replaced: bool,
}

/// Notes the published revision of each of these pages, with the page's status if that revision is still its newest.
pub(crate) async fn record(tx: &mut Transaction, item: ItemId, pages: &[ImageId]) -> Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "INSERT INTO public_revisions
         SELECT workspace_id, item_id, image_id, revision, b.published_at, text_status(p.state, p.origin, p.corrected)
         FROM publications b JOIN pages p USING (workspace_id, item_id, image_id, revision)
         WHERE workspace_id = $1 AND item_id IS NOT DISTINCT FROM $2 AND image_id = ANY ($3)
         ON CONFLICT (image_id, revision) DO UPDATE SET status = excluded.status",
        tx.workspace().0,
        item.0,
        pages as _
    )
    .execute(&mut **tx)
    .await?;
    tx.changed_public = true;
    Ok(())
}

pub(super) async fn forget(tx: &mut Transaction, item: ItemId, pages: &[ImageId]) -> Result<()> {
    sqlx::query!(
        "DELETE FROM public_revisions WHERE workspace_id = $1 AND item_id IS NOT DISTINCT FROM $2 AND image_id = ANY ($3)",
        tx.workspace().0,
        item.0,
        pages as _
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Newest first, from the snapshot's own.
pub async fn list(db: impl PgExecutor<'_>, now: &Snapshot) -> Result<Vec<PublicRevision>> {
    let key = now.image.key;
    let revisions = sqlx::query_as!(
        PublicRevision,
        r#"SELECT revision AS "revision: Revision", published_at, status AS "status: TextStatus",
                  revision < (SELECT coalesce(max(revision), 0) FROM page_revisions
                              WHERE image_id = $3 AND revision <= $4 AND cause = 'replace') AS "scan_is_replaced!"
           FROM public_revisions WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND revision <= $4
           ORDER BY revision DESC"#,
        key.workspace.0,
        key.item.0,
        key.image.0,
        now.revision.0
    );
    Ok(revisions.fetch_all(db).await?)
}

/// One of the [`list`], on the Canvas that is public now, and without what was written for colleagues.
pub async fn page(
    db: &PgPool,
    site: &Site,
    now: &Snapshot,
    revision: Revision,
) -> Result<Option<Page>> {
    let listed = list(db, now).await?;
    if !listed.iter().any(|it| it.revision == revision) {
        return Ok(None);
    }
    let page = history::page_at(db, site, &now.image, revision).await?;
    Ok(page.map(|page| page.for_the_public()))
}
