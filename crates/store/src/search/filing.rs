//! Filing pages under their terms.

use scribe_document::page::Site;
use serde_json::json;

use super::{lines, terms_of, text_of};
use crate::{
    Error, Result, Store,
    pages::{off_thread, remake_lines},
};

const INDEXED_AT_ONCE: i64 = 100;

/// Files some pages that have changed and then been left alone for a moment. Answers whether more may be waiting.
pub async fn index_some(store: &Store, site: &Site) -> Result<bool> {
    let due = sqlx::query!(
        "SELECT workspace_id, item_id, image_id, revision, lines_outdated FROM pages
         WHERE NOT indexed AND workspace_id > 0 AND updated_at < now() - interval '2 seconds' LIMIT $1",
        INDEXED_AT_ONCE
    );
    let due = due.fetch_all(store.pool()).await?;
    if due.is_empty() {
        return Ok(false);
    }
    for page in due.iter().filter(|page| page.lines_outdated) {
        match remake_lines(store, site, page.workspace_id, page.image_id).await {
            // Such a page is still found by the lines that it had.
            Ok(_) | Err(Error::Corrupt(_)) => {}
            Err(error) => return Err(error),
        }
    }
    let lines = lines(
        store.pool(),
        &due.iter().map(|page| page.image_id).collect::<Vec<_>>(),
    )
    .await?;
    let filed = off_thread(move || {
        let filed = due.iter().map(|page| {
            let text = text_of(lines.get(&page.image_id).map_or(&[], Vec::as_slice));
            let terms = terms_of(&text, page.workspace_id, page.item_id);
            json!({ "image_id": page.image_id, "revision": page.revision, "terms": terms })
        });
        filed.collect::<serde_json::Value>()
    });
    // A page that has moved on, or is being written or deleted, is left for the next time.
    let indexed = sqlx::query_scalar!(
        r#"WITH filed AS (SELECT * FROM jsonb_to_recordset($1) AS f (image_id bigint, revision bigint, terms text[])),
         unchanged AS (
             UPDATE pages SET indexed = true WHERE image_id IN (
                 SELECT image_id FROM pages JOIN filed USING (image_id, revision) FOR UPDATE OF pages SKIP LOCKED)
             RETURNING workspace_id, item_id, image_id, revision),
         outdated AS (
             DELETE FROM page_terms t USING unchanged p WHERE t.image_id = p.image_id AND t.revision <> p.revision
               AND NOT EXISTS (SELECT FROM publications WHERE (image_id, revision) = (t.image_id, t.revision))),
         written AS (
             INSERT INTO page_terms (workspace_id, item_id, image_id, revision, terms)
             SELECT workspace_id, item_id, image_id, revision, array_to_tsvector(terms) FROM unchanged JOIN filed USING (image_id, revision)
             -- It was filed when it was published.
             ON CONFLICT DO NOTHING)
         SELECT count(*) AS "count!" FROM unchanged"#,
        filed.await
    );
    Ok(indexed.fetch_one(store.pool()).await? > INDEXED_AT_ONCE / 2)
}
