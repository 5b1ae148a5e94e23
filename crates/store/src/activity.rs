//! What people did, by week.

use scribe_domain::{ItemId, UserId, WorkspaceId};
use sqlx::PgExecutor;

use crate::Result;

pub struct Activity {
    pub week: String,
    pub user: UserId,
    pub name: String,
    pub pages_edited: i64,
    pub lines_edited: i64,
    pub pages_handed_in: i64,
    pub pages_approved: i64,
}

/// For this week and the `weeks - 1` before it, the latest first.
pub async fn by_week(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
    weeks: i32,
) -> Result<Vec<Activity>> {
    let rows = sqlx::query_as!(
        Activity,
        r#"WITH page AS (
               SELECT id FROM item_images WHERE workspace_id = $1 AND item_id IN (SELECT unnest($2::uuid[]))
           ), done AS (
               SELECT date_trunc('week', created_at AT TIME ZONE 'UTC')::date AS week, user_id, image_id, 'edited' AS what, line
               FROM page JOIN page_revisions ON image_id = page.id LEFT JOIN LATERAL unnest(retyped) AS line ON true
               WHERE cause = 'save' AND user_id IS NOT NULL
               UNION ALL
               SELECT week, user_id, image_id, state, NULL FROM page JOIN page_reviews ON image_id = page.id
           )
           SELECT to_char(week, 'YYYY-MM-DD') AS "week!", user_id AS "user!: UserId",
                  coalesce((SELECT coalesce(nullif(name, ''), email) FROM users WHERE id = user_id), '') AS "name!",
                  count(DISTINCT image_id) FILTER (WHERE what = 'edited') AS "pages_edited!",
                  count(DISTINCT (image_id, line)) FILTER (WHERE line IS NOT NULL) AS "lines_edited!",
                  count(DISTINCT image_id) FILTER (WHERE what = 'needs_review') AS "pages_handed_in!",
                  count(DISTINCT image_id) FILTER (WHERE what IN ('approved', 'blank')) AS "pages_approved!"
           FROM done WHERE what <> 'in_progress' AND week > (now() AT TIME ZONE 'UTC')::date - 7 * $3::integer
           GROUP BY week, user_id ORDER BY week DESC, 3, user_id"#,
        workspace.0,
        items as _,
        weeks
    );
    Ok(rows.fetch_all(db).await?)
}
