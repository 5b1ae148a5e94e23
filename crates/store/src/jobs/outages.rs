//! Services that are failing, so that the jobs which need them wait instead of spending their attempts.

use std::time::Duration;

use scribe_domain::{ContextSnapshot, Failure, WorkspaceId};
use scribe_rules::Source;
use sqlx::PgExecutor;
use url::Url;

use crate::{Result, Transaction};

pub const BLOB_STORE: &str = "the blob store";
/// Follows the name of a service that jobs wait for, when waiting alone will not help.
pub(super) const UNPAID: &str = ", whose account is out of credit or over its spending limit";

/// The services that a job depends on, as a waiting job shows them.
pub(super) fn needs(context: &ContextSnapshot, source: &Source) -> Vec<String> {
    [segmenter(context), provider(context)]
        .into_iter()
        .chain(holder(source))
        .collect()
}

pub fn segmenter(context: &ContextSnapshot) -> String {
    format!("segmenter {}", context.models.segmentation_model)
}

pub fn provider(context: &ContextSnapshot) -> String {
    format!("provider {}", context.models.transcription_provider)
}

/// The service that an image comes from.
pub fn holder(source: &Source) -> Option<String> {
    match source {
        Source::Upload(_) => Some(BLOB_STORE.to_owned()),
        Source::Remote(url) => Some(format!("host {}", Url::parse(url).ok()?.authority())),
    }
}

pub struct Outage {
    /// Since the service last answered, this one included.
    pub failures: i32,
    pub seconds: f64,
}

pub async fn record(tx: &mut Transaction, service: &str, failure: Failure) -> Result<Outage> {
    let outage = sqlx::query_as!(
        Outage,
        r#"INSERT INTO outages AS o (workspace_id, service, failure) VALUES ($1, $2, $3)
           ON CONFLICT (workspace_id, service) DO UPDATE SET failure = $3, failures = o.failures + 1
           RETURNING failures, extract(epoch FROM now() - started_at)::float8 AS "seconds!""#,
        tx.workspace().0,
        service,
        failure.as_str()
    );
    Ok(outage.fetch_one(&mut **tx).await?)
}

/// Lets one job try the service after `pause`.
pub async fn pause(tx: &mut Transaction, service: &str, pause: Duration) -> Result<()> {
    sqlx::query!(
        "UPDATE outages SET probe_at = now() + make_interval(secs => $3) WHERE workspace_id = $1 AND service = $2",
        tx.workspace().0,
        service,
        pause.as_secs_f64()
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Ends the outages of services that have answered.
pub async fn clear(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    services: &[String],
) -> Result<()> {
    sqlx::query!(
        "DELETE FROM outages WHERE workspace_id = $1 AND service = ANY ($2)",
        workspace.0,
        services
    )
    .execute(db)
    .await?;
    Ok(())
}
