//! Making the derived rows of every page again, from the page itself.

use scribe_document::page::Site;
use scribe_domain::{ImageId, Usage};

use super::write::IndexRows;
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
        let Some(image) = images::get(store.pool(), row.workspace_id, row.image_id).await? else {
            continue;
        };
        let mut tx = store.transaction(row.workspace_id).await?;
        sqlx::query!("SELECT FROM pages WHERE image_id = $1 FOR UPDATE", after.0)
            .execute(&mut *tx)
            .await?;
        let Some(current) = super::get(&mut *tx, site, &image).await? else {
            continue;
        };
        let freed = sqlx::query_scalar!(
            r#"WITH page AS (UPDATE pages SET indexed = false WHERE image_id = $1),
                    gone AS (DELETE FROM page_lines WHERE image_id = $1 RETURNING octet_length(text) AS bytes)
               SELECT coalesce(sum(bytes), 0) AS "bytes!" FROM gone"#,
            after.0
        );
        let freed = freed.fetch_one(&mut *tx).await?;
        let rows = IndexRows::from(current.page.index_changes(None).upserts);
        sqlx::query!(
            "INSERT INTO page_lines (workspace_id, item_id, image_id, key, text, next, bounds)
             SELECT $1, $2, $3, l.key, l.text, l.next, ($7::bigint[])[4 * n - 3 : 4 * n]
             FROM unnest($4::uuid[], $5::text[], $6::uuid[]) WITH ORDINALITY AS l (key, text, next, n)",
            image.key.workspace.0,
            image.key.item.0,
            after.0,
            &rows.keys,
            &rows.texts,
            &rows.nexts as _,
            &rows.bounds
        )
        .execute(&mut *tx)
        .await?;
        tx.charge(Usage::database_bytes(rows.bytes() - freed));
        tx.commit(Limit::None).await?;
        count += 1;
    }
    Ok(count)
}
