//! Models that a workspace has learnt or uploaded. A hand's file is an upload, so it counts in the quota and is backed up.

pub mod defaults;
pub mod learning;
pub mod lessons;

use scribe_domain::{
    ContextId, HandId, HandStatus, IntentKind, ModelChoice, Selection, UploadName, UserId,
    WorkspaceId, hand::Exam,
};
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Timestamp, Transaction, intents, models_lock, selections, uploads};

/// In one workspace.
pub const MAX_HANDS: i64 = 500;

pub struct Hand {
    pub id: HandId,
    pub user_id: UserId,
    pub name: String,
    selection: Option<String>,
    pub status: HandStatus,
    /// The model once it is ready, and before that the last checkpoint.
    pub upload_name: Option<UploadName>,
    pub bytes: i64,
    pub context_id: Option<ContextId>,
    pub start_id: Option<HandId>,
    pub minutes: f64,
    pub progress: f32,
    /// Why it failed, or why its learning waits.
    pub error: String,
    pub pages: i32,
    pub lines: i32,
    pub exam: Option<Json<Exam>>,
    pub holds_withheld: bool,
    pub created_at: Timestamp,
}

impl Hand {
    /// `None` for an upload.
    pub fn selection(&self) -> Option<Selection> {
        selections::from_key(self.selection.as_ref()?)
    }

    pub fn model(&self) -> Option<&UploadName> {
        self.upload_name
            .as_ref()
            .filter(|_| self.status == HandStatus::Ready)
    }
}

/// Newest first: all, or those that were learnt from exactly this selection.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: Option<&Selection>,
) -> Result<Vec<Hand>> {
    find(db, workspace, None, selection).await
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: HandId,
) -> Result<Option<Hand>> {
    Ok(find(db, workspace, Some(id), None).await?.pop())
}

async fn find(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: Option<HandId>,
    selection: Option<&Selection>,
) -> Result<Vec<Hand>> {
    let hands = sqlx::query_as!(
        Hand,
        r#"SELECT h.id AS "id: HandId", h.user_id AS "user_id: UserId", h.name, selection, status AS "status: HandStatus",
                  upload_name AS "upload_name: UploadName", coalesce(u.bytes, 0) AS "bytes!",
                  context_id AS "context_id: ContextId", start_id AS "start_id: HandId", minutes, progress,
                  coalesce(CASE WHEN i.lease_token IS NULL THEN i.last_error END, error) AS "error!", pages, lines,
                  exam AS "exam: _", h.created_at,
                  outlives_page OR EXISTS (
                          SELECT FROM hand_pages l JOIN pages p USING (image_id) JOIN items m ON m.id = p.item_id
                          WHERE l.hand_id = h.id AND l.left_out IS NULL
                            AND (p.withheld IS NOT NULL OR m.withheld IS NOT NULL OR p.workspace_id < 0))
                      AS "holds_withheld!"
           FROM hands h LEFT JOIN uploads u ON u.name = h.upload_name
           LEFT JOIN intents i ON (i.kind, i.workspace_id, i.subject) = ('learn_hand', $1, h.id::text)
           WHERE h.workspace_id = $1 AND ($2::bigint IS NULL OR h.id = $2) AND ($3::text IS NULL OR selection = $3)
           ORDER BY h.id DESC"#,
        workspace.0,
        id.map(|id| id.0),
        selection.map(selections::key)
    );
    Ok(hands.fetch_all(db).await?)
}

/// A hand without a file yet. `None` if the workspace has as many as it may. It takes the lock on the contexts.
pub async fn create(
    tx: &mut Transaction,
    user: UserId,
    name: &str,
    selection: Option<&Selection>,
) -> Result<Option<HandId>> {
    let workspace = tx.workspace();
    models_lock::take(&mut **tx, workspace).await?;
    let id = sqlx::query_scalar!(
        "INSERT INTO hands (workspace_id, user_id, name, selection, status)
         SELECT $1, $2, $3, $4, 'learning' WHERE (SELECT count(*) FROM hands WHERE workspace_id = $1) < $5 RETURNING id",
        workspace.0,
        user.0,
        name,
        selection.map(selections::key),
        MAX_HANDS
    );
    Ok(id.fetch_optional(&mut **tx).await?.map(HandId))
}

/// The fence of every write to a hand. Answers it as it is now. It takes the lock on the contexts.
pub async fn lock(tx: &mut Transaction, id: HandId) -> Result<Option<Hand>> {
    let workspace = tx.workspace();
    models_lock::take(&mut **tx, workspace).await?;
    get(&mut **tx, workspace, id).await
}

/// The same for all the hands of a selection.
pub async fn lock_all(tx: &mut Transaction, selection: &Selection) -> Result<Vec<Hand>> {
    let workspace = tx.workspace();
    models_lock::take(&mut **tx, workspace).await?;
    list(&mut **tx, workspace, Some(selection)).await
}

/// Gives a locked hand a staged file, or none, in place of the one that it had. On `false` the caller must roll back.
pub async fn set_file(tx: &mut Transaction, id: HandId, file: Option<&UploadName>) -> Result<bool> {
    if let Some(file) = file
        && uploads::attach(tx, file).await?.is_none()
    {
        return Ok(false);
    }
    let old = sqlx::query_scalar!(
        r#"UPDATE hands h SET upload_name = $3 FROM hands old WHERE (h.workspace_id, h.id) = ($1, $2) AND old.id = $2
           RETURNING old.upload_name AS "name: UploadName""#,
        tx.workspace().0,
        id.0,
        file.map(UploadName::as_str)
    );
    let old = old.fetch_one(&mut **tx).await?;
    uploads::discard(tx, old.as_slice()).await?;
    Ok(true)
}

/// Makes the context of a locked hand that has its model. One that finds its name taken adds the hand's number.
pub async fn make_ready(
    tx: &mut Transaction,
    id: HandId,
    models: &ModelChoice,
) -> Result<ContextId> {
    let context = sqlx::query_scalar!(
        r#"WITH context AS (
               INSERT INTO contexts (workspace_id, user_id, name, description, is_default, models)
               SELECT $1, user_id, CASE WHEN EXISTS (
                          SELECT FROM contexts WHERE coalesce(workspace_id, $1) = $1 AND lower(name) = lower(h.name))
                      THEN name || ' (hand ' || id || ')' ELSE name END, 'A learnt hand', false, $3
               FROM hands h WHERE (workspace_id, id) = ($1, $2) RETURNING id
           )
           UPDATE hands SET status = 'ready', progress = 1, context_id = (TABLE context) WHERE (workspace_id, id) = ($1, $2)
           RETURNING context_id AS "context!: ContextId""#,
        tx.workspace().0,
        id.0,
        Json(models) as _
    );
    Ok(context.fetch_one(&mut **tx).await?)
}

/// Deletes a locked hand, with the contexts that name it and their rules.
pub async fn delete(tx: &mut Transaction, id: HandId) -> Result<()> {
    set_file(tx, id, None).await?;
    sqlx::query!(
        "WITH context AS (DELETE FROM contexts WHERE workspace_id = $1 AND (models ->> 'hand')::bigint = $2 RETURNING id),
              rules AS (DELETE FROM selection_rules WHERE workspace_id = $1 AND context_id IN (TABLE context)),
              tokens AS (DELETE FROM context_tokens WHERE workspace_id = $1 AND context_id IN (TABLE context)),
              pages AS (DELETE FROM hand_pages WHERE workspace_id = $1 AND hand_id = $2),
              defaults AS (UPDATE hand_defaults SET hand_id = NULL WHERE workspace_id = $1 AND hand_id = $2),
              started AS (UPDATE hands SET start_id = NULL WHERE workspace_id = $1 AND start_id = $2)
         DELETE FROM hands WHERE workspace_id = $1 AND id = $2",
        tx.workspace().0,
        id.0
    )
    .execute(&mut **tx)
    .await?;
    intents::withdraw(tx, IntentKind::LearnHand, &id.to_string()).await
}
