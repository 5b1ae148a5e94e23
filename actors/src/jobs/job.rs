//! The actor of one attempt. It holds the lease while the reading and the commit run beside it.

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures::FutureExt;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use scribe_rules::{Claim, PageCommand, Requester};
use scribe_store::jobs::outages;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::settle::settle;
use crate::{
    Actors,
    item::ForOnePage,
    lease::Lease,
    reading::{self, AttemptFailure},
};

pub(super) struct Job;

pub(super) struct Ended {
    panicked: bool,
}

impl Actor for Job {
    type Msg = Ended;
    /// Stopping the actor drops the work.
    type State = (Arc<Lease<Claim>>, AbortOnDropHandle<()>);
    type Arguments = (Actors, Claim);

    async fn pre_start(
        &self,
        myself: ActorRef<Ended>,
        (actors, claim): Self::Arguments,
    ) -> Result<Self::State, ActorProcessingErr> {
        let span =
            tracing::error_span!(parent: None, "job", job = %claim.job, attempt = claim.attempt);
        let lease = Arc::new(Lease::hold(&actors, claim));
        let attempt = AssertUnwindSafe(attempt(actors.clone(), lease.clone()).instrument(span))
            .catch_unwind();
        let work = actors.shutdown.tasks.spawn(async move {
            let _ = myself.cast(Ended {
                panicked: attempt.await.is_err(),
            });
        });
        Ok((lease, AbortOnDropHandle::new(work)))
    }

    async fn handle(
        &self,
        myself: ActorRef<Ended>,
        ended: Ended,
        _: &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        if ended.panicked {
            return Err("the attempt panicked".into());
        }
        myself.stop(None);
        Ok(())
    }
}

async fn attempt(actors: Actors, lease: Arc<Lease<Claim>>) {
    fail::fail_point!("job");
    if let Err(failure) = read_and_commit(&actors, &lease).await {
        settle(&actors, &lease, failure).await;
    }
}

async fn read_and_commit(actors: &Actors, claim: &Lease<Claim>) -> Result<(), AttemptFailure> {
    let result = claim.guard(reading::read(actors, claim)).await?;
    outages::clear(actors.store.pool(), claim.image.workspace, &claim.needs).await?;
    let by = Requester::Job(Box::new(Claim::clone(claim)));
    actors
        .send(ForOnePage::new(
            claim.image,
            by,
            PageCommand::CommitJob(result),
        ))
        .await?;
    Ok(())
}
