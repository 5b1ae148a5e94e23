//! What each replacement across pages did, so that it can be listed and undone.

use scribe_document::page::Substitution;
use scribe_domain::{ImageId, ImageKey, ItemId, PageState, ReplacementId, Revision, WorkspaceId};
use scribe_rules::Replaced;
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Timestamp, Transaction};

const LISTED: i64 = 50;

/// `false` means that the page has had this replacement.
pub(crate) async fn record(tx: &mut Transaction, image: ImageKey, done: &Replaced) -> Result<bool> {
    let added = sqlx::query!(
        "INSERT INTO replaced_pages (workspace_id, replacement_id, item_id, image_id, revision, find, replace_with,
                                     substitutions, state, corrected, worked_on)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING",
        image.workspace.0,
        done.replacement.id.0,
        image.item.0,
        image.image.0,
        done.revision.0,
        done.replacement.find,
        done.replacement.replace_with,
        Json(&done.substitutions) as _,
        done.state.as_str(),
        done.corrected,
        done.worked_on
    );
    Ok(added.execute(&mut **tx).await?.rows_affected() == 1)
}

/// The first undo that restores something counts.
pub(crate) async fn record_undo(
    tx: &mut Transaction,
    image: ImageKey,
    id: ReplacementId,
    restored: usize,
) -> Result<()> {
    sqlx::query!(
        "UPDATE replaced_pages SET restored = $4
         WHERE (workspace_id, replacement_id, image_id) = ($1, $2, $3) AND coalesce(restored, 0) = 0",
        image.workspace.0,
        id.0,
        image.image.0,
        restored as i32
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

pub async fn of_page(
    db: impl PgExecutor<'_>,
    image: ImageKey,
    id: ReplacementId,
) -> Result<Option<Replaced>> {
    let row = sqlx::query!(
        r#"SELECT revision AS "revision: Revision", find, replace_with, state AS "state: PageState", corrected, worked_on,
                  substitutions AS "substitutions: Json<Vec<Substitution>>"
           FROM replaced_pages WHERE (workspace_id, replacement_id, item_id, image_id) = ($1, $2, $3, $4)"#,
        image.workspace.0,
        id.0,
        image.item.0,
        image.image.0
    );
    Ok(row.fetch_optional(db).await?.map(|row| Replaced {
        replacement: scribe_rules::Replacement {
            id,
            find: row.find,
            replace_with: row.replace_with,
        },
        revision: row.revision,
        substitutions: row.substitutions.0,
        state: row.state,
        corrected: row.corrected,
        worked_on: row.worked_on,
    }))
}

pub struct PageCount {
    pub image: ImageId,
    pub replaced: i32,
    pub was_approved: bool,
    pub restored: Option<i32>,
}

/// For each of its pages that is not in the trash.
pub async fn counts(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: ReplacementId,
) -> Result<Vec<PageCount>> {
    let counts = sqlx::query_as!(
        PageCount,
        r#"SELECT image_id AS "image: ImageId", jsonb_array_length(substitutions) AS "replaced!",
                  r.state = 'approved' AS "was_approved!", restored
           FROM replaced_pages r JOIN pages USING (workspace_id, item_id, image_id)
           WHERE workspace_id = $1 AND replacement_id = $2 ORDER BY image_id"#,
        workspace.0,
        id.0
    );
    Ok(counts.fetch_all(db).await?)
}

pub struct Summary {
    pub id: ReplacementId,
    pub find: String,
    pub replace_with: String,
    pub author_name: String,
    pub created_at: Timestamp,
    pub replaced: i64,
    pub pages: i64,
    pub undone: bool,
}

/// The latest that changed one of these items, or any.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: Option<&[ItemId]>,
) -> Result<Vec<Summary>> {
    let summaries = sqlx::query_as!(
        Summary,
        r#"SELECT replacement_id AS "id: ReplacementId", min(find) AS "find!", min(replace_with) AS "replace_with!",
                  coalesce(min(author_name), '') AS "author_name!", min(h.created_at) AS "created_at!",
                  sum(jsonb_array_length(substitutions)) AS "replaced!", count(*) AS "pages!",
                  bool_and(restored IS NOT NULL) AND sum(restored) > 0 AS "undone!"
           FROM replaced_pages JOIN page_revisions h USING (workspace_id, item_id, image_id, revision)
           JOIN pages USING (workspace_id, item_id, image_id)
           WHERE workspace_id = $1 GROUP BY replacement_id
           HAVING $2::uuid[] IS NULL OR bool_or(item_id IN (SELECT unnest($2)))
           ORDER BY min(h.created_at) DESC LIMIT $3"#,
        workspace.0,
        items as _,
        LISTED
    );
    Ok(summaries.fetch_all(db).await?)
}
