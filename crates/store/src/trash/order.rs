//! Each page in the trash names the one that came after it, so that pages return to their places in any order.

use scribe_domain::{ImageId, ItemId};
use scribe_rules::{Image, Place};

use crate::{Result, Transaction};

/// The next page of its item, or the first of those in the trash that stood between the two.
pub(super) async fn next_of(tx: &mut Transaction, image: &Image) -> Result<ImageId> {
    let next = sqlx::query_scalar!(
        r#"WITH RECURSIVE back (id, steps) AS (
               SELECT coalesce((SELECT id FROM item_images WHERE workspace_id = $1 AND item_id = $2 AND position > $3
                                ORDER BY position LIMIT 1), 0), 0
               UNION ALL SELECT image_id, steps + 1 FROM trash JOIN back ON next_id = back.id WHERE item_id = $2
           )
           SELECT id AS "id!: ImageId" FROM back ORDER BY steps DESC LIMIT 1"#,
        image.key.workspace.0,
        image.key.item.0,
        image.position
    );
    Ok(next.fetch_one(&mut **tx).await?)
}

/// Before the first page from `next` on that is not in the trash.
pub(super) async fn place_before(
    tx: &mut Transaction,
    item: ItemId,
    next: ImageId,
) -> Result<Place> {
    let shown = sqlx::query_scalar!(
        "WITH RECURSIVE ahead (id) AS (
             SELECT $3::bigint UNION SELECT next_id FROM trash JOIN ahead ON image_id = ahead.id WHERE item_id = $2 AND kind = 'page'
         )
         SELECT m.id FROM item_images m JOIN ahead USING (id) WHERE workspace_id = $1",
        tx.workspace().0, item.0, next.0
    );
    Ok(shown
        .fetch_optional(&mut **tx)
        .await?
        .map_or(Place::Last, Place::Before))
}

/// For a page that is deleted for good.
pub(super) async fn close_over(
    tx: &mut Transaction,
    item: ItemId,
    gone: ImageId,
    next: ImageId,
) -> Result<()> {
    sqlx::query!(
        "UPDATE trash SET next_id = $4 WHERE (workspace_id, item_id, next_id) = ($1, $2, $3)",
        tx.workspace().0,
        item.0,
        gone.0,
        next.0
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
