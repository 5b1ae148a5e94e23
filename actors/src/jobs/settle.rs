//! What becomes of an attempt that did not finish.
//!
//! The first transient failure of a service spends an attempt and opens an outage. From then on one job at a time
//! probes the service, and spends nothing, until it answers or `jobs.max_outage` has passed. A page that alone makes
//! a service fail still runs out of attempts, because every other job's success closes the outage.
//!
//! An account without credit is waited for from the first and without end, since only a person can mend it.

use std::time::Duration;

use scribe_domain::Failure;
use scribe_rules::{Claim, Ending};
use scribe_store::{
    Limit,
    jobs::{attempts, outages},
};

use crate::{
    Actors,
    reading::{AttemptFailure, Blame},
};

/// Ends the attempt, waiting for the database if need be. If that fails, the lease expires instead.
pub(super) async fn settle(actors: &Actors, claim: &Claim, cause: AttemptFailure) {
    while let Err(error) = try_settle(actors, claim, &cause).await {
        if !error.is_transient() || actors.draining().is_cancelled() {
            return tracing::warn!(%error, job = %claim.job, "an attempt stays leased until it expires");
        }
        tokio::time::sleep(actors.settings.queues.poll).await;
    }
}

async fn try_settle(
    actors: &Actors,
    claim: &Claim,
    cause: &AttemptFailure,
) -> scribe_store::Result<()> {
    let (settings, failure) = (&actors.settings.jobs, cause.failure);
    let policy = settings.retry(claim.max_attempts);
    let retry = policy
        .retry_after(claim.attempt.unsigned_abs())
        .filter(|_| failure.is_transient());
    let mut tx = actors.store.transaction(claim.image.workspace).await?;

    let unpaid = failure == Failure::NoCredit;
    let ending = match &cause.blame {
        Blame::Scribe => Ending::HandedBack { failure: None },
        Blame::Service(service) if failure.is_transient() || unpaid => {
            let outage = outages::record(&mut tx, service, failure).await?;
            let asked = cause.retry_after.unwrap_or_default();
            outages::pause(
                &mut tx,
                service,
                policy.delay(outage.failures.unsigned_abs()).max(asked),
            )
            .await?;
            let waiting = outage.failures > 1 && outage.seconds < settings.max_outage.as_secs_f64();
            if unpaid {
                tracing::warn!(workspace = %claim.image.workspace, service, "jobs wait: {}", failure.message());
            }
            if waiting || unpaid {
                Ending::HandedBack {
                    failure: Some(failure),
                }
            } else {
                Ending::Failed { failure, retry }
            }
        }
        _ if failure == Failure::LeaseExpired => Ending::Failed {
            failure,
            retry: retry.map(|_| Duration::ZERO),
        },
        _ => {
            // No service is to blame, so the next job need not wait to find out how they are.
            outages::clear(&mut *tx, claim.image.workspace, &claim.needs).await?;
            Ending::Failed { failure, retry }
        }
    };
    if attempts::end(&mut tx, claim, ending).await? {
        tx.commit(Limit::None).await?;
        tracing::info!(job = %claim.job, ?ending, "an attempt did not finish");
    }
    Ok(())
}
