//! Removing an item. There are no foreign keys, so a new table about items or images must be added here.

use scribe_domain::{Author, EventType, IntentKind, ItemId, JobStatus, Usage};
use serde_json::json;

use crate::{Change, Event, Result, intents, jobs, publications, uploads};

/// Deletes every row of the item, and promises the removal of its blobs and mirrored copies. Batches and jobs in
/// flight lose their fences with their rows. `false` means that there was no such item.
pub async fn delete_item(change: &mut Change, item: ItemId, author: &Author) -> Result<bool> {
    let (workspace, id) = (change.workspace().0, item.0);
    sqlx::query!(
        "SELECT FROM upload_batches WHERE workspace_id = $1 AND item_id = $2 ORDER BY id FOR UPDATE",
        workspace,
        id
    )
    .execute(&mut **change)
    .await?;
    let reference = sqlx::query_scalar!(
        "SELECT external_reference_id FROM items WHERE workspace_id = $1 AND id = $2 FOR UPDATE",
        workspace,
        id
    );
    let Some(reference) = reference.fetch_optional(&mut **change).await? else { return Ok(false) };
    sqlx::query!(
        "SELECT FROM pages WHERE workspace_id = $1 AND item_id = $2 ORDER BY image_id FOR UPDATE",
        workspace,
        id
    )
    .execute(&mut **change)
    .await?;

    let jobs = sqlx::query_scalar!("SELECT id FROM jobs WHERE workspace_id = $1 AND item_id = $2", workspace, id);
    let jobs = jobs.fetch_all(&mut **change).await?;
    jobs::stop(change, &jobs, JobStatus::Canceled).await?;
    publications::withdraw_item(change, item).await?;

    // Every writer is now locked out, so this one statement sees all that there is.
    let gone = sqlx::query!(
        r#"WITH image AS (DELETE FROM item_images WHERE workspace_id = $1 AND item_id = $2 RETURNING id, upload_name),
           ids AS (SELECT array_agg(id) AS images FROM image),
           batch AS (DELETE FROM upload_batches WHERE workspace_id = $1 AND item_id = $2 RETURNING id, reservation_id),
           files AS (DELETE FROM upload_batch_files WHERE workspace_id = $1 AND batch_id IN (SELECT id FROM batch)),
           keys AS (DELETE FROM operations WHERE workspace_id = $1 AND item_id = $2),
           item AS (DELETE FROM items WHERE workspace_id = $1 AND id = $2),
           page AS (DELETE FROM pages WHERE workspace_id = $1 AND item_id = $2),
           history AS (DELETE FROM page_revisions USING ids WHERE workspace_id = $1 AND image_id = ANY (images)),
           lines AS (DELETE FROM page_lines USING ids WHERE workspace_id = $1 AND image_id = ANY (images)),
           terms AS (DELETE FROM page_terms USING ids WHERE workspace_id = $1 AND image_id = ANY (images)),
           document AS (DELETE FROM documents WHERE workspace_id = $1 AND item_id = $2 RETURNING upload_name, reservation_id),
           runs AS (DELETE FROM ocr_runs USING ids WHERE workspace_id = $1 AND image_id = ANY (images)),
           pointers AS (DELETE FROM current_ocr_runs USING ids WHERE workspace_id = $1 AND image_id = ANY (images)),
           truth AS (DELETE FROM ground_truth WHERE workspace_id = $1 AND item_id = $2),
           job AS (DELETE FROM jobs WHERE workspace_id = $1 AND item_id = $2),
           attempts AS (DELETE FROM job_attempts WHERE workspace_id = $1 AND job_id = ANY ($3)),
           checkpoints AS (DELETE FROM job_checkpoints WHERE workspace_id = $1 AND item_id = $2),
           audits AS (DELETE FROM provider_audits WHERE workspace_id = $1 AND item_id = $2),
           links AS (DELETE FROM links WHERE review ->> 'item' = 'item_' || $2),
           reviews AS (DELETE FROM sessions WHERE review ->> 'item' = 'item_' || $2),
           text AS (
               UPDATE events SET data = data - 'annotationJson'
               WHERE workspace_id = $1 AND item_id = $2 AND data ? 'annotationJson'
           )
           SELECT (SELECT count(*) FROM image) AS "images!",
                  array_remove(ARRAY (SELECT upload_name FROM image UNION ALL SELECT upload_name FROM document), NULL) AS "uploads!",
                  ARRAY (SELECT reservation_id FROM batch UNION ALL SELECT reservation_id FROM document) AS "reservations!",
                  (SELECT bytes FROM item_database_bytes WHERE workspace_id = $1 AND item_id = $2) AS "bytes!""#,
        workspace,
        id,
        &jobs as _
    )
    .fetch_one(&mut **change)
    .await?;

    let names: Vec<_> = gone.uploads.iter().filter_map(|name| name.parse().ok()).collect();
    intents::withdraw(change, IntentKind::SplitDocument, &item.to_string()).await?;
    uploads::discard(change, &names).await?;
    for reservation in gone.reservations {
        change.release(reservation.into());
    }
    change.charge(-Usage { items: 1, images: gone.images, ..Usage::database_bytes(gone.bytes) });
    let mut data = json!({ "author": author });
    if !reference.is_empty() {
        data["externalReferenceId"] = reference.into();
    }
    change.emit(Event::item(EventType::ItemDeleted, item, data));
    Ok(true)
}
