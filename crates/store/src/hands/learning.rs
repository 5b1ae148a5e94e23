//! A hand while it is learnt. But for the progress, every write is made under [`super::lock`].

use std::time::Duration;

use scribe_domain::{
    HandId, HandStatus, ImageId, IntentKind, WorkspaceId,
    hand::{Exam, ExampleLine},
};
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Transaction, intents};

/// Promises to learn it. A workspace's hands are learnt one after the other.
pub async fn promise(
    tx: &mut Transaction,
    id: HandId,
    start: Option<HandId>,
    minutes: f64,
) -> Result<()> {
    sqlx::query!(
        "UPDATE hands SET start_id = $3, minutes = $4 WHERE (workspace_id, id) = ($1, $2)",
        tx.workspace().0,
        id.0,
        start.map(|start| start.0),
        minutes
    )
    .execute(&mut **tx)
    .await?;
    let work = (tx.workspace().to_string(), id.to_string());
    intents::enqueue(tx, IntentKind::LearnHand, &[work], Duration::ZERO).await
}

pub async fn report(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    id: HandId,
    progress: f32,
) -> Result<()> {
    sqlx::query!(
        "UPDATE hands SET progress = greatest(progress, $3) WHERE (workspace_id, id, status) = ($1, $2, 'learning')",
        workspace.0,
        id.0,
        progress
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Ends it without a model. Whoever is learning it loses their lease.
pub async fn give_up(
    tx: &mut Transaction,
    id: HandId,
    status: HandStatus,
    error: &str,
) -> Result<()> {
    super::set_file(tx, id, None).await?;
    sqlx::query!(
        "UPDATE hands SET status = $3, error = $4 WHERE (workspace_id, id) = ($1, $2)",
        tx.workspace().0,
        id.0,
        status.as_str(),
        error
    )
    .execute(&mut **tx)
    .await?;
    intents::withdraw(tx, IntentKind::LearnHand, &id.to_string()).await
}

#[derive(Default)]
pub struct Outcome {
    pub pages: i32,
    pub lines: i32,
    pub exam: Exam,
    pub examples: Vec<(ImageId, ExampleLine)>,
    pub left_out: Vec<(ImageId, String)>,
}

pub async fn record(tx: &mut Transaction, id: HandId, outcome: &Outcome) -> Result<()> {
    sqlx::query!(
        "WITH notes AS (
             UPDATE hand_pages SET
                 example = (SELECT it -> 1 FROM jsonb_array_elements($6) it WHERE (it ->> 0)::bigint = image_id LIMIT 1),
                 left_out = (SELECT it ->> 1 FROM jsonb_array_elements($7) it WHERE (it ->> 0)::bigint = image_id LIMIT 1)
             WHERE (workspace_id, hand_id) = ($1, $2)
         )
         UPDATE hands SET pages = $3, lines = $4, exam = $5 WHERE (workspace_id, id) = ($1, $2)",
        tx.workspace().0,
        id.0,
        outcome.pages,
        outcome.lines,
        (outcome.exam.lines > 0).then_some(Json(&outcome.exam)) as _,
        Json(&outcome.examples) as _,
        Json(&outcome.left_out) as _
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
