//! Contexts and their selection rules, and what calls to their models leave behind.

pub mod audits;
pub mod checkpoints;
pub mod rules;

use scribe_domain::{ContextId, ContextSnapshot, ModelChoice, UserId, WorkspaceId, name_key};
use sqlx::{PgExecutor, types::Json};

use crate::{Error, PlainTransaction, Result, Store, Timestamp, hands::defaults, models_lock};

/// In one workspace.
pub const MAX_CONTEXTS: i64 = 1000;

pub struct Context {
    pub id: ContextId,
    /// `None` for a system context.
    pub user_id: Option<UserId>,
    pub name: String,
    pub description: String,
    pub is_default: bool,
    pub models: Json<ModelChoice>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl From<Context> for ContextSnapshot {
    fn from(context: Context) -> Self {
        Self {
            id: context.id,
            name: context.name,
            models: context.models.0,
        }
    }
}

/// What a workspace chooses about a context.
pub struct Draft {
    pub name: String,
    pub description: String,
    pub is_default: bool,
    pub models: ModelChoice,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Missing,
    ReadOnly,
    /// It goes with its hand.
    OfHand,
    Duplicate,
    Full,
}

/// Which contexts to list.
#[derive(Clone, Copy)]
pub struct Select {
    pub system_only: bool,
    pub after: Option<ContextId>,
    pub limit: i64,
}

/// The system's contexts and the workspace's own, oldest first.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    select: Select,
) -> Result<Vec<Context>> {
    let contexts = sqlx::query_as!(
        Context,
        r#"SELECT id, user_id AS "user_id: UserId", name, description, is_default, models AS "models: _", created_at,
                  updated_at
           FROM contexts WHERE (workspace_id IS NULL OR workspace_id = $1 AND NOT $2) AND id > $3
           ORDER BY id LIMIT $4"#,
        workspace.0,
        select.system_only,
        select.after.map_or(0, |context| context.0),
        select.limit
    );
    Ok(contexts.fetch_all(db).await?)
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: ContextId,
) -> Result<Option<Context>> {
    let next = Select {
        system_only: false,
        after: Some(ContextId(id.0 - 1)),
        limit: 1,
    };
    Ok(list(db, workspace, next)
        .await?
        .pop()
        .filter(|context| context.id == id))
}

pub struct Chosen {
    pub context: Context,
    pub by_rule: bool,
}

/// The context of the first rule that matches, else that of the item's hand, else the workspace's default, else the
/// system context `fallback`.
pub async fn choose(
    store: &Store,
    workspace: WorkspaceId,
    about: &rules::About,
    fallback: &str,
) -> Result<Chosen> {
    let ruled = rules::first_match(store.pool(), workspace, about).await?;
    let hand = defaults::nearest(store.pool(), workspace, about.item, &about.collection).await?;
    let context = sqlx::query_as!(
        Context,
        r#"SELECT id, user_id AS "user_id: UserId", name, description, is_default, models AS "models: _", created_at,
                  updated_at
           FROM contexts, coalesce($2, (SELECT context_id FROM hands WHERE workspace_id = $1 AND id = $4)) AS wanted
           WHERE workspace_id = $1 AND (id = wanted OR is_default) OR workspace_id IS NULL AND (id = wanted OR name = $3)
           ORDER BY id IS DISTINCT FROM wanted, workspace_id IS NULL LIMIT 1"#,
        workspace.0,
        ruled.map(|context| context.0),
        fallback,
        hand.map(|hand| hand.0)
    );
    let context = context
        .fetch_optional(store.pool())
        .await?
        .ok_or(Error::Corrupt("default context"))?;
    Ok(Chosen {
        by_rule: ruled == Some(context.id),
        context,
    })
}

/// The context that was asked for, or `None` if there is no such one. Without a request, what [`choose`] picks.
pub async fn resolve(
    store: &Store,
    workspace: WorkspaceId,
    asked: Option<ContextId>,
    about: &rules::About,
    fallback: &str,
) -> Result<Option<ContextSnapshot>> {
    Ok(match asked {
        Some(id) => get(store.pool(), workspace, id).await?.map(Into::into),
        None => Some(
            choose(store, workspace, about, fallback)
                .await?
                .context
                .into(),
        ),
    })
}

pub async fn create(
    store: &Store,
    workspace: WorkspaceId,
    user: UserId,
    draft: &Draft,
) -> Result<Result<Context, Refusal>> {
    let mut tx = lock(store, workspace).await?;
    if let Err(refusal) = make_room(&mut tx, workspace, None, draft).await? {
        return Ok(Err(refusal));
    }
    let id = sqlx::query_scalar!(
        "INSERT INTO contexts (workspace_id, user_id, name, description, is_default, models)
         VALUES ($1, $2, $3, $4, $5, $6) RETURNING id",
        workspace.0,
        user.0,
        draft.name,
        draft.description,
        draft.is_default,
        Json(&draft.models) as _
    );
    let id = ContextId(id.fetch_one(&mut *tx).await?);
    commit(tx, workspace, id).await
}

pub async fn update(
    store: &Store,
    workspace: WorkspaceId,
    id: ContextId,
    draft: &Draft,
) -> Result<Result<Context, Refusal>> {
    let mut tx = lock(store, workspace).await?;
    if let Err(refusal) = owned(&mut tx, workspace, id)
        .await?
        .and(make_room(&mut tx, workspace, Some(id), draft).await?)
    {
        return Ok(Err(refusal));
    }
    sqlx::query!(
        "UPDATE contexts SET name = $3, description = $4, is_default = $5, models = $6, updated_at = now()
         WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        id.0,
        draft.name,
        draft.description,
        draft.is_default,
        Json(&draft.models) as _
    )
    .execute(&mut *tx)
    .await?;
    commit(tx, workspace, id).await
}

/// Its rules go with it. Jobs keep their snapshots.
pub async fn delete(
    store: &Store,
    workspace: WorkspaceId,
    id: ContextId,
) -> Result<Result<(), Refusal>> {
    let mut tx = lock(store, workspace).await?;
    if let Err(refusal) = owned(&mut tx, workspace, id).await? {
        return Ok(Err(refusal));
    }
    sqlx::query!(
        "WITH rules AS (DELETE FROM selection_rules WHERE workspace_id = $1 AND context_id = $2),
              tokens AS (DELETE FROM context_tokens WHERE workspace_id = $1 AND context_id = $2)
         DELETE FROM contexts WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        id.0
    )
    .execute(&mut *tx)
    .await?;
    Ok(Ok(tx.commit().await?))
}

/// How the pages whose current baseline came from a context have fared.
pub struct Corrections {
    pub runs: i64,
    pub corrected_runs: i64,
    /// Over the corrected runs.
    pub mean_distance: f64,
}

pub async fn corrections(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: ContextId,
) -> Result<Corrections> {
    let corrections = sqlx::query_as!(
        Corrections,
        r#"SELECT count(*) AS "runs!", count(c.correction_distance) AS "corrected_runs!",
                  coalesce(avg(c.correction_distance), 0)::float8 AS "mean_distance!"
           FROM ocr_runs r JOIN current_ocr_runs c USING (workspace_id, item_id, image_id)
           WHERE workspace_id = $1 AND r.context_id = $2 AND r.id = c.run_id"#,
        workspace.0,
        id.0
    );
    Ok(corrections.fetch_one(db).await?)
}

async fn lock(store: &Store, workspace: WorkspaceId) -> Result<PlainTransaction> {
    let mut tx = store.begin().await?;
    models_lock::take(&mut *tx, workspace).await?;
    Ok(tx)
}

async fn owned(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    id: ContextId,
) -> Result<Result<(), Refusal>> {
    let found = get(&mut **tx, workspace, id).await?.ok_or(Refusal::Missing);
    let of_hand = sqlx::query!(
        "SELECT FROM hands WHERE workspace_id = $1 AND context_id = $2",
        workspace.0,
        id.0
    );
    if of_hand.fetch_optional(&mut **tx).await?.is_some() {
        return Ok(Err(Refusal::OfHand));
    }
    Ok(found.and_then(|context| context.user_id.map(drop).ok_or(Refusal::ReadOnly)))
}

/// Checks the draft against the other contexts, the system's too, and takes the default from them if it wants it.
async fn make_room(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    id: Option<ContextId>,
    draft: &Draft,
) -> Result<Result<(), Refusal>> {
    let present = sqlx::query!(
        r#"WITH demoted AS (UPDATE contexts SET is_default = false WHERE workspace_id = $1 AND is_default AND $2)
           SELECT id AS "id: ContextId", name, workspace_id IS NOT NULL AS "is_own!"
           FROM contexts WHERE workspace_id = $1 OR workspace_id IS NULL"#,
        workspace.0,
        draft.is_default
    );
    let present = present.fetch_all(&mut **tx).await?;
    let others = || present.iter().filter(|context| Some(context.id) != id);
    // Namesakes that are already stored can still be edited.
    let keeps_name = present
        .iter()
        .any(|context| Some(context.id) == id && context.name == draft.name);
    let name = name_key(&draft.name);
    Ok(
        if !keeps_name && others().any(|other| name_key(&other.name) == name) {
            Err(Refusal::Duplicate)
        } else if others().filter(|other| other.is_own).count() as i64 >= MAX_CONTEXTS {
            Err(Refusal::Full)
        } else {
            Ok(())
        },
    )
}

async fn commit(
    mut tx: PlainTransaction,
    workspace: WorkspaceId,
    id: ContextId,
) -> Result<Result<Context, Refusal>> {
    let context = get(&mut *tx, workspace, id).await?;
    tx.commit().await?;
    Ok(context.ok_or(Refusal::Missing))
}
