//! Reads the index of published text. Terms only narrow the pages to look at, and whoever searches then reads their lines.

use std::collections::HashMap;

use scribe_document::{
    geometry::{Rotation, Size},
    page::{Canvas, Site},
    presentation::PublishedLine,
    search::{Demand, PAGES_AHEAD},
};
use scribe_domain::{CollectionPath, ImageId, ImageKey, ItemId, WorkspaceId};
use sqlx::PgExecutor;

use crate::{
    Error, Result, Store,
    pages::{codec::decompress, decode, off_thread},
    search::{condition, public_term, tsquery},
};

/// Of more pages that may match, only so many are ranked.
pub const RANKED: usize = 1000;

#[derive(Clone, Default)]
pub struct Narrowing {
    pub collection: CollectionPath,
    /// A field's label and value. The caller has checked that it is public.
    pub field: Option<(String, String)>,
}

pub struct PublishedText {
    pub key: ImageKey,
    pub position: i32,
    pub canvas: Canvas,
    pub lines: Vec<PublishedLine>,
}

/// Those of these items' pages that may match, the oldest item first. Some may not be public: [`read`] decides that.
pub async fn in_order(
    store: &Store,
    workspace: WorkspaceId,
    items: &[ItemId],
    demands: &[Demand],
) -> Result<Vec<ImageId>> {
    let owner = match items {
        [item] => public_term(item),
        _ => public_term(workspace),
    };
    let mut moment = store.snapshot().await?;
    // The planner does not know what it costs to fetch the terms of every page.
    sqlx::query!("SET LOCAL enable_seqscan = off")
        .execute(&mut *moment)
        .await?;
    let pages = sqlx::query_scalar!(
        r#"WITH filed AS MATERIALIZED (SELECT workspace_id, item_id, image_id FROM page_terms WHERE terms @@ (SELECT $3::text::tsquery))
           SELECT m.id AS "id!: ImageId" FROM (
               SELECT * FROM filed UNION ALL
               SELECT workspace_id, item_id, image_id FROM publications WHERE lines IS NULL AND workspace_id = $1) b
           JOIN item_images m ON m.id = b.image_id
           WHERE b.workspace_id = $1 AND b.item_id = ANY ($2) ORDER BY m.item_id, m.position"#,
        workspace.0,
        items as _,
        if demands.is_empty() {
            format!("'{owner}'")
        } else {
            tsquery(&owner, demands)
        }
    );
    let pages = pages.fetch_all(&mut *moment).await?;
    moment.commit().await?;
    Ok(pages)
}

/// The public pages that may match, those with most of the `telling` terms first.
pub async fn ranked(
    store: &Store,
    workspace: WorkspaceId,
    narrowing: &Narrowing,
    demands: &[Demand],
    telling: &Demand,
) -> Result<Vec<ImageId>> {
    let (label, value) = narrowing.field.clone().unzip();
    let mut moment = store.snapshot().await?;
    sqlx::query!("SET LOCAL enable_seqscan = off")
        .execute(&mut *moment)
        .await?;
    let pages = sqlx::query_scalar!(
        r#"WITH narrowed AS MATERIALIZED (
               SELECT id FROM items WHERE workspace_id = $1 AND in_collection(collection, $4)
                 AND CASE WHEN $5::text IS NULL THEN true WHEN strpos(record, to_jsonb($6::text)::text) = 0 THEN false
                     ELSE EXISTS (SELECT FROM jsonb_array_elements(record::jsonb -> 'fields') AS field
                                  WHERE lower(field ->> 'label') = lower($5) AND field ->> 'value' = $6) END),
           filed AS MATERIALIZED (SELECT workspace_id, item_id, image_id, terms FROM page_terms WHERE terms @@ (SELECT $2::text::tsquery)),
           some_pages AS MATERIALIZED (
               SELECT image_id, terms FROM (
                   SELECT * FROM filed UNION ALL
                   SELECT workspace_id, item_id, image_id, NULL FROM publications WHERE lines IS NULL AND workspace_id = $1) b
               WHERE workspace_id = $1 AND ($4 = '' AND $5 IS NULL OR item_id IN (SELECT id FROM narrowed)) LIMIT $7)
           SELECT image_id AS "id!: ImageId" FROM some_pages s, LATERAL (SELECT FROM published_images WHERE image_id = s.image_id OFFSET 0) v
           ORDER BY ts_rank(terms, (SELECT $3::text::tsquery)) DESC NULLS LAST, image_id"#,
        workspace.0,
        tsquery(&public_term(workspace), demands),
        condition(telling),
        narrowing.collection.as_str(),
        label,
        value,
        RANKED as i64
    );
    let pages = pages.fetch_all(&mut *moment).await?;
    moment.commit().await?;
    Ok(pages)
}

/// Those of these pages that are public, in the same order.
pub async fn read(
    db: impl PgExecutor<'_>,
    site: &Site,
    images: &[ImageId],
) -> Result<Vec<PublishedText>> {
    let rows = sqlx::query!(
        r#"SELECT m.id AS "id!: ImageId", m.workspace_id AS "workspace_id!: WorkspaceId", m.item_id AS "item_id!: ItemId", m.position AS "position!", m.canvas_uri,
                  v.width AS "width!", v.height AS "height!", v.canvas_turn AS "canvas_turn!",
                  CASE WHEN b.lines_turn = v.canvas_turn THEN b.lines END AS lines,
                  CASE WHEN b.lines_turn = v.canvas_turn THEN '{}' ELSE revision_steps(m.id, b.revision) END AS "steps!"
           FROM unnest($1::bigint[]) WITH ORDINALITY AS wanted (id, place)
           JOIN published_images v ON v.image_id = wanted.id JOIN item_images m ON m.id = wanted.id
           JOIN publications b ON b.image_id = wanted.id ORDER BY place"#,
        images as _
    );
    let (rows, site) = (rows.fetch_all(db).await?, site.clone());
    off_thread(move || {
        let pages = rows.into_iter().map(|row| {
            let key = ImageKey {
                workspace: row.workspace_id,
                item: row.item_id,
                image: row.id,
            };
            let size = Size::new(row.width as u32, row.height as u32);
            let canvas = site
                .canvas(key.image, row.canvas_uri.as_deref(), size)
                .framed(size, Rotation::new(row.canvas_turn.into()));
            let lines = match row.lines {
                Some(lines) => serde_json::from_slice(&decompress(&lines)?)
                    .map_err(|_| Error::Corrupt("published lines"))?,
                None => PublishedLine::all_of(&decode(&canvas, &row.steps)?),
            };
            Ok(PublishedText {
                key,
                position: row.position,
                canvas,
                lines,
            })
        });
        pages.collect()
    })
    .await
}

/// For each of these pages, those on which a word that it breaks may end, the nearest first. They stop before one that is
/// not public.
pub async fn pages_after(
    db: impl PgExecutor<'_>,
    images: &[ImageId],
) -> Result<HashMap<ImageId, Vec<ImageId>>> {
    let rows = sqlx::query!(
        r#"SELECT m.id AS "image: ImageId", later.id AS "later: ImageId",
                  EXISTS (SELECT FROM published_images WHERE image_id = later.id) AS "is_public!"
           FROM item_images m JOIN item_images later ON (later.workspace_id, later.item_id) = (m.workspace_id, m.item_id)
               AND later.position > m.position AND later.position <= m.position + $2
           WHERE m.id = ANY ($1) ORDER BY m.id, later.position"#,
        images as _,
        PAGES_AHEAD
    );
    let rows = rows.fetch_all(db).await?;
    let of_one = rows.chunk_by(|a, b| a.image == b.image);
    Ok(of_one
        .map(|rows| {
            (
                rows[0].image,
                rows.iter()
                    .take_while(|row| row.is_public)
                    .map(|row| row.later)
                    .collect(),
            )
        })
        .collect())
}

/// The workspace of an item that has a public page.
pub async fn workspace_of(db: impl PgExecutor<'_>, item: ItemId) -> Result<Option<WorkspaceId>> {
    let workspace = sqlx::query_scalar!(
        r#"SELECT workspace_id AS "id: WorkspaceId" FROM items, LATERAL (SELECT FROM published_images WHERE item_id = $1 LIMIT 1) page WHERE id = $1"#,
        item.0
    );
    Ok(workspace.fetch_optional(db).await?)
}
