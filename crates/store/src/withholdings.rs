//! Keeping a page or an item out of publication, exports and outside models.

use scribe_domain::{Author, ImageKey, ItemId};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Result, Timestamp, Transaction};

#[derive(Clone, Debug, Deserialize)]
pub struct Withholding {
    pub reason: String,
    pub author: Author,
    pub created_at: Timestamp,
}

fn stored(cause: Option<&(String, Author)>) -> Option<Value> {
    cause.map(|(reason, author)| json!({ "reason": reason, "author": author }))
}

/// With no `cause`, it lifts the withholding.
pub(crate) async fn set_for_page(
    tx: &mut Transaction,
    image: ImageKey,
    cause: Option<&(String, Author)>,
) -> Result<()> {
    sqlx::query!(
        "UPDATE pages SET withheld = $4::jsonb || jsonb_build_object('created_at', now()),
             released_at = CASE WHEN $4 IS NULL THEN now() END
         WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)",
        image.workspace.0,
        image.item.0,
        image.image.0,
        stored(cause)
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// The same for an item that the caller has locked with its pages. It is a fact of each of them, so each gets a new
/// version. Answers whether anything changed.
pub async fn set_for_item(
    tx: &mut Transaction,
    item: ItemId,
    cause: Option<&(String, Author)>,
) -> Result<bool> {
    let changed = sqlx::query_scalar!(
        r#"WITH item AS (
               UPDATE items SET withheld = $3::jsonb || jsonb_build_object('created_at', now()), updated_at = now(),
                   released_at = CASE WHEN $3 IS NULL THEN now() END
               WHERE workspace_id = $1 AND id = $2 AND coalesce(withheld, $3) IS NOT NULL RETURNING id
           ), pages AS (
               UPDATE pages SET version = version + 1 WHERE workspace_id = $1 AND item_id IN (TABLE item)
           )
           SELECT EXISTS (TABLE item) AS "changed!""#,
        tx.workspace().0,
        item.0,
        stored(cause)
    );
    Ok(changed.fetch_one(&mut **tx).await?)
}
