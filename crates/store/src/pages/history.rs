//! Every revision of a page.

use scribe_document::page::{Page, Site, delta};
use scribe_domain::{ImageKey, Revision, RevisionCause, UserId};
use sqlx::{PgExecutor, PgPool};

use super::{codec, off_thread};
use crate::{Error, Result, Timestamp, images::Image};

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

/// The page as it was at one revision.
pub async fn page_at(
    db: impl PgExecutor<'_>,
    site: &Site,
    image: &Image,
    revision: Revision,
) -> Result<Option<Page>> {
    // The nearest whole page at or after the revision, then the deltas that lead back from it.
    let steps = sqlx::query_scalar!(
        r#"WITH whole AS (
               SELECT min(revision) AS revision FROM page_revisions
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND revision > $4 AND previous_is_whole
           )
           SELECT bytes AS "bytes!" FROM (
               SELECT p.revision + 1 AS step, p.content AS bytes FROM pages p, whole
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND p.revision >= $4 AND whole.revision IS NULL
               UNION ALL
               SELECT r.revision, r.previous FROM page_revisions r, whole
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND r.revision > $4
                 AND r.revision <= coalesce(whole.revision, 9223372036854775807)
           ) steps WHERE $4 > 0 ORDER BY step DESC"#,
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0,
        revision.0
    );
    let (steps, canvas) = (steps.fetch_all(db).await?, image.canvas(site));
    off_thread(move || {
        let Some((whole, deltas)) = steps.split_first() else {
            return Ok(None);
        };
        let back = |newer: Vec<u8>, step: &Vec<u8>| {
            delta::apply(&newer, &codec::decompress(step)?)
                .map_err(|_| Error::Corrupt("page history"))
        };
        codec::parse(
            &canvas,
            &deltas.iter().try_fold(codec::decompress(whole)?, back)?,
        )
        .map(Some)
    })
    .await
}
