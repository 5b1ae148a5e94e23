//! Changes to an item's images that keep their ids. The caller has locked the item.

use scribe_domain::{ImageId, ImageKey, ItemId, WorkspaceId};
use scribe_rules::Place;
use sqlx::{PgExecutor, types::Json};

use crate::{
    Result, Transaction,
    images::{Image, Source},
    uploads,
};

/// Puts an image before another of its item, or last. The item's positions are only dealt anew, so those that are
/// promised to a batch stay free. `false` means that one of the two is not in the item.
pub(crate) async fn place(tx: &mut Transaction, image: ImageKey, place: Place) -> Result<bool> {
    let (mut order, positions) = order(tx, image.item).await?;
    let at = |order: &[ImageId], wanted| order.iter().position(|&id| id == wanted);
    let to = match place {
        Place::Before(other) => at(&order, other),
        Place::Last => Some(order.len()),
    };
    let (Some(from), Some(to)) = (at(&order, image.image), to) else {
        return Ok(false);
    };
    order.remove(from);
    order.insert(to - usize::from(from < to), image.image);
    renumber(tx, &order, &positions).await.map(|()| true)
}

/// Numbers the images from 1, unless a batch or a document still has positions promised.
pub(crate) async fn close_gaps(tx: &mut Transaction, item: ItemId) -> Result<()> {
    let (order, _) = order(tx, item).await?;
    let settled = sqlx::query!(
        "UPDATE items SET last_position = $3 WHERE workspace_id = $1 AND id = $2
             AND NOT EXISTS (SELECT FROM upload_batches WHERE item_id = $2 AND status = 'in_progress')
             AND NOT EXISTS (SELECT FROM documents WHERE item_id = $2 AND pages_done < pages)",
        tx.workspace().0,
        item.0,
        order.len() as i32
    );
    if settled.execute(&mut **tx).await?.rows_affected() == 1 {
        renumber(tx, &order, &Vec::from_iter(1..=order.len() as i32)).await?;
    }
    Ok(())
}

async fn order(tx: &mut Transaction, item: ItemId) -> Result<(Vec<ImageId>, Vec<i32>)> {
    let rows = sqlx::query!(
        "SELECT id, position FROM item_images WHERE workspace_id = $1 AND item_id = $2 ORDER BY position",
        tx.workspace().0,
        item.0
    );
    Ok(rows
        .fetch_all(&mut **tx)
        .await?
        .into_iter()
        .map(|row| (row.id, row.position))
        .unzip())
}

async fn renumber(tx: &mut Transaction, images: &[ImageId], positions: &[i32]) -> Result<()> {
    sqlx::query!(
        "UPDATE item_images m SET position = new.position, moved_at = now()
         FROM unnest($2::bigint[], $3::integer[]) AS new (id, position)
         WHERE m.workspace_id = $1 AND m.id = new.id AND m.position <> new.position",
        tx.workspace().0,
        images as _,
        positions
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// `None` brings back the label that it came with.
pub(crate) async fn relabel(
    tx: &mut Transaction,
    image: ImageKey,
    label: Option<&str>,
) -> Result<()> {
    let set = sqlx::query!(
        "UPDATE item_images SET given_label = $4, moved_at = now() WHERE (workspace_id, item_id, id) = ($1, $2, $3)",
        image.workspace.0,
        image.item.0,
        image.image.0,
        label
    );
    set.execute(&mut **tx).await?;
    Ok(())
}

/// Records the size and turns that `image` has now.
pub(crate) async fn set_frame(tx: &mut Transaction, image: &Image) -> Result<()> {
    sqlx::query!(
        "UPDATE item_images SET width = $4::bigint, height = $5::bigint, turn = $6, canvas_turn = $7
         WHERE (workspace_id, item_id, id) = ($1, $2, $3)",
        image.key.workspace.0,
        image.key.item.0,
        image.key.image.0,
        i64::from(image.size.width),
        i64::from(image.size.height),
        i16::from(image.turn.quarters()),
        i16::from(image.canvas_turn.quarters())
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Gives an image the upload that `new` names, which is staged or has so many bytes `from_trash`, and retires the one
/// that it had. On `false` the new upload is already being removed, and the caller must roll back.
pub(crate) async fn set_file(
    tx: &mut Transaction,
    new: &Image,
    from_trash: Option<i64>,
) -> Result<bool> {
    let Source::Upload(name) = &new.source else {
        return Ok(false);
    };
    let bytes = match from_trash {
        None => uploads::attach(tx, name).await?,
        taken => taken,
    };
    let Some(bytes) = bytes else { return Ok(false) };
    retire_file(tx, new.key).await?;
    sqlx::query!(
        "UPDATE item_images SET upload_name = $4, remote_url = NULL, storage_bytes = $5, label = $6, master = $7
         WHERE (workspace_id, item_id, id) = ($1, $2, $3)",
        new.key.workspace.0,
        new.key.item.0,
        new.key.image.0,
        name.as_str(),
        bytes,
        new.filename,
        new.master.as_ref().map(Json) as _
    )
    .execute(&mut **tx)
    .await?;
    Ok(true)
}

/// Remembers the image's upload, if it has one, so that an ingest does not bring it back.
pub(crate) async fn retire_file(tx: &mut Transaction, image: ImageKey) -> Result<()> {
    sqlx::query!(
        "INSERT INTO retired_files (name, workspace_id, item_id, image_id, master_sha256, public_name)
         SELECT upload_name, workspace_id, item_id, id, master ->> 'sha256',
                (SELECT public_name FROM uploads WHERE name = upload_name)
         FROM item_images
         WHERE (workspace_id, item_id, id) = ($1, $2, $3) AND upload_name IS NOT NULL",
        image.workspace.0, image.item.0, image.image.0
    ).execute(&mut **tx).await?;
    Ok(())
}

/// The digests of the item's retired uploads and of their masters.
pub async fn retired_digests(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: ItemId,
) -> Result<Vec<String>> {
    let digests = sqlx::query_scalar!(
        r#"SELECT DISTINCT digest AS "digest!"
           FROM retired_files, unnest(ARRAY[split_part(name, '-', 1), master_sha256]) AS digest
           WHERE workspace_id = $1 AND item_id = $2 AND digest IS NOT NULL"#,
        workspace.0,
        item.0
    );
    Ok(digests.fetch_all(db).await?)
}
