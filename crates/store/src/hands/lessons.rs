//! The pages that hands learn from, and how good their drafts were.

use scribe_domain::{HandId, ImageId, ItemId, Revision, Selection, WorkspaceId, hand::ExampleLine};
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Transaction, selections};

/// One hand learns from the newest so many.
pub const MAX_PAGES: i64 = 1000;

pub struct Stock {
    pub pages: i64,
    pub lines: i64,
    /// The pages that the hand `since` did not have, or not at this revision.
    pub new_pages: i64,
}

/// What there is to learn from. Lines are counted as they are now.
pub async fn stock(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
    since: Option<HandId>,
) -> Result<Stock> {
    let (first, last, collection) = selections::parameters(selection);
    let stock = sqlx::query_as!(
        Stock,
        r#"SELECT count(*) AS "pages!",
                  coalesce(sum((SELECT count(*) FROM page_lines WHERE image_id = l.image_id AND text <> '')), 0)::bigint AS "lines!",
                  count(*) FILTER (WHERE NOT EXISTS (
                      SELECT FROM hand_pages WHERE (hand_id, image_id, revision) = ($5, l.image_id, l.revision))) AS "new_pages!"
           FROM (SELECT image_id, revision FROM lessons JOIN items i ON i.id = item_id
                 WHERE i.workspace_id = $1 AND i.id BETWEEN $2 AND $3 AND in_collection(i.collection, $4)
                 ORDER BY image_id DESC LIMIT $6) l"#,
        workspace.0,
        first,
        last,
        collection,
        since.map(|hand| hand.0),
        MAX_PAGES
    );
    Ok(stock.fetch_one(db).await?)
}

/// Fixes what a locked hand learns from, in place of what it had. The pages are locked against their removal.
pub async fn choose(tx: &mut Transaction, hand: HandId, selection: &Selection) -> Result<()> {
    let (workspace, (first, last, collection)) =
        (tx.workspace().0, selections::parameters(selection));
    sqlx::query!(
        "DELETE FROM hand_pages WHERE (workspace_id, hand_id) = ($1, $2)",
        workspace,
        hand.0
    )
    .execute(&mut **tx)
    .await?;
    sqlx::query!(
        "WITH chosen AS (
             INSERT INTO hand_pages (hand_id, workspace_id, item_id, image_id, revision)
             SELECT $5, $1, l.item_id, l.image_id, l.revision
             FROM lessons l JOIN items i ON i.id = l.item_id JOIN pages p USING (image_id)
             WHERE i.workspace_id = $1 AND i.id BETWEEN $2 AND $3 AND in_collection(i.collection, $4)
             ORDER BY l.image_id DESC LIMIT $6 FOR KEY SHARE OF p SKIP LOCKED
             RETURNING 1
         )
         UPDATE hands SET pages = (SELECT count(*) FROM chosen), progress = 0 WHERE (workspace_id, id) = ($1, $5)",
        workspace, first, last, collection, hand.0, MAX_PAGES
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

pub struct Lesson {
    pub item_id: ItemId,
    pub image_id: ImageId,
    pub revision: Revision,
    /// Its item and its label.
    pub name: String,
    pub left_out: Option<String>,
    pub example: Option<Json<ExampleLine>>,
}

/// A hand's pages, but for those that have been removed or withheld since.
pub async fn of(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    hand: HandId,
) -> Result<Vec<Lesson>> {
    let lessons = sqlx::query_as!(
        Lesson,
        r#"SELECT l.item_id, l.image_id, l.revision, left_out, example AS "example: _",
                  i.name || ', ' || coalesce(m.given_label, nullif(m.label, ''), m.position::text) AS "name!"
           FROM hand_pages l JOIN pages p USING (image_id) JOIN items i ON i.id = l.item_id JOIN item_images m ON m.id = l.image_id
           WHERE (l.workspace_id, hand_id) = ($1, $2) AND p.withheld IS NULL AND i.withheld IS NULL ORDER BY l.image_id"#,
        workspace.0,
        hand.0
    );
    Ok(lessons.fetch_all(db).await?)
}

pub struct PageErrors {
    pub image_id: ImageId,
    pub errors: i32,
    pub characters: i64,
    pub hand_id: Option<HandId>,
}

/// For the last 200 pages that a model drafted and people then vouched for, the latest first.
pub async fn draft_errors(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
) -> Result<Vec<PageErrors>> {
    let (first, last, collection) = selections::parameters(selection);
    let pages = sqlx::query_as!(
        PageErrors,
        r#"SELECT image_id, errors AS "errors!",
                  (SELECT coalesce(sum(length(text)), 0) FROM page_lines WHERE image_id = it.image_id) AS "characters!",
                  (SELECT (models ->> 'hand')::bigint FROM contexts WHERE id = it.context_id) AS "hand_id: HandId"
           FROM (SELECT p.image_id, coalesce(c.correction_distance, 0) AS errors, r.context_id, p.review ->> 'created_at' AS at
                 FROM items i JOIN pages p ON p.item_id = i.id JOIN current_ocr_runs c USING (image_id)
                 JOIN ocr_runs r ON (r.image_id, r.id) = (c.image_id, c.run_id)
                 WHERE i.workspace_id = $1 AND i.id BETWEEN $2 AND $3 AND in_collection(i.collection, $4)
                   AND p.state IN ('needs_review', 'approved') AND r.context_id IS NOT NULL
                 ORDER BY (p.review ->> 'created_at')::timestamptz DESC NULLS LAST LIMIT 200) it
           ORDER BY at::timestamptz DESC NULLS LAST"#,
        workspace.0,
        first,
        last,
        collection
    );
    Ok(pages.fetch_all(db).await?)
}
