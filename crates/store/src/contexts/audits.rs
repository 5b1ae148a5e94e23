//! One row of metadata for each request to a provider, and the tokens that each context has cost.

use scribe_domain::{ContextId, Failure, ImageId, ImageKey, ItemId, RunId, WorkspaceId};
use serde::{Deserialize, Serialize};
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Timestamp};

#[derive(Serialize, Deserialize)]
pub struct ProviderCall {
    pub provider: String,
    pub model: String,
    pub operation: String,
    pub http_status: Option<u16>,
    pub failure: Option<Failure>,
    pub duration_ms: u64,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub thought_tokens: u32,
}

pub struct Audit {
    pub id: i64,
    pub image_id: ImageId,
    pub position: i32,
    pub label: String,
    pub run_id: Option<RunId>,
    pub context_id: ContextId,
    pub call: Json<ProviderCall>,
    pub created_at: Timestamp,
}

#[derive(Default)]
pub struct TokenTotals {
    pub input: i64,
    pub output: i64,
    pub thought: i64,
}

/// A statement of its own, since a call was paid for whether or not its work commits. The lock keeps a delete that runs
/// at the same time from leaving audits behind.
pub async fn record(
    db: impl PgExecutor<'_>,
    image: ImageKey,
    context: ContextId,
    run: Option<RunId>,
    calls: &[ProviderCall],
) -> Result<()> {
    sqlx::query!(
        "WITH calls AS (SELECT * FROM jsonb_populate_recordset(NULL::provider_audits, $6)), audited AS (
             INSERT INTO provider_audits (workspace_id, item_id, image_id, context_id, run_id, provider, model,
                 operation, http_status, failure, duration_ms, input_tokens, output_tokens, thought_tokens)
             SELECT $1, $2, $3, $4, $5, provider, model, operation, http_status, failure, duration_ms, input_tokens,
                    output_tokens, thought_tokens
             FROM calls
             WHERE EXISTS (SELECT FROM pages WHERE (workspace_id, item_id, image_id) = ($1, $2, $3) FOR KEY SHARE)
         )
         INSERT INTO context_tokens AS t (workspace_id, context_id, input, output, thought)
         SELECT $1, $4, sum(input_tokens), sum(output_tokens), sum(thought_tokens) FROM calls
         HAVING sum(input_tokens + output_tokens + thought_tokens) > 0
         ON CONFLICT (workspace_id, context_id) DO UPDATE SET input = t.input + excluded.input,
             output = t.output + excluded.output, thought = t.thought + excluded.thought",
        image.workspace.0,
        image.item.0,
        image.image.0,
        context.0,
        run.map(|run| run.0),
        Json(calls) as _
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Newest first.
pub async fn of_item(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: ItemId,
    limit: i64,
) -> Result<Vec<Audit>> {
    let audits = sqlx::query_as!(
        Audit,
        r#"SELECT a.id, a.image_id, m.position, coalesce(m.given_label, nullif(m.label, ''), m.position::text) AS "label!", a.run_id AS "run_id: RunId", a.context_id,
                  to_jsonb(a) AS "call!: _", a.created_at
           FROM provider_audits a
           JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (a.workspace_id, a.item_id, a.image_id)
           WHERE a.workspace_id = $1 AND a.item_id = $2 ORDER BY a.id DESC LIMIT $3"#,
        workspace.0,
        item.0,
        limit
    );
    Ok(audits.fetch_all(db).await?)
}

pub async fn tokens(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    context: ContextId,
) -> Result<TokenTotals> {
    let totals = sqlx::query_as!(
        TokenTotals,
        "SELECT input, output, thought FROM context_tokens WHERE workspace_id = $1 AND context_id = $2",
        workspace.0,
        context.0
    );
    Ok(totals.fetch_optional(db).await?.unwrap_or_default())
}
