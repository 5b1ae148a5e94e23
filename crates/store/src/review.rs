//! Who works on what: the states that people set, assignments, and who has a page open.

use scribe_domain::{
    Author, ImageId, ImageKey, ItemId, PageState, Revision, Selection, UserId, WorkspaceId,
};
use scribe_rules::Image;
use serde::Deserialize;
use sqlx::PgExecutor;

use crate::{FEW_PAGES, Result, Store, Timestamp, Transaction, selections};

/// An editor says that it is still there more often than this.
const VISIT_SECONDS: f64 = 60.0;

/// The last time that a person set a page's state.
#[derive(Clone, Debug, Deserialize)]
pub struct Review {
    pub state: PageState,
    pub revision: Revision,
    pub author: Author,
    pub created_at: Timestamp,
    pub note: String,
}

/// The caller has locked the page. Without a new `note`, the last one stays until the page is settled.
pub(crate) async fn record(
    tx: &mut Transaction,
    image: ImageKey,
    state: PageState,
    note: &str,
    author: &Author,
) -> Result<()> {
    sqlx::query!(
        "WITH logged AS (
             INSERT INTO page_reviews (workspace_id, item_id, image_id, week, user_id, state)
             VALUES ($1, $2, $3, date_trunc('week', now() AT TIME ZONE 'UTC'), $7, $4) ON CONFLICT DO NOTHING
         )
         UPDATE pages SET review = jsonb_build_object(
             'handed_in_by', CASE WHEN review ->> 'state' = 'needs_review' THEN review #> '{author,userId}'
                                  ELSE review -> 'handed_in_by' END,
             'state', $4::text, 'revision', revision, 'author', $5::jsonb, 'created_at', now(),
             'note', coalesce($6::text, review ->> 'note', ''))
         WHERE (workspace_id, item_id, image_id) = ($1, $2, $3)",
        image.workspace.0,
        image.item.0,
        image.image.0,
        state.as_str(),
        serde_json::json!(author),
        (state.is_settled() || !note.is_empty()).then_some(note), author.user_id.0
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// The pages that someone else sent back to `user`, the latest first. One that nobody handed in goes back to whoever
/// saved it last.
pub async fn returned_to(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
    user: UserId,
) -> Result<Vec<ImageId>> {
    let (first, last, collection) = selections::parameters(selection);
    let images = sqlx::query_scalar!(
        "SELECT image_id FROM pages p
         WHERE workspace_id = $1 AND review ->> 'state' = 'in_progress' AND state = 'in_progress'
           AND (review #>> '{author,userId}')::bigint <> $2 AND item_id BETWEEN $3 AND $4
           AND in_collection((SELECT collection FROM items WHERE id = p.item_id), $5)
           AND $2 = coalesce((review ->> 'handed_in_by')::bigint, (
               SELECT user_id FROM page_revisions
               WHERE image_id = p.image_id AND cause = 'save' AND revision <= (review ->> 'revision')::bigint
               ORDER BY revision DESC LIMIT 1))
         ORDER BY (review ->> 'created_at')::timestamptz DESC LIMIT 100",
        workspace.0,
        user.0, first, last, collection);
    Ok(images.fetch_all(db).await?)
}

/// Answers the items whose assignee is another now.
pub async fn assign(
    tx: &mut Transaction,
    items: &[ItemId],
    user: Option<UserId>,
) -> Result<Vec<ItemId>> {
    let changed = sqlx::query_scalar!(
        "UPDATE items SET assignee_id = $3 WHERE id IN (
             SELECT id FROM items WHERE workspace_id = $1 AND id = ANY ($2) AND assignee_id IS DISTINCT FROM $3
             ORDER BY id FOR UPDATE)
         RETURNING id",
        tx.workspace().0,
        items as _,
        user.map(|user| user.0)
    );
    Ok(changed.fetch_all(&mut **tx).await?)
}

/// Notes that `visitor` has the page open. Answers who else opened it before them and still has it.
pub async fn visit(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    image: ImageId,
    visitor: &Author,
) -> Result<Option<String>> {
    // The lock keeps a visit from outliving a page that is being removed.
    let earlier = sqlx::query_scalar!(
        "WITH mine AS (
             INSERT INTO page_visits AS v (workspace_id, item_id, image_id, user_id, name, expires_at)
             SELECT workspace_id, item_id, image_id, $3, $4, now() + make_interval(secs => $5) FROM pages
             WHERE workspace_id = $1 AND image_id = $2 FOR KEY SHARE
             ON CONFLICT (image_id, user_id) DO UPDATE SET name = excluded.name, expires_at = excluded.expires_at,
                 opened_at = CASE WHEN v.expires_at > now() THEN v.opened_at ELSE now() END
             RETURNING opened_at
         )
         SELECT v.name FROM page_visits v, mine
         WHERE v.workspace_id = $1 AND v.image_id = $2 AND v.user_id <> $3 AND v.expires_at > now()
           AND v.opened_at <= mine.opened_at
         ORDER BY v.opened_at LIMIT 1",
        workspace.0,
        image.0,
        visitor.user_id.0,
        visitor.name,
        VISIT_SECONDS
    );
    Ok(earlier.fetch_optional(db).await?)
}

pub async fn leave(db: impl PgExecutor<'_>, image: ImageKey, visitor: UserId) -> Result<()> {
    sqlx::query!(
        "DELETE FROM page_visits WHERE (workspace_id, image_id, user_id) = ($1, $2, $3)",
        image.workspace.0,
        image.image.0,
        visitor.0
    )
    .execute(db)
    .await?;
    Ok(())
}

pub struct NextPageQuery<'a> {
    pub items: &'a [ItemId],
    /// The page that is being left.
    pub after: Option<&'a Image>,
    /// A page to review, instead of one to correct.
    pub review: bool,
}

/// Finds a page and opens it. A workspace's searches take turns, so that two never find the same one.
pub async fn next(
    store: &Store,
    workspace: WorkspaceId,
    visitor: &Author,
    query: NextPageQuery<'_>,
) -> Result<Option<ImageId>> {
    let mut tx = store.begin().await?;
    sqlx::query!(
        "SELECT FROM set_config('jit', 'off', true), pg_advisory_xact_lock(hashtextextended('next page', $1))",
        workspace.0
    )
    .execute(&mut *tx)
    .await?;
    let states: &[&str] = match query.review {
        true => &["needs_review"],
        false => &["untranscribed", "machine_draft", "in_progress"],
    };
    // Items are tried in order, and the first that has a page ends the search. The one being left is tried twice: for
    // its later pages first, and for its earlier ones last. Only another reviewer keeps a page from a reviewer: whoever
    // hands in their last page has nowhere to go, and stays on it. Only one half of the union runs.
    let found = sqlx::query_scalar!(
        r#"SELECT page.id AS "id!: ImageId" FROM (
               SELECT i.id, round FROM items i, generate_series(1, 2) AS round
               WHERE i.workspace_id = $1 AND i.id IN (SELECT unnest($2::uuid[])) AND i.withheld IS NULL
                 AND ($4 OR coalesce(i.assignee_id, $3) = $3) AND CASE round WHEN 1 THEN i.id >= $5 ELSE i.id <= $5 END
               ORDER BY i.assignee_id IS DISTINCT FROM $3 AND NOT $4, round, i.id
           ) item, LATERAL (
               SELECT CASE WHEN item.id = $5 AND round = 1 THEN $6 ELSE 0 END AS after,
                      CASE WHEN item.id = $5 AND round = 2 THEN $6 ELSE 2147483647 END AS before,
                      ARRAY (SELECT image_id FROM unnest($7::text[]) AS sought, LATERAL (
                                 SELECT image_id FROM pages
                                 WHERE item_id = item.id AND state = sought AND state NOT IN ('approved', 'blank') OFFSET 0) p
                             LIMIT $8) AS few
               OFFSET 0
           ) wanted, LATERAL (
               SELECT m.id FROM (
                   (SELECT id, position FROM unnest(few) AS one, LATERAL (SELECT id, position FROM item_images WHERE id = one OFFSET 0) m
                    WHERE cardinality(few) < $8 AND position > after AND position < before ORDER BY position)
                   UNION ALL
                   (SELECT id, position FROM item_images
                    WHERE cardinality(few) = $8 AND workspace_id = $1 AND item_id = item.id AND position > after AND position < before
                    ORDER BY position)
                   OFFSET 0
               ) m, LATERAL (
                   SELECT FROM pages p
                   WHERE (p.workspace_id, p.image_id) = ($1, m.id) AND p.withheld IS NULL AND p.state = ANY ($7)
                     AND NOT EXISTS (SELECT FROM jobs WHERE image_id = m.id AND status IN ('pending', 'running'))
                     AND NOT EXISTS (
                         SELECT FROM page_visits v WHERE v.image_id = m.id AND v.user_id <> $3 AND v.expires_at > now()
                           AND NOT ($4 AND (
                               (v.user_id = (p.review #>> '{author,userId}')::bigint) IS TRUE OR EXISTS (
                                   SELECT FROM memberships
                                   WHERE (workspace_id, user_id, role) = ($1, v.user_id, 'transcriber')))))
                   OFFSET 0
               ) free LIMIT 1
           ) page LIMIT 1"#,
        workspace.0,
        query.items as _,
        visitor.user_id.0,
        query.review,
        query
            .after
            .map_or(uuid::Uuid::nil(), |image| image.key.item.0),
        query.after.map_or(0, |image| image.position),
        states as _,
        FEW_PAGES
    );
    let found = found.fetch_optional(&mut *tx).await?;
    if let Some(image) = found {
        visit(&mut *tx, workspace, image, visitor).await?;
        if let Some(left) = query.after {
            leave(&mut *tx, left.key, visitor.user_id).await?;
        }
    }
    tx.commit().await?;
    Ok(found)
}
