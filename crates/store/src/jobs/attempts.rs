//! One attempt at a job, from its claim to its end. Every write carries the attempt's lease token.

use std::time::Duration;

use scribe_domain::{
    Advice, AttemptOutcome, Event, EventType, Failure, ImageKey, JobStatus, LeaseToken,
};
use scribe_rules::{Claim, Ending, Segments};
use serde_json::json;
use sqlx::{PgExecutor, PgPool};

use super::{ONE_JOB, stopped_event};
use crate::{Result, Transaction, leases::Leased};

macro_rules! claim_from_row {
    ($row:ident) => {
        Claim {
            job: $row.id,
            image: ImageKey {
                workspace: $row.workspace_id,
                item: $row.item_id,
                image: $row.image_id,
            },
            context: $row.context.0,
            task: super::task($row.segments, $row.replaces),
            mandate: super::mandate(&$row.mandate),
            needs: $row.needs,
            input_revision: $row.input_revision,
            attempt: $row.attempt_count,
            max_attempts: $row.max_attempts,
            token: $row.token,
        }
    };
}

/// Leases the oldest due job of the workspace that has waited longest for a turn. A job that needs a failing service
/// goes only as that service's probe, and holds the others back for the length of a lease.
pub async fn claim(db: impl PgExecutor<'_>, owner: &str, lease: Duration) -> Result<Option<Claim>> {
    let row = sqlx::query!(
        r#"WITH next AS (
               SELECT due.id FROM ledgers l CROSS JOIN LATERAL (
                   SELECT id FROM jobs j
                   WHERE j.workspace_id = l.workspace_id AND status = 'pending' AND run_at <= now()
                     AND NOT needs && ARRAY (
                         SELECT service FROM outages WHERE workspace_id = l.workspace_id AND probe_at > now())
                   ORDER BY run_at, id LIMIT 1 FOR UPDATE SKIP LOCKED) due
               WHERE l.active_jobs > 0
               ORDER BY (SELECT max(started_at) FROM job_attempts WHERE workspace_id = l.workspace_id) NULLS FIRST
               LIMIT 1
           ), claimed AS (
               UPDATE jobs SET status = 'running', attempt_count = attempt_count + 1, lease_token = $2,
                   lease_expires_at = now() + make_interval(secs => $3), updated_at = now()
               WHERE id = (SELECT id FROM next) RETURNING *
           ), attempt AS (
               INSERT INTO job_attempts (workspace_id, job_id, number, lease_owner)
               SELECT workspace_id, id, attempt_count, $1 FROM claimed
           ), probe AS (
               UPDATE outages o SET probe_at = claimed.lease_expires_at FROM claimed
               WHERE o.workspace_id = claimed.workspace_id AND o.service = ANY (claimed.needs)
           )
           SELECT id AS "id!", workspace_id AS "workspace_id!", item_id AS "item_id!", image_id AS "image_id!",
                  context AS "context!", segments AS "segments!", replaces AS "replaces!", needs AS "needs!",
                  mandate AS "mandate!",
                  input_revision AS "input_revision!", attempt_count AS "attempt_count!",
                  max_attempts AS "max_attempts!", lease_token AS "token!"
           FROM claimed"#,
        owner,
        LeaseToken::generate().0,
        lease.as_secs_f64()
    );
    Ok(row
        .fetch_optional(db)
        .await?
        .map(|row| claim_from_row!(row)))
}

/// Takes over attempts whose holder stopped renewing, under new tokens, for the caller to end them.
pub async fn seize_expired(db: impl PgExecutor<'_>, lease: Duration) -> Result<Vec<Claim>> {
    let rows = sqlx::query!(
        r#"UPDATE jobs SET lease_token = gen_random_uuid(), lease_expires_at = now() + make_interval(secs => $1)
           WHERE id IN (SELECT id FROM jobs WHERE status = 'running' AND lease_expires_at < now()
                        LIMIT 100 FOR UPDATE SKIP LOCKED)
           RETURNING id, workspace_id, item_id, image_id, context, segments, replaces, mandate, needs, input_revision,
                     attempt_count, max_attempts, lease_token AS "token!""#,
        lease.as_secs_f64()
    );
    Ok(rows.map(|row| claim_from_row!(row)).fetch_all(db).await?)
}

impl Leased for Claim {
    async fn renew(&self, db: &PgPool, duration: Duration) -> Result<bool> {
        let renewed = sqlx::query!(
            "UPDATE jobs SET lease_expires_at = now() + make_interval(secs => $4)
         WHERE workspace_id = $1 AND id = $2 AND lease_token = $3",
            self.image.workspace.0,
            self.job.0,
            self.token.0,
            duration.as_secs_f64()
        );
        Ok(renewed.execute(db).await?.rows_affected() == 1)
    }
}

/// Records how far the attempt is, with the line being read and the last one read, in their stored form. It is the
/// fence for whatever else the change writes: on `false` the caller must roll back.
pub async fn report(
    tx: &mut Transaction,
    claim: &Claim,
    segments: Segments,
    current: Option<&str>,
    last: Option<&str>,
) -> Result<bool> {
    let reported = sqlx::query!(
        "UPDATE jobs SET total_segments = $4, completed_segments = $5, failed_segments = $6, current_annotation = $7,
             last_annotation = coalesce($8, last_annotation), updated_at = now()
         WHERE workspace_id = $1 AND id = $2 AND lease_token = $3",
        claim.image.workspace.0,
        claim.job.0,
        claim.token.0,
        segments.total,
        segments.completed,
        segments.failed,
        current,
        last
    );
    Ok(reported.execute(&mut **tx).await?.rows_affected() == 1)
}

/// The fence of an attempt's last transaction. On `false` the caller must roll back.
pub async fn end(tx: &mut Transaction, claim: &Claim, ending: Ending) -> Result<bool> {
    use AttemptOutcome as Outcome;
    let (status, outcome, failure) = match ending {
        Ending::Completed { .. } => (JobStatus::Completed, Some(Outcome::Completed), None),
        Ending::Superseded => (JobStatus::Superseded, Some(Outcome::Superseded), None),
        Ending::HandedBack { failure } => (JobStatus::Pending, None, failure),
        Ending::Failed { failure, retry } => {
            let (status, outcome) = match retry {
                Some(_) => (JobStatus::Pending, Outcome::RetryableFailed),
                None => (JobStatus::Failed, Outcome::Failed),
            };
            let outcome = if failure == Failure::LeaseExpired {
                Outcome::LeaseExpired
            } else {
                outcome
            };
            (status, Some(outcome), Some(failure))
        }
    };
    let (revision, segments, advice, retry) = match ending {
        Ending::Completed {
            revision,
            segments,
            advice,
        } => (Some(revision), Some(segments), advice, None),
        Ending::Failed { retry, .. } => (None, None, None, retry),
        _ => (None, None, None, None),
    };
    let held = sqlx::query_scalar!(
        r#"WITH job AS (
               UPDATE jobs SET status = $4, failure = $6, advice = $8, lease_token = NULL, current_annotation = NULL,
                   attempt_count = attempt_count - ($5::text IS NULL)::integer,
                   run_at = now() + make_interval(secs => $9), total_segments = coalesce($10, total_segments),
                   completed_segments = coalesce($11, completed_segments),
                   failed_segments = coalesce($12, failed_segments), updated_at = now()
               WHERE workspace_id = $1 AND id = $2 AND lease_token = $3 RETURNING id
           ), spent AS (
               UPDATE job_attempts SET outcome = $5, failure = $6, result_revision = $7, finished_at = now()
               WHERE job_id = (SELECT id FROM job) AND outcome = 'running' AND $5 IS NOT NULL
           ), unspent AS (
               DELETE FROM job_attempts WHERE job_id = (SELECT id FROM job) AND outcome = 'running' AND $5 IS NULL
           )
           SELECT EXISTS (SELECT FROM job) AS "held!""#,
        claim.image.workspace.0,
        claim.job.0,
        claim.token.0,
        status.as_str(),
        outcome.map(Outcome::as_str),
        failure.map(Failure::as_str),
        revision.map(|revision| revision.0),
        advice.map(Advice::as_str),
        retry.unwrap_or_default().as_secs_f64(),
        segments.map(|segments| segments.total),
        segments.map(|segments| segments.completed),
        segments.map(|segments| segments.failed)
    )
    .fetch_one(&mut **tx)
    .await?;

    if held && let Some(event) = last_event(claim, ending) {
        tx.charge(-ONE_JOB);
        tx.emit(event);
    }
    Ok(held)
}

/// `None` while the job goes on.
fn last_event(claim: &Claim, ending: Ending) -> Option<Event> {
    let Claim {
        job,
        attempt,
        image,
        input_revision,
        ..
    } = *claim;
    match ending {
        Ending::Completed {
            revision, segments, ..
        } => {
            let data = json!({
                "jobId": job,
                "attemptNumber": attempt,
                "totalSegments": segments.total,
                "completedSegments": segments.completed,
                "failedSegments": segments.failed,
            });
            Some(Event::image(
                EventType::TranscriptionCompleted,
                image,
                revision,
                data,
            ))
        }
        Ending::Failed {
            failure,
            retry: None,
        } => {
            let data =
                json!({ "jobId": job, "attemptNumber": attempt, "error": failure.message() });
            Some(Event::image(
                EventType::TranscriptionFailed,
                image,
                input_revision,
                data,
            ))
        }
        Ending::Superseded => Some(stopped_event(
            image,
            input_revision,
            job,
            attempt,
            JobStatus::Superseded,
        )),
        Ending::Failed { .. } | Ending::HandedBack { .. } => None,
    }
}
