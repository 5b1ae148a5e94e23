//! Every revision of a page.

use scribe_document::page::{Page, Site};
use scribe_domain::{ImageKey, Revision, RevisionCause, UserId};
use sqlx::{PgExecutor, PgPool};

use super::{codec::Written, off_thread};
use crate::{Result, Timestamp, images::Image};

pub struct Entry {
    pub revision: Revision,
    pub cause: RevisionCause,
    pub user_id: Option<UserId>,
    pub author_name: Option<String>,
    pub created_at: Timestamp,
}

/// Newest first, starting below `before`.
pub async fn list(
    db: impl PgExecutor<'_>,
    image: ImageKey,
    before: Option<Revision>,
    limit: i64,
) -> Result<Vec<Entry>> {
    let entries = sqlx::query_as!(
        Entry,
        r#"SELECT revision, cause AS "cause: RevisionCause", user_id AS "user_id: UserId", author_name, created_at
           FROM page_revisions WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND revision < $4
           ORDER BY revision DESC LIMIT $5"#,
        image.workspace.0,
        image.item.0,
        image.image.0,
        before.map_or(i64::MAX, |revision| revision.0),
        limit
    );
    Ok(entries.fetch_all(db).await?)
}

/// One revision's entry, and its page.
pub async fn read(
    db: &PgPool,
    site: &Site,
    image: &Image,
    revision: Revision,
) -> Result<Option<(Entry, Page)>> {
    let after = Revision(revision.0.saturating_add(1));
    let entry = list(db, image.key, Some(after), 1)
        .await?
        .pop()
        .filter(|entry| entry.revision == revision);
    Ok(entry.zip(page_at(db, site, image, revision).await?))
}

/// The page as it was at one revision, on the image's Canvas as that is now.
pub async fn page_at(
    db: impl PgExecutor<'_>,
    site: &Site,
    image: &Image,
    revision: Revision,
) -> Result<Option<Page>> {
    let (page, canvas) = (
        as_written(db, site, image, revision).await?,
        image.canvas(site),
    );
    Ok(off_thread(move || page.map(|page| page.reframed(&canvas))).await)
}

/// The same, on the Canvas as that was then.
pub async fn as_written(
    db: impl PgExecutor<'_>,
    site: &Site,
    image: &Image,
    revision: Revision,
) -> Result<Option<Page>> {
    let steps = sqlx::query_scalar!(
        r#"SELECT revision_steps(image_id, revision) AS "steps!" FROM page_revisions
           WHERE (workspace_id, item_id, image_id, revision) = ($1, $2, $3, $4)"#,
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0,
        revision.0
    );
    let (Some(steps), canvas) = (steps.fetch_optional(db).await?, image.canvas(site)) else {
        return Ok(None);
    };
    Ok(Some(
        off_thread(move || Written::read(&canvas, &steps))
            .await?
            .page,
    ))
}
