//! Keeping a page or an item out of publication and exports. The caller has touched the item, as publishers do.

use scribe_domain::{Author, ImageId, ItemId};
use serde::Deserialize;

use crate::{Result, Timestamp, Transaction};

#[derive(Clone, Debug, Deserialize)]
pub struct Withholding {
    pub reason: String,
    pub author: Author,
    pub created_at: Timestamp,
}

/// Withholds the item or `only` one of its pages, or with no `cause` lifts that. Answers whether anything changed.
pub async fn set(
    tx: &mut Transaction,
    item: ItemId,
    only: Option<ImageId>,
    cause: Option<(&str, &Author)>,
) -> Result<bool> {
    let changed = sqlx::query_scalar!(
        r#"WITH new AS (
               SELECT $4::jsonb || jsonb_build_object('created_at', now()) AS withholding,
                      CASE WHEN $4 IS NULL THEN now() END AS released
           ), item AS (
               UPDATE items SET withheld = withholding, released_at = released FROM new
               WHERE workspace_id = $1 AND id = $2 AND $3::bigint IS NULL AND withheld IS DISTINCT FROM withholding
               RETURNING 1
           ), page AS (
               UPDATE pages SET withheld = withholding, released_at = released FROM new
               WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) AND withheld IS DISTINCT FROM withholding
               RETURNING 1
           )
           SELECT EXISTS (TABLE item) OR EXISTS (TABLE page) AS "changed!""#,
        tx.workspace().0,
        item.0,
        only.map(|image| image.0),
        cause.map(|(reason, author)| serde_json::json!({ "reason": reason, "author": author }))
    );
    Ok(changed.fetch_one(&mut **tx).await?)
}
