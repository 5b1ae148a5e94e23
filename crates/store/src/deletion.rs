//! Removing an item or a page. There are no foreign keys, so a new table about items or images must be added here,
//! and in `hiding` if it is read without its page.

use scribe_domain::{
    Author, Event, EventType, ImageId, ImageKey, IntentKind, ItemId, JobId, JobStatus, Selection,
    UploadName, Usage,
};
use serde_json::{Value, json};

use crate::{
    Result, Transaction, batches::parts, hiding, intents, jobs, publications, selections, uploads,
};

/// Takes the first locks of a removal: the item's batches, then the item. `false` means that there is no such item.
pub(crate) async fn lock_item(tx: &mut Transaction, item: ItemId) -> Result<bool> {
    sqlx::query!(
        "SELECT FROM upload_batches WHERE workspace_id = $1 AND item_id = $2 ORDER BY id FOR UPDATE",
        tx.workspace().0,
        item.0
    )
    .execute(&mut **tx)
    .await?;
    crate::items::lock_as_changed(tx, item).await
}

pub(crate) async fn lock_pages(tx: &mut Transaction, item: ItemId) -> Result<Vec<ImageId>> {
    let images = sqlx::query_scalar!(
        "SELECT image_id FROM pages WHERE workspace_id = $1 AND item_id = $2 ORDER BY image_id FOR UPDATE",
        tx.workspace().0,
        item.0
    );
    Ok(images.fetch_all(&mut **tx).await?)
}

/// Deletes every row of the item, and promises the removal of its blobs and mirrored copies. `false` means that there
/// was no such item.
pub async fn delete_item(tx: &mut Transaction, item: ItemId, author: &Author) -> Result<bool> {
    if !lock_item(tx, item).await? {
        return Ok(false);
    }
    hiding::show_removed_pages(tx, item).await?;
    let images = lock_pages(tx, item).await?;
    delete_pages(tx, item, &images).await?;
    end_intake(tx, item).await?;

    let gone = sqlx::query!(
        r#"WITH item AS (DELETE FROM items WHERE workspace_id = $1 AND id = $2 RETURNING external_reference_id),
           document AS (DELETE FROM documents WHERE workspace_id = $1 AND item_id = $2 RETURNING upload_name),
           hand AS (DELETE FROM hand_defaults WHERE workspace_id = $1 AND selection = $3),
           retired AS (DELETE FROM retired_files WHERE workspace_id = $1 AND item_id = $2)
           SELECT (TABLE item) AS "reference!", (TABLE document) AS "document: UploadName",
                  (SELECT bytes FROM item_database_bytes WHERE workspace_id = $1 AND item_id = $2) AS "bytes!""#,
        tx.workspace().0, item.0, selections::key(&Selection::Item(item))
    ).fetch_one(&mut **tx).await?;

    uploads::discard(tx, gone.document.as_slice()).await?;
    tx.charge(-Usage {
        items: 1,
        ..Usage::database_bytes(gone.bytes)
    });
    tx.emit(announcement(
        item,
        gone.reference,
        json!({ "author": author }),
    ));
    Ok(true)
}

pub(crate) fn announcement(item: ItemId, reference: String, mut data: Value) -> Event {
    if !reference.is_empty() {
        data["externalReferenceId"] = reference.into();
    }
    Event::item(EventType::ItemDeleted, item, data)
}

/// Nothing more arrives in the item: its batches and keys lose their fences with their rows.
pub(crate) async fn end_intake(tx: &mut Transaction, item: ItemId) -> Result<()> {
    parts::discard(tx, item).await?;
    let reservations = sqlx::query_scalar!(
        r#"WITH batch AS (DELETE FROM upload_batches WHERE workspace_id = $1 AND item_id = $2 RETURNING id, reservation_id),
           files AS (DELETE FROM upload_batch_files WHERE workspace_id = $1 AND batch_id IN (SELECT id FROM batch)),
           keys AS (DELETE FROM operations WHERE workspace_id = $1 AND item_id = $2)
           SELECT reservation_id AS "id!: uuid::Uuid" FROM batch
           UNION ALL SELECT reservation_id FROM documents WHERE workspace_id = $1 AND item_id = $2"#,
        tx.workspace().0,
        item.0
    );
    for reservation in reservations.fetch_all(&mut **tx).await? {
        tx.release(reservation.into());
    }
    intents::withdraw(tx, IntentKind::SplitDocument, &item.to_string()).await
}

/// Lets the request that made a page, which has left its item, make it again.
pub(crate) async fn free_keys(tx: &mut Transaction, image: ImageKey) -> Result<()> {
    sqlx::query!(
        "WITH keys AS (
             -- The key that made a whole item has nothing left to replay once the last page is gone.
             DELETE FROM operations WHERE workspace_id = $1 AND item_id = $2 AND (image_id = $3
                 OR NOT EXISTS (SELECT FROM item_images WHERE workspace_id = $1 AND item_id = $2)
                 AND NOT EXISTS (SELECT FROM documents WHERE item_id = $2 AND pages_done < pages))
         )
         UPDATE upload_batch_files SET image_id = NULL, job_id = NULL
         WHERE workspace_id = $1 AND image_id = $3
           AND batch_id IN (SELECT id FROM upload_batches WHERE workspace_id = $1 AND item_id = $2)",
        image.workspace.0, image.item.0, image.image.0
    ).execute(&mut **tx).await?;
    Ok(())
}

/// Stops the jobs of these locked pages, ends their review links, and takes their text out of events. Answers all their jobs.
pub(crate) async fn end_work(
    tx: &mut Transaction,
    item: ItemId,
    images: &[ImageId],
) -> Result<Vec<JobId>> {
    let workspace = tx.workspace().0;
    let jobs = sqlx::query_scalar!(
        "SELECT id FROM jobs WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3)",
        workspace,
        item.0,
        images as _
    );
    let jobs = jobs.fetch_all(&mut **tx).await?;
    jobs::stop(tx, &jobs, JobStatus::Canceled).await?;
    sqlx::query!(
        "WITH visits AS (DELETE FROM page_visits WHERE workspace_id = $1 AND image_id = ANY ($3)),
              checkpoints AS (DELETE FROM job_checkpoints WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3)),
              links AS (DELETE FROM links WHERE (review ->> 'image')::bigint = ANY ($3)),
              reviews AS (DELETE FROM sessions WHERE (review ->> 'image')::bigint = ANY ($3))
         UPDATE events SET data = data - 'annotationJson'
         WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3) AND data ? 'annotationJson'",
        workspace, item.0, images as _
    ).execute(&mut **tx).await?;
    Ok(jobs)
}

/// The item and the pages are locked.
pub(crate) async fn delete_pages(
    tx: &mut Transaction,
    item: ItemId,
    images: &[ImageId],
) -> Result<()> {
    let jobs = end_work(tx, item, images).await?;
    publications::withdraw(tx, item, images).await?;

    // Every writer is now locked out, so this one statement sees all that there is.
    let gone = sqlx::query!(
        r#"WITH image AS (DELETE FROM item_images WHERE workspace_id = $1 AND id = ANY ($3) RETURNING upload_name),
           replaced AS (DELETE FROM trash WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3) RETURNING upload_name),
           retired AS (UPDATE retired_files SET image_id = NULL WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3)),
           page AS (DELETE FROM pages WHERE workspace_id = $1 AND image_id = ANY ($3)),
           history AS (DELETE FROM page_revisions WHERE workspace_id = $1 AND image_id = ANY ($3)),
           lines AS (DELETE FROM page_lines WHERE workspace_id = $1 AND image_id = ANY ($3)),
           terms AS (DELETE FROM page_terms WHERE workspace_id = $1 AND image_id = ANY ($3)),
           runs AS (DELETE FROM ocr_runs WHERE workspace_id = $1 AND image_id = ANY ($3)),
           pointers AS (DELETE FROM current_ocr_runs WHERE workspace_id = $1 AND image_id = ANY ($3)),
           truth AS (DELETE FROM ground_truth WHERE workspace_id = $1 AND image_id = ANY ($3)),
           states AS (DELETE FROM page_reviews WHERE workspace_id = $1 AND image_id = ANY ($3)),
           changes AS (DELETE FROM replaced_pages WHERE workspace_id = $1 AND image_id = ANY ($3)),
           lessons AS (DELETE FROM hand_pages WHERE workspace_id = $1 AND image_id = ANY ($3) RETURNING *),
           hand AS (
               UPDATE hands SET outlives_page = true
               WHERE status = 'ready' AND id IN (SELECT hand_id FROM lessons WHERE left_out IS NULL)
           ),
           job AS (DELETE FROM jobs WHERE workspace_id = $1 AND id = ANY ($4)),
           attempts AS (DELETE FROM job_attempts WHERE workspace_id = $1 AND job_id = ANY ($4)),
           audits AS (DELETE FROM provider_audits WHERE workspace_id = $1 AND item_id = $2 AND image_id = ANY ($3))
           SELECT (SELECT count(*) FROM image) AS "images!",
                  array_remove(ARRAY (TABLE image UNION ALL TABLE replaced), NULL) AS "uploads!",
                  (SELECT coalesce(sum(bytes), 0)::bigint FROM image_database_bytes
                   WHERE workspace_id = $1 AND image_id = ANY ($3)) AS "bytes!""#,
        tx.workspace().0, item.0, images as _, &jobs as _
    ).fetch_one(&mut **tx).await?;
    tx.charge(-Usage {
        images: gone.images,
        ..Usage::database_bytes(gone.bytes)
    });
    let names = gone.uploads.iter().filter_map(|name| name.parse().ok());
    uploads::discard(tx, &Vec::from_iter(names)).await
}
