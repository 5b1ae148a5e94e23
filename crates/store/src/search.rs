//! The search index. Terms only narrow the pages to look at, and whoever searches then reads their lines.

use std::collections::{HashMap, HashSet};

use scribe_document::{
    geometry::{CanvasSpace, Rect},
    page::AnnotationKey,
    search::{Term, Text},
};
use scribe_domain::{CollectionPath, ImageId, ItemId, WorkspaceId};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::{Result, Store, pages::off_thread};

/// So many pages are tried in order before the inverted index is asked. That is all that a common word needs, and for
/// a common word the inverted index would list nearly every page.
const NEAREST: i64 = 400;
const INDEXED_AT_ONCE: i64 = 100;
/// A `tsvector` holds 1 MiB. A page with more terms than this is filed under [`EVERYTHING`] instead.
const TERM_BYTES: usize = 600_000;
const EVERYTHING: &str = "##";

pub struct Line {
    pub key: AnnotationKey,
    pub text: String,
    pub bounds: Rect<CanvasSpace>,
}

/// A page, with its place in the order of a search: the oldest item first, and its pages as they stand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    item: Uuid,
    position: i32,
    pub image: ImageId,
}

#[derive(Clone, Copy)]
pub struct Within<'a> {
    pub workspace: WorkspaceId,
    pub item: Option<ItemId>,
    pub collection: &'a CollectionPath,
    pub after: Option<Candidate>,
}

/// The first pages that may match.
pub async fn candidates(
    store: &Store,
    within: Within<'_>,
    terms: &[Term],
    limit: i64,
) -> Result<Vec<Candidate>> {
    let (workspace, item) = (within.workspace.0, within.item.map(|item| item.0));
    let (after_item, after_position) = within
        .after
        .map_or((item.unwrap_or_default(), 0), |it| (it.item, it.position));
    let owner = within
        .item
        .map_or_else(|| owner_term(within.workspace), owner_term);
    let query = format!(
        "{} & ({} | '{EVERYTHING}')",
        quoted(&owner),
        terms.iter().map(condition).collect::<Vec<_>>().join(" & ")
    );
    let mut moment = store.snapshot().await?;
    // The planner does not know what it costs to fetch the terms of every page.
    sqlx::query!("SET LOCAL enable_seqscan = off")
        .execute(&mut *moment)
        .await?;
    let nearest = sqlx::query_as!(
        Candidate,
        r#"SELECT item_id AS "item!: Uuid", position AS "position!", id AS "image!: ImageId" FROM (
               SELECT item_id, position, id FROM item_images WHERE workspace_id = $1 AND (item_id, position) > ($2, $3)
               ORDER BY item_id, position LIMIT $4) nearest
           WHERE (SELECT terms @@ (SELECT $5::text::tsquery) FROM page_terms WHERE image_id = nearest.id)
             AND ($7 = '' OR item_id IN (SELECT id FROM items WHERE workspace_id = $1 AND in_collection(collection, $7)))
           ORDER BY item_id, position LIMIT $6"#,
        workspace,
        after_item,
        after_position,
        NEAREST,
        query,
        limit,
        within.collection.as_str()
    );
    let mut found = nearest.fetch_all(&mut *moment).await?;
    if found.len() < limit as usize {
        // Positions are looked up only in as many items as could fill the answer.
        let anywhere = sqlx::query_as!(
            Candidate,
            r#"WITH filed AS MATERIALIZED (SELECT workspace_id, item_id, image_id FROM page_terms WHERE terms @@ (SELECT $4::text::tsquery)),
               first_items AS (
                   SELECT item_id, array_agg(image_id) AS images FROM filed WHERE workspace_id = $1 AND item_id >= $2
                     AND ($6 = '' OR item_id IN (SELECT id FROM items WHERE workspace_id = $1 AND in_collection(collection, $6)))
                   GROUP BY item_id ORDER BY item_id LIMIT $5::bigint + 1)
               SELECT item_id AS "item!: Uuid", position AS "position!", image AS "image!: ImageId"
               FROM first_items, unnest(images) AS image, LATERAL (SELECT position FROM item_images WHERE id = image OFFSET 0) m
               WHERE (item_id, position) > ($2, $3) ORDER BY item_id, position LIMIT $5"#,
            workspace,
            after_item,
            after_position,
            query,
            limit,
            within.collection.as_str()
        );
        found = anywhere.fetch_all(&mut *moment).await?;
    }
    let unindexed = sqlx::query_as!(
        Candidate,
        r#"SELECT item_id AS "item!: Uuid", position AS "position!", image_id AS "image!: ImageId"
           FROM pages, LATERAL (SELECT position FROM item_images WHERE id = image_id OFFSET 0) m
           WHERE NOT indexed AND workspace_id = $1 AND item_id >= $2 AND (item_id, position) > ($2, $3)
             AND ($4::uuid IS NULL OR item_id = $4)
             AND ($6 = '' OR item_id IN (SELECT id FROM items WHERE workspace_id = $1 AND in_collection(collection, $6)))
           ORDER BY item_id, position LIMIT $5"#,
        workspace,
        after_item,
        after_position,
        item,
        limit,
        within.collection.as_str()
    );
    found.extend(unindexed.fetch_all(&mut *moment).await?);
    moment.commit().await?;
    found.sort_unstable();
    found.dedup();
    found.truncate(limit as usize);
    Ok(found)
}

fn owner_term(owner: impl std::fmt::Display) -> String {
    format!("@{owner}")
}

fn condition(term: &Term) -> String {
    match term {
        Term::Prefix(start) => format!("{}:*", quoted(start)),
        Term::AnyOf(spellings) => {
            format!(
                "({})",
                spellings
                    .iter()
                    .map(|word| quoted(word))
                    .collect::<Vec<_>>()
                    .join("|")
            )
        }
    }
}

fn quoted(term: &str) -> String {
    format!("'{}'", term.replace('\\', "\\\\").replace('\'', "''"))
}

/// The lines of these pages, each page's in reading order. One without text is left out.
pub async fn lines(
    db: impl PgExecutor<'_>,
    images: &[ImageId],
) -> Result<HashMap<ImageId, Vec<Line>>> {
    let rows = sqlx::query!(
        "SELECT image_id, key, next, text, bounds FROM page_lines WHERE image_id = ANY ($1)",
        images as _
    );
    let mut pages: HashMap<_, HashMap<_, _>> = HashMap::new();
    for row in rows.fetch_all(db).await? {
        pages
            .entry(ImageId(row.image_id))
            .or_default()
            .insert(row.key, row);
    }
    let in_order = pages.into_iter().map(|(image, mut rows)| {
        let followers: HashSet<_> = rows.values().filter_map(|row| row.next).collect();
        let (mut next, mut lines) = (
            rows.keys().copied().find(|key| !followers.contains(key)),
            Vec::new(),
        );
        while let Some(row) = next.and_then(|key| rows.remove(&key)) {
            let [x, y, width, height] =
                std::array::from_fn(|at| row.bounds.get(at).map_or(0, |&it| it as u32));
            next = row.next;
            lines.push(Line {
                key: AnnotationKey(row.key),
                text: row.text,
                bounds: Rect::new(x, y, width, height),
            });
        }
        (image, lines)
    });
    Ok(in_order.collect())
}

/// Files some pages that have changed and then been left alone for a moment. Answers whether more may be waiting.
pub async fn index_some(store: &Store) -> Result<bool> {
    let due = sqlx::query!(
        "SELECT workspace_id, item_id, image_id, revision FROM pages
         WHERE NOT indexed AND workspace_id > 0 AND updated_at < now() - interval '2 seconds' LIMIT $1",
        INDEXED_AT_ONCE
    );
    let due = due.fetch_all(store.pool()).await?;
    if due.is_empty() {
        return Ok(false);
    }
    let lines = lines(
        store.pool(),
        &due.iter().map(|page| page.image_id).collect::<Vec<_>>(),
    )
    .await?;
    let filed = off_thread(move || {
        let filed = due.iter().map(|page| {
            let mut terms = Text::of(
                lines
                    .get(&page.image_id)
                    .into_iter()
                    .flatten()
                    .map(|line| line.text.as_str()),
            )
            .terms();
            if terms.iter().map(|term| term.len() + 4).sum::<usize>() > TERM_BYTES {
                terms = [EVERYTHING.to_owned()].into();
            }
            terms.extend([owner_term(page.workspace_id), owner_term(page.item_id)]);
            json!({ "image_id": page.image_id, "revision": page.revision, "terms": terms })
        });
        filed.collect::<serde_json::Value>()
    });
    // A page that has moved on, or is being written or deleted, is left for the next time.
    let indexed = sqlx::query!(
        "WITH filed AS (SELECT * FROM jsonb_to_recordset($1) AS f (image_id bigint, revision bigint, terms text[])),
         unchanged AS (
             UPDATE pages SET indexed = true WHERE image_id IN (
                 SELECT image_id FROM pages JOIN filed USING (image_id, revision) FOR UPDATE OF pages SKIP LOCKED)
             RETURNING workspace_id, item_id, image_id)
         INSERT INTO page_terms (workspace_id, item_id, image_id, terms)
         SELECT workspace_id, item_id, image_id, array_to_tsvector(terms) FROM unchanged JOIN filed USING (image_id)
         ON CONFLICT (image_id) DO UPDATE SET terms = excluded.terms",
        filed.await
    );
    Ok(indexed.execute(store.pool()).await?.rows_affected() > INDEXED_AT_ONCE as u64 / 2)
}
