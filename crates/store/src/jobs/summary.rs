//! The jobs of many items at once.

use scribe_domain::{Failure, ItemId, JobId, JobStatus, WorkspaceId};
use sqlx::PgExecutor;

use crate::{Result, Store};

/// The pages whose latest job has one status, and if it failed, one cause.
pub struct Group {
    pub status: JobStatus,
    pub failure: Option<Failure>,
    pub jobs: i64,
    newest: i64,
}

pub struct Summary {
    pub groups: Vec<Group>,
    pub seconds_left: Option<f64>,
    pub outages: Vec<String>,
}

pub async fn of(store: &Store, workspace: WorkspaceId, items: &[ItemId]) -> Result<Summary> {
    let mut moment = store.snapshot().await?;
    let groups = sqlx::query_as!(
        Group,
        r#"SELECT status AS "status!: JobStatus", CASE WHEN status = 'failed' THEN failure END AS "failure: Failure",
                  count(*) AS "jobs!", max(j.id) AS "newest!"
           FROM unnest($2::uuid[]) AS i (id), LATERAL (
               SELECT DISTINCT ON (image_id) id, workspace_id, status, failure FROM jobs WHERE item_id = i.id
               ORDER BY image_id DESC, id DESC) j
           WHERE workspace_id = $1 GROUP BY 1, 2 ORDER BY 3 DESC"#,
        workspace.0,
        items as _
    );
    let groups = groups.fetch_all(&mut *moment).await?;
    let Some(last) = groups
        .iter()
        .filter(|group| group.status.is_active())
        .map(|group| group.newest)
        .max()
    else {
        moment.commit().await?;
        return Ok(Summary {
            groups,
            seconds_left: None,
            outages: Vec::new(),
        });
    };
    // A workspace's jobs start in order, so all that are older than the last of these must end first.
    let pace = sqlx::query!(
        r#"SELECT (SELECT avg(extract(epoch FROM finished_at - started_at))::float8 FROM (
                       SELECT started_at, finished_at FROM job_attempts WHERE workspace_id = $1 AND outcome = 'completed'
                       ORDER BY started_at DESC LIMIT 50) recent) AS each,
                  (SELECT count(*) FROM jobs WHERE workspace_id = $1 AND status = 'running') AS "running!",
                  (SELECT count(*) FROM jobs WHERE workspace_id = $1 AND status = 'pending' AND id <= $2) AS "ahead!",
                  ARRAY (SELECT service || CASE failure WHEN 'no_credit' THEN $3 ELSE '' END
                         FROM outages WHERE workspace_id = $1 ORDER BY 1) AS "outages!""#,
        workspace.0,
        last,
        super::outages::UNPAID
    );
    let pace = pace.fetch_one(&mut *moment).await?;
    moment.commit().await?;
    let rounds = (pace.ahead + pace.running) as f64 / pace.running.max(1) as f64;
    let seconds_left = pace
        .each
        .filter(|_| pace.outages.is_empty())
        .map(|each| each * rounds);
    Ok(Summary {
        groups,
        seconds_left,
        outages: pace.outages,
    })
}

pub async fn active(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
) -> Result<Vec<JobId>> {
    let jobs = sqlx::query_scalar!(
        "SELECT id FROM jobs
         WHERE workspace_id = $1 AND status IN ('pending', 'running') AND item_id IN (SELECT unnest($2::uuid[]))",
        workspace.0,
        items as _
    );
    Ok(jobs.fetch_all(db).await?)
}
