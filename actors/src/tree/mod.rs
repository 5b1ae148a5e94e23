//! The shape of the tree, and its start and stop.

mod entity;
mod supervisor;

use std::{sync::RwLock, time::Duration};

pub(crate) use entity::{Directory, Entity, Reply, Scope};
use ractor::{
    Actor, ActorCell, ActorProcessingErr, ActorRef, RpcReplyPort, SpawnErr, SupervisionEvent,
    rpc::CallResult,
};
use supervisor::{Child, Supervisor};
use tokio::{sync::watch, time::sleep};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Actors, Services,
    cleanup::{Removals, Sweeper},
    events::Webhooks,
    indexer::Indexer,
    ingest::Splitter,
    jobs::Claimer,
    outbox::Dispatcher,
    publishing::Mirror,
};

/// A running tree.
pub struct Tree {
    actors: Actors,
    root: ActorCell,
}

impl Tree {
    pub async fn start(services: Services) -> Result<Self, SpawnErr> {
        let actors = Actors::new(services);
        let outboxes = Supervisor::of([
            Child::new("mirror", Dispatcher::<Mirror>::default(), actors.clone()),
            Child::new(
                "webhooks",
                Dispatcher::<Webhooks>::default(),
                actors.clone(),
            ),
        ]);
        let cleanup = Supervisor::of([
            Child::new(
                "removals",
                Dispatcher::<Removals>::default(),
                actors.clone(),
            ),
            Child::new("sweeper", Sweeper, actors.clone()),
        ]);
        let root = Supervisor::of([
            Child::new("workspaces", Workspaces, actors.clone()),
            Child::new("jobs", Claimer, actors.clone()),
            Child::new(
                "splitter",
                Dispatcher::<Splitter>::default(),
                actors.clone(),
            ),
            Child::new("indexer", Indexer, actors.clone()),
            Child::new("outboxes", outboxes, ()),
            Child::new("cleanup", cleanup, ()),
        ]);
        let (root, _) = Actor::spawn(None, root, ()).await?;
        Ok(Self {
            actors,
            root: root.get_cell(),
        })
    }

    pub fn actors(&self) -> &Actors {
        &self.actors
    }

    /// Resolves when the root has spent its restart budget.
    pub async fn failed(&self) {
        let _ = self.root.wait(None).await;
    }

    /// Takes no new work, lets commits finish, and hands leases back. What is not done within `patience` expires.
    pub async fn stop(self, patience: Duration) {
        let shared = &self.actors.0;
        shared.draining.cancel();
        shared.tasks.close();
        if tokio::time::timeout(patience, shared.tasks.wait())
            .await
            .is_err()
        {
            tracing::warn!(
                tasks = shared.tasks.len(),
                "stopping with work unfinished; its leases will expire"
            );
        }
        let _ = self.root.kill_and_wait(None).await;
    }
}

/// Where to find the current parent of all workspace actors. A reference is dead after a restart.
#[derive(Default)]
pub(crate) struct Roster(RwLock<Option<ActorCell>>);

impl Roster {
    fn parent(&self) -> Option<ActorCell> {
        self.0.read().ok()?.clone()
    }
}

/// The parent of the workspace actors. They start on demand, so none is restarted.
#[derive(Clone)]
struct Workspaces;

impl Actor for Workspaces {
    type Msg = ();
    type State = ();
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<()>,
        actors: Actors,
    ) -> Result<(), ActorProcessingErr> {
        *actors
            .0
            .roster
            .0
            .write()
            .map_err(|_| "the roster is poisoned")? = Some(myself.get_cell());
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<()>,
        event: SupervisionEvent,
        _: &mut (),
    ) -> Result<(), ActorProcessingErr> {
        entity::log_failure(&event);
        Ok(())
    }
}

/// Sends `actor` a message now, then after each `period` or wake-up. The next is not sent until the last is answered
/// or dropped, so the mailbox holds at most one. It ends with its handle.
pub(crate) fn send_periodically<M: ractor::Message>(
    actor: ActorRef<M>,
    message: fn(RpcReplyPort<()>) -> M,
    period: Duration,
    mut wakeups: Option<watch::Receiver<()>>,
) -> AbortOnDropHandle<()> {
    AbortOnDropHandle::new(tokio::spawn(async move {
        while let Ok(CallResult::Success(()) | CallResult::SenderError) =
            actor.call(message, None).await
        {
            match &mut wakeups {
                Some(wakeups) => drop(tokio::time::timeout(period, wakeups.changed()).await),
                None => sleep(period).await,
            }
        }
    }))
}
