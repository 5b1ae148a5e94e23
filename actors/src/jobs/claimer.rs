//! Claims a job whenever a slot is free, and supervises the actor that runs it.

use std::collections::HashMap;

use ractor::{Actor, ActorId, ActorProcessingErr, ActorRef, RpcReplyPort, SupervisionEvent};
use scribe_domain::{Failure, LeaseToken};
use scribe_rules::Claim;
use scribe_store::jobs::attempts;
use tokio_util::task::AbortOnDropHandle;

use super::{job::Job, settle::settle};
use crate::{Actors, tree::send_periodically, vitals::Restarts};

#[derive(Clone)]
pub(crate) struct Claimer;

pub(crate) struct Poll(RpcReplyPort<()>);

pub(crate) struct State {
    actors: Actors,
    /// Names this run of this replica in the history of attempts.
    owner: String,
    running: HashMap<ActorId, Claim>,
    _polls: AbortOnDropHandle<()>,
}

impl Actor for Claimer {
    type Msg = Poll;
    type State = State;
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<Poll>,
        actors: Actors,
    ) -> Result<State, ActorProcessingErr> {
        let wakeups = actors.store.wakeups().jobs.subscribe();
        let polls = send_periodically(myself, Poll, actors.settings.queues.poll, Some(wakeups));
        let owner = format!("scribe-{}", LeaseToken::generate());
        Ok(State {
            actors,
            owner,
            running: HashMap::new(),
            _polls: polls,
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Poll>,
        Poll(_answer): Poll,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        fail::fail_point!("claimer");
        let State {
            actors,
            owner,
            running,
            ..
        } = state;
        let (db, lease) = (actors.store.pool(), actors.settings.queues.lease);
        let _claiming = actors.shutdown.tasks.token();

        for claim in waiting_out(attempts::seize_expired(db, lease).await)? {
            settle(actors, &claim, Failure::LeaseExpired.into()).await;
        }
        while running.len() < actors.settings.jobs.concurrency
            && !actors.draining().is_cancelled()
            && let Some(claim) = waiting_out(attempts::claim(db, owner, lease).await)?
        {
            let (job, _) = Actor::spawn_linked(
                None,
                Job,
                (actors.clone(), claim.clone()),
                myself.get_cell(),
            )
            .await?;
            running.insert(job.get_id(), claim);
        }
        Ok(())
    }

    /// A job that crashes spends one of its own attempts, and nothing of the tree's budget.
    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Poll>,
        event: SupervisionEvent,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let (job, crashed) = match event {
            SupervisionEvent::ActorTerminated(job, ..) => (job, false),
            SupervisionEvent::ActorFailed(job, _) => (job, true),
            _ => return Ok(()),
        };
        if let Some(claim) = state.running.remove(&job.get_id())
            && crashed
        {
            Restarts::JOB.count();
            tracing::error!(job = %claim.job, attempt = claim.attempt, "a job's actor crashed");
            settle(&state.actors, &claim, Failure::Internal.into()).await;
        }
        state.actors.store.wakeups().jobs.send_replace(());
        Ok(())
    }
}

/// A database outage reads as an empty queue.
fn waiting_out<T: Default>(result: scribe_store::Result<T>) -> scribe_store::Result<T> {
    result.or_else(|error| {
        if error.is_transient() {
            Ok(T::default())
        } else {
            Err(error)
        }
    })
}
