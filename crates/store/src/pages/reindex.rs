//! Making the derived rows of a page again, from the page itself.

use scribe_document::page::{Page, Site};
use scribe_domain::{ImageId, Usage, WorkspaceId};

use super::{encoded::IndexRows, runs};
use crate::{Limit, Result, Store, images};

/// A page at a time, so it can run beside servers. They then file the terms again. Answers how many pages there were.
pub async fn reindex(store: &Store, site: &Site) -> Result<u64> {
    let (mut after, mut count) = (ImageId(0), 0);
    let next = |after: ImageId| {
        sqlx::query!(
            "SELECT workspace_id, image_id FROM pages WHERE image_id > $1 AND workspace_id > 0 ORDER BY image_id LIMIT 1",
            after.0
        )
    };
    while let Some(row) = next(after).fetch_optional(store.pool()).await? {
        after = row.image_id;
        count += u64::from(remake_lines(store, site, row.workspace_id, after).await?);
    }
    Ok(count)
}

/// Answers whether the page is there.
pub(crate) async fn remake_lines(
    store: &Store,
    site: &Site,
    workspace: WorkspaceId,
    id: ImageId,
) -> Result<bool> {
    let mut tx = store.transaction(workspace).await?;
    sqlx::query!("SELECT FROM pages WHERE image_id = $1 FOR UPDATE", id.0)
        .execute(&mut *tx)
        .await?;
    let Some(image) = images::get(&mut *tx, workspace, id).await? else {
        return Ok(false);
    };
    let Some(current) = super::get(&mut *tx, site, &image).await? else {
        return Ok(false);
    };
    let freed = sqlx::query_scalar!(
        r#"WITH page AS (UPDATE pages SET indexed = false, lines_outdated = false WHERE image_id = $1),
                terms AS (DELETE FROM page_terms WHERE image_id = $1),
                public AS (UPDATE publications SET lines = NULL, lines_turn = NULL WHERE image_id = $1 AND lines IS NOT NULL),
                gone AS (DELETE FROM page_lines WHERE image_id = $1 RETURNING octet_length(text) AS bytes)
           SELECT coalesce(sum(bytes), 0) AS "bytes!" FROM gone"#,
        id.0
    );
    let freed = freed.fetch_one(&mut *tx).await?;
    let rows = IndexRows::from(
        current
            .page
            .index_changes(&Page::empty(current.page.canvas()))
            .upserts,
    );
    sqlx::query!(
        "INSERT INTO page_lines SELECT $1, $2, * FROM json_to_recordset($3::text::json)
             AS (key uuid, next uuid, x integer, y integer, width integer, height integer, text text, hints text)",
        image.key.workspace.0,
        id.0,
        rows.json.to_string()
    )
    .execute(&mut *tx)
    .await?;
    tx.charge(Usage::database_bytes(rows.bytes - freed));
    runs::make_deltas(&mut tx, site, &image).await?;
    tx.commit(Limit::None).await?;
    Ok(true)
}
