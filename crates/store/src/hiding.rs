//! Takes rows out of their workspace for the trash, and back, by the sign of their `workspace_id`.

use scribe_domain::{ImageId, ItemId};

use crate::{Result, Transaction};

pub(crate) async fn hide_pages(
    tx: &mut Transaction,
    item: ItemId,
    images: &[ImageId],
) -> Result<()> {
    flip_pages(tx, tx.workspace().0, item, images).await
}

pub(crate) async fn show_pages(
    tx: &mut Transaction,
    item: ItemId,
    images: &[ImageId],
) -> Result<()> {
    flip_pages(tx, -tx.workspace().0, item, images).await
}

/// A page's history, lines, attempts and public revisions stay: they are only ever reached through these.
async fn flip_pages(
    tx: &mut Transaction,
    from: i64,
    item: ItemId,
    images: &[ImageId],
) -> Result<()> {
    sqlx::query!(
        "WITH image AS (UPDATE item_images SET workspace_id = -workspace_id WHERE workspace_id = $1 AND id = ANY ($3)),
              terms AS (UPDATE page_terms SET workspace_id = -workspace_id WHERE workspace_id = $1 AND image_id = ANY ($3)),
              runs AS (UPDATE ocr_runs SET workspace_id = -workspace_id WHERE workspace_id = $1 AND image_id = ANY ($3)),
              pointers AS (UPDATE current_ocr_runs SET workspace_id = -workspace_id WHERE workspace_id = $1 AND image_id = ANY ($3)),
              truth AS (UPDATE ground_truth SET workspace_id = -workspace_id WHERE workspace_id = $1 AND image_id = ANY ($3)),
              states AS (UPDATE page_reviews SET workspace_id = -workspace_id WHERE workspace_id = $1 AND image_id = ANY ($3)),
              public AS (UPDATE publications SET workspace_id = -workspace_id WHERE workspace_id = $1 AND image_id = ANY ($3)),
              job AS (UPDATE jobs SET workspace_id = -workspace_id WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3)),
              audits AS (
                  UPDATE provider_audits SET workspace_id = -workspace_id WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3)
              )
         UPDATE pages SET workspace_id = -workspace_id, version = version + 1 WHERE workspace_id = $1 AND image_id = ANY ($3)",
        from, item.0, images as _
    ).execute(&mut **tx).await?;
    Ok(())
}

/// Moves a page below zero, where it meets neither the item's pages nor others in the trash.
pub(crate) async fn give_up_position(
    tx: &mut Transaction,
    item: ItemId,
    image: ImageId,
) -> Result<()> {
    sqlx::query!(
        "UPDATE item_images m SET position = (
             SELECT least(min(position), 0) - 1 FROM item_images WHERE workspace_id = -m.workspace_id AND item_id = $2)
         WHERE workspace_id = $1 AND id = $3",
        tx.workspace().0, item.0, image.0
    ).execute(&mut **tx).await?;
    Ok(())
}

/// Answers its external reference.
pub(crate) async fn hide_item(tx: &mut Transaction, item: ItemId) -> Result<String> {
    let reference = sqlx::query_scalar!(
        "WITH document AS (UPDATE documents SET workspace_id = -workspace_id WHERE workspace_id = $1 AND item_id = $2)
         UPDATE items SET workspace_id = -workspace_id WHERE workspace_id = $1 AND id = $2 RETURNING external_reference_id",
        tx.workspace().0, item.0
    );
    Ok(reference.fetch_one(&mut **tx).await?)
}

/// With the pages that it had when it was hidden.
pub(crate) async fn show_item(tx: &mut Transaction, item: ItemId) -> Result<()> {
    let pages = sqlx::query_scalar!(
        "WITH document AS (UPDATE documents SET workspace_id = $1 WHERE workspace_id = -$1::bigint AND item_id = $2),
              item AS (
                  UPDATE items SET workspace_id = $1, updated_at = now(), released_at = now(),
                      assignee_id = (SELECT user_id FROM memberships WHERE (workspace_id, user_id) = ($1, assignee_id))
                  WHERE workspace_id = -$1::bigint AND id = $2
              )
         SELECT id FROM item_images WHERE workspace_id = -$1::bigint AND item_id = $2 AND position > 0",
        tx.workspace().0, item.0
    );
    let pages = pages.fetch_all(&mut **tx).await?;
    show_pages(tx, item, &pages).await
}

/// The item's pages in the trash, so that they are deleted with it. The caller has locked it.
pub(crate) async fn show_removed_pages(tx: &mut Transaction, item: ItemId) -> Result<()> {
    let pages = sqlx::query_scalar!(
        "SELECT id FROM item_images WHERE workspace_id = $1 AND item_id = $2",
        -tx.workspace().0,
        item.0
    );
    let pages = pages.fetch_all(&mut **tx).await?;
    show_pages(tx, item, &pages).await
}
