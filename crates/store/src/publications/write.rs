//! Publishing and withdrawing pages. The caller has locked them, and their item.

use scribe_document::page::Site;
use scribe_domain::{Event, EventType, ImageId, ImageKey, ItemId, Revision, UploadName, Usage};
use serde_json::json;

use super::{
    checked::{Checked, PAGES_AT_ONCE, check},
    filing::file,
    mirror::mirror_images,
    public::Snapshot,
    revisions,
};
use crate::{
    Result, Transaction, images::image_from_row, ledger::ROW_BYTES, pages::off_thread, timestamp,
    uploads,
};

/// Makes the newest revision of these pages the public one. Those that were checked ahead are filed after the commit,
/// for the same reason: the item's saves wait for this transaction.
pub(crate) async fn publish(
    tx: &mut Transaction,
    site: &Site,
    item: ItemId,
    pages: &[ImageId],
    checked: &Checked,
) -> Result<()> {
    for some in pages.chunks(PAGES_AT_ONCE) {
        let snapshots = copy(tx, item, some).await?;
        let known = Vec::from_iter(
            snapshots
                .iter()
                .map(|it| checked.0.get(&(it.image.key.image, it.revision)).copied()),
        );
        let own_site = site.clone();
        let announced = off_thread(move || {
            let (mut events, mut unread) = (Vec::new(), Vec::new());
            for (snapshot, known) in snapshots.into_iter().zip(known) {
                let annotations =
                    known.map_or_else(|| check(&snapshot.image, &snapshot.steps, &own_site), Ok)?;
                events.push(announcement(&snapshot, annotations));
                unread.extend(known.is_none().then_some(snapshot));
            }
            Ok::<_, crate::Error>((events, unread))
        });
        let (events, unread) = announced.await?;
        events.into_iter().for_each(|event| tx.emit(event));
        file(&mut **tx, site, unread).await?;
    }
    revisions::record(tx, item, pages).await?;
    mirror_images(tx, item, pages).await
}

async fn copy(tx: &mut Transaction, item: ItemId, pages: &[ImageId]) -> Result<Vec<Snapshot>> {
    remove(tx, item, pages).await?;
    let rows = sqlx::query!(
        r#"WITH b AS (
               INSERT INTO publications (image_id, workspace_id, item_id, revision)
               SELECT image_id, workspace_id, item_id, revision FROM pages
               WHERE workspace_id = $1 AND item_id IS NOT DISTINCT FROM $2 AND image_id = ANY ($3) RETURNING *)
           SELECT m.id, m.workspace_id, m.item_id, m.position, m.label, m.canvas_uri, m.width, m.height, m.upload_name,
                  m.remote_url, m.given_label, m.turn, m.canvas_turn, m.master,
                  m.description, b.revision AS "revision!: Revision", b.published_at AS "published_at!",
                  revision_steps(m.id, b.revision) AS "steps!"
           FROM b JOIN item_images m ON m.id = b.image_id
           ORDER BY m.position"#,
        tx.workspace().0,
        item.0,
        pages as _
    );
    let snapshots = rows.map(|row| Snapshot {
        revision: row.revision,
        published_at: row.published_at,
        steps: row.steps,
        image: image_from_row!(row),
    });
    let snapshots = snapshots.fetch_all(&mut **tx).await?;
    tx.charge(Usage::database_bytes(ROW_BYTES * snapshots.len() as i64));
    Ok(snapshots)
}

fn announcement(snapshot: &Snapshot, annotations: usize) -> Event {
    let data = json!({
        "annotationCount": annotations,
        "publishedRevision": snapshot.revision,
        "publishedAt": timestamp(snapshot.published_at),
    });
    Event::image(
        EventType::Published,
        snapshot.image.key,
        snapshot.revision,
        data,
    )
}

/// Sets the page's present image aside for the public, unless an earlier one has been.
pub(crate) async fn keep_image(tx: &mut Transaction, image: ImageKey) -> Result<()> {
    sqlx::query!(
        "UPDATE publications b SET upload_name = m.upload_name, remote_url = m.remote_url, label = m.label, width = m.width,
             height = m.height, turn = m.turn, canvas_turn = m.canvas_turn
         FROM item_images m
         WHERE (b.workspace_id, b.item_id, b.image_id) = ($1, $2, $3) AND m.id = b.image_id AND b.width IS NULL",
        image.workspace.0, image.item.0, image.image.0
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

pub(crate) async fn withdraw(tx: &mut Transaction, item: ItemId, pages: &[ImageId]) -> Result<()> {
    if pages.is_empty() {
        return Ok(());
    }
    let removed = remove(tx, item, pages).await?;
    revisions::forget(tx, item, pages).await?;
    mirror_images(tx, item, &removed).await
}

/// Also promises the removal of the images that were kept only for them. Answers which pages were public.
async fn remove(tx: &mut Transaction, item: ItemId, pages: &[ImageId]) -> Result<Vec<ImageId>> {
    let rows = sqlx::query!(
        r#"WITH gone AS (
               DELETE FROM publications WHERE workspace_id = $1 AND item_id IS NOT DISTINCT FROM $2 AND image_id = ANY ($3)
               RETURNING image_id, revision, upload_name),
           terms AS (DELETE FROM page_terms t USING gone WHERE (t.image_id, t.revision) = (gone.image_id, gone.revision)),
           -- The workspace's search used those terms too.
           page AS (UPDATE pages p SET indexed = false FROM gone WHERE (p.image_id, p.revision) = (gone.image_id, gone.revision))
           SELECT image_id AS "image_id!: ImageId", upload_name AS "kept: UploadName" FROM gone"#,
        tx.workspace().0,
        item.0,
        pages as _
    );
    let rows = rows.fetch_all(&mut **tx).await?;
    tx.charge(-Usage::database_bytes(ROW_BYTES * rows.len() as i64));
    let kept: Vec<_> = rows.iter().filter_map(|row| row.kept.clone()).collect();
    if !kept.is_empty() {
        uploads::discard(tx, &kept).await?;
    }
    Ok(rows.into_iter().map(|row| row.image_id).collect())
}
