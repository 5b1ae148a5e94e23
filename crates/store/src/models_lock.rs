//! Orders the changes to one workspace's contexts, rules and hands, which keeps its counts, names and default exact.

use scribe_domain::WorkspaceId;
use sqlx::PgExecutor;

use crate::Result;

pub(crate) async fn take(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<()> {
    sqlx::query!(
        "SELECT FROM pg_advisory_xact_lock(hashtextextended('contexts', $1))",
        workspace.0
    )
    .execute(db)
    .await?;
    Ok(())
}
