//! The actor of one attempt. It holds the lease while the reading and the commit run beside it.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
use scribe_store::jobs::{
    attempts::{self, Claim},
    outages,
};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::setback::{self, AttemptFailure};
use crate::{Actors, lease, reading, tree::send_periodically};

pub(super) struct Job;

pub(super) enum Message {
    Renew(RpcReplyPort<()>),
    Ended,
    Panicked,
}

pub(super) struct State {
    actors: Actors,
    claim: Claim,
    /// Stopping the actor drops the work.
    _tasks: [AbortOnDropHandle<()>; 2],
}

impl Actor for Job {
    type Msg = Message;
    type State = State;
    type Arguments = (Actors, Claim);

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        (actors, claim): Self::Arguments,
    ) -> Result<State, ActorProcessingErr> {
        let period = lease::renewal_period(actors.settings.queues.lease);
        let renewals = send_periodically(myself.clone(), Message::Renew, period, None);
        let span =
            tracing::error_span!(parent: None, "job", job = %claim.job, attempt = claim.attempt);
        let attempt = AssertUnwindSafe(attempt(actors.clone(), claim.clone()).instrument(span))
            .catch_unwind();
        let work = actors.0.tasks.spawn(async move {
            let _ = myself.cast(if attempt.await.is_ok() {
                Message::Ended
            } else {
                Message::Panicked
            });
        });
        Ok(State {
            actors,
            claim,
            _tasks: [renewals, AbortOnDropHandle::new(work)],
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let State { actors, claim, .. } = state;
        match message {
            Message::Renew(_answer) => {
                if lease::is_lost(
                    attempts::renew(actors.store.pool(), claim, actors.settings.queues.lease).await,
                ) {
                    myself.stop(None);
                }
            }
            Message::Ended => myself.stop(None),
            Message::Panicked => return Err("the attempt panicked".into()),
        }
        Ok(())
    }
}

async fn attempt(actors: Actors, claim: Claim) {
    fail::fail_point!("job");
    if let Err(setback) = read_and_commit(&actors, &claim).await {
        setback::settle(&actors, &claim, setback).await;
    }
}

async fn read_and_commit(actors: &Actors, claim: &Claim) -> Result<(), AttemptFailure> {
    let read = actors
        .draining()
        .run_until_cancelled(reading::read(actors, claim));
    let reading = read.await.ok_or(crate::Error::Draining)??;
    outages::clear(actors.store.pool(), claim.image.workspace, &claim.needs).await?;

    let claim = claim.clone();
    Ok(actors
        .on_image(claim.image, |actors| async move {
            reading::commit(&actors, &claim, reading).await
        })
        .await?)
}
