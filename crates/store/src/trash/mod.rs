//! Items, pages and replaced images that can still be brought back. They count in the quota as before.

mod entries;
mod order;

pub use entries::{Entry, Listed, Thing, expired, get, holds_withheld, list};
use scribe_domain::{Author, Event, EventType, ImageKey, ItemId};
use scribe_rules::{Image, Source};
use serde_json::json;

use crate::{
    Result, Transaction, deletion, documents, fixes,
    hiding::{self, hide_pages, show_item, show_pages},
    publications, uploads,
};

/// `false` means that there was no such item.
pub async fn put_item(tx: &mut Transaction, item: ItemId, author: &Author) -> Result<bool> {
    if !deletion::lock_item(tx, item).await? {
        return Ok(false);
    }
    let images = deletion::lock_pages(tx, item).await?;
    deletion::end_work(tx, item, &images).await?;
    deletion::end_intake(tx, item).await?;
    publications::mirror_item(tx, item).await?;
    hide_pages(tx, item, &images).await?;
    let reference = hiding::hide_item(tx, item).await?;
    entries::add(tx, item, &Thing::Item, author).await?;
    tx.emit(deletion::announcement(
        item,
        reference,
        json!({ "author": author, "inTrash": true }),
    ));
    Ok(true)
}

/// The caller holds [`deletion::lock_item`] and the page's lock.
pub(crate) async fn put_page(tx: &mut Transaction, image: &Image, author: &Author) -> Result<()> {
    let ImageKey {
        item, image: id, ..
    } = image.key;
    deletion::end_work(tx, item, &[id]).await?;
    fixes::retire_file(tx, image.key).await?;
    publications::mirror_item(tx, item).await?;
    let next = order::next_of(tx, image).await?;
    hiding::give_up_position(tx, item, id).await?;
    hide_pages(tx, item, &[id]).await?;
    entries::add(
        tx,
        item,
        &Thing::Page {
            image: id,
            position: image.position,
            next,
        },
        author,
    )
    .await?;
    deletion::free_keys(tx, image.key).await?;
    fixes::close_gaps(tx, item).await
}

/// For a page that is about to get another file.
pub(crate) async fn put_image(tx: &mut Transaction, old: &Image, author: &Author) -> Result<()> {
    let Source::Upload(upload) = old.source.clone() else {
        return Ok(());
    };
    let size = old.turn.size(old.size);
    let file = entries::File {
        name: old.filename.clone(),
        width: size.width,
        height: size.height,
        quarter_turns: old.turn.quarters(),
        master: old.master.clone(),
    };
    entries::add(
        tx,
        old.key.item,
        &Thing::Image {
            image: old.key.image,
            upload,
            file,
        },
        author,
    )
    .await
}

/// Answers the size of an upload that was in the trash, for the page that takes it back.
pub(crate) async fn take_image(tx: &mut Transaction, new: &Image) -> Result<Option<i64>> {
    let (image, Source::Upload(upload)) = (new.key, &new.source) else {
        return Ok(None);
    };
    let bytes = sqlx::query_scalar!(
        "WITH entry AS (DELETE FROM trash WHERE (workspace_id, image_id, upload_name) = ($1, $2, $3) RETURNING upload_name),
              retired AS (DELETE FROM retired_files WHERE name IN (TABLE entry))
         SELECT bytes FROM uploads WHERE name IN (TABLE entry)",
        image.workspace.0, image.image.0, upload.as_str()
    );
    Ok(bytes.fetch_optional(&mut **tx).await?)
}

/// With its publications, and a document goes on being split. `false` means that the entry is gone.
pub async fn restore_item(tx: &mut Transaction, entry: &Entry, author: &Author) -> Result<bool> {
    if !entries::remove(tx, entry.id).await? {
        return Ok(false);
    }
    show_item(tx, entry.item).await?;
    publications::mirror_item(tx, entry.item).await?;
    documents::split_the_rest(tx, entry.item).await?;
    tx.emit(Event::item(
        EventType::ItemCreated,
        entry.item,
        json!({ "author": author, "restored": true }),
    ));
    Ok(true)
}

/// The caller has locked the item, and been promised the position `free` in it. `false` means that the entry is gone.
pub async fn restore_page(
    tx: &mut Transaction,
    entry: &Entry,
    free: i32,
    author: &Author,
) -> Result<bool> {
    let is_public = entries::returns_public(tx, entry.id).await?;
    let (&Thing::Page { image, next, .. }, true) =
        (&entry.thing, entries::remove(tx, entry.id).await?)
    else {
        return Ok(false);
    };
    let key = ImageKey {
        workspace: tx.workspace(),
        item: entry.item,
        image,
    };
    let place = order::place_before(tx, key.item, next).await?;
    show_pages(tx, key.item, &[image]).await?;
    sqlx::query!(
        "WITH image AS (UPDATE item_images SET position = $3, moved_at = now() WHERE workspace_id = $1 AND id = $2 RETURNING upload_name)
         DELETE FROM retired_files WHERE name IN (TABLE image)",
        key.workspace.0, image.0, free
    ).execute(&mut **tx).await?;
    fixes::place(tx, key, place).await?;
    if !is_public {
        publications::withdraw(tx, key.item, &[image]).await?;
    }
    publications::mirror_item(tx, key.item).await?;
    tx.emit(Event::item_changed(
        key.item,
        "restored",
        Some(image),
        author,
    ));
    Ok(true)
}

/// Deletes it for good. `false` means that the entry is gone, or has gone into the trash with its item.
pub async fn purge(tx: &mut Transaction, entry: &Entry) -> Result<bool> {
    let is_reachable =
        matches!(entry.thing, Thing::Item) || deletion::lock_item(tx, entry.item).await?;
    if !is_reachable || !entries::remove(tx, entry.id).await? {
        return Ok(false);
    }
    match &entry.thing {
        Thing::Item => {
            show_item(tx, entry.item).await?;
            deletion::delete_item(tx, entry.item, &entry.author).await?;
        }
        &Thing::Page { image, next, .. } => {
            order::close_over(tx, entry.item, image, next).await?;
            show_pages(tx, entry.item, &[image]).await?;
            deletion::delete_pages(tx, entry.item, &[image]).await?;
        }
        Thing::Image { upload, .. } => uploads::discard(tx, std::slice::from_ref(upload)).await?,
    }
    Ok(true)
}
