//! The search index. Terms only narrow the pages to look at, and whoever searches then reads their lines.

mod filing;
mod lines;

use std::collections::BTreeSet;

pub use filing::index_some;
pub use lines::{Line, lines, pages_after, text_of};
use scribe_document::search::{Demand, Text};
use scribe_domain::{CollectionPath, ImageId, ItemId, WorkspaceId};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Result, Store};

/// So many pages are tried in order before the inverted index is asked. That is all that a common word needs, and for
/// a common word the inverted index would list nearly every page.
const NEAREST: i64 = 400;
/// Every search finds a page that is filed under this.
const EVERYTHING: &str = "##";
/// A `tsvector` holds 1 MiB. A page with more terms than this is filed under [`EVERYTHING`] instead.
const TERM_BYTES: usize = 600_000;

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

/// The first pages that may match. Without demands, any may.
pub async fn candidates(
    store: &Store,
    within: Within<'_>,
    demands: &[Demand],
    limit: i64,
) -> Result<Vec<Candidate>> {
    let (workspace, item) = (within.workspace.0, within.item.map(|item| item.0));
    let (after_item, after_position) = within
        .after
        .map_or((item.unwrap_or_default(), 0), |it| (it.item, it.position));
    let owner = within
        .item
        .map_or_else(|| owner_term(within.workspace), owner_term);
    let query = match demands {
        [] => quoted(&owner),
        demands => tsquery(&owner, demands),
    };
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
           WHERE (SELECT bool_or(terms @@ (SELECT $5::text::tsquery)) FROM page_terms WHERE image_id = nearest.id)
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
                   SELECT item_id, array_agg(DISTINCT image_id) AS images FROM filed WHERE workspace_id = $1 AND item_id >= $2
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

/// Met by the pages of `owner` that may match.
pub(crate) fn tsquery(owner: &str, demands: &[Demand]) -> String {
    let conditions: Vec<_> = demands.iter().map(condition).collect();
    format!(
        "{} & ({} | '{EVERYTHING}')",
        quoted(owner),
        conditions.join(" & ")
    )
}

/// What a page is filed under.
pub(crate) fn terms_of(text: &Text, workspace: WorkspaceId, item: ItemId) -> BTreeSet<String> {
    let mut terms = text.terms();
    if terms.iter().map(|term| term.len() + 4).sum::<usize>() > TERM_BYTES {
        terms = [EVERYTHING.to_owned()].into();
    }
    terms.extend([owner_term(workspace), owner_term(item)]);
    terms
}

pub(crate) fn owner_term(owner: impl std::fmt::Display) -> String {
    format!("@{owner}")
}

/// Only a published revision is filed under this.
pub(crate) fn public_term(owner: impl std::fmt::Display) -> String {
    format!("@@{owner}")
}

pub(crate) fn condition(demand: &Demand) -> String {
    let prefixes = demand
        .prefixes
        .iter()
        .map(|start| format!("{}:*", quoted(start)));
    let any: Vec<_> = demand
        .terms
        .iter()
        .map(|term| quoted(term))
        .chain(prefixes)
        .collect();
    format!("({})", any.join("|"))
}

pub(crate) fn quoted(term: &str) -> String {
    format!("'{}'", term.replace('\\', "\\\\").replace('\'', "''"))
}
