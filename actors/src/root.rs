//! The shape of the tree, and its start and stop.

use std::time::Duration;

use ractor::{Actor, ActorCell, SpawnErr};

use crate::{
    Actors, Services,
    cleanup::{Removals, sweep},
    events::{Watcher, Webhooks},
    hands::Learner,
    indexer::index,
    ingest::Splitter,
    jobs::Claimer,
    outbox::Dispatcher,
    periodic::Periodic,
    publishing::{CleanCopies, Mirror},
    tree::{Child, EntityParent, Supervisor},
};

/// A running tree.
pub struct Tree {
    actors: Actors,
    root: ActorCell,
}

impl Tree {
    pub async fn start(services: Services) -> Result<Self, SpawnErr> {
        Self::with(services, |actors| {
            let sweeper = Periodic {
                pause: actors.settings.retention.interval,
                round: |actors| Box::pin(sweep(actors)),
            };
            let indexer = Periodic {
                pause: actors.settings.queues.poll,
                round: |actors| Box::pin(index(actors)),
            };
            let outboxes = Supervisor::of([
                Child::new(
                    "clean_copies",
                    Dispatcher::of::<CleanCopies>(),
                    actors.clone(),
                ),
                Child::new("mirror", Dispatcher::of::<Mirror>(), actors.clone()),
                Child::new("webhooks", Dispatcher::of::<Webhooks>(), actors.clone()),
            ]);
            let cleanup = Supervisor::of([
                Child::new("removals", Dispatcher::of::<Removals>(), actors.clone()),
                Child::new("sweeper", sweeper, actors.clone()),
            ]);
            vec![
                Child::new("jobs", Claimer, actors.clone()),
                Child::new("splitter", Dispatcher::of::<Splitter>(), actors.clone()),
                Child::new("learner", Dispatcher::of::<Learner>(), actors.clone()),
                Child::new("event_watcher", Watcher, actors.clone()),
                Child::new("indexer", indexer, actors.clone()),
                Child::new("outboxes", outboxes, ()),
                Child::new("cleanup", cleanup, ()),
            ]
        })
        .await
    }

    /// For an operator's command: it takes commands, and leaves the queues to the servers.
    pub async fn without_queues(services: Services) -> Result<Self, SpawnErr> {
        Self::with(services, |_| Vec::new()).await
    }

    async fn with(
        services: Services,
        queues: impl FnOnce(&Actors) -> Vec<Child>,
    ) -> Result<Self, SpawnErr> {
        let workspaces = EntityParent::default();
        let actors = Actors::new(services, workspaces.clone());
        let children = [Child::new("workspaces", workspaces, ())]
            .into_iter()
            .chain(queues(&actors));
        let (root, _) = Actor::spawn(None, Supervisor::of(children), ()).await?;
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
        let tasks = &self.actors.shutdown.tasks;
        self.actors.draining().cancel();
        tasks.close();
        if tokio::time::timeout(patience, tasks.wait()).await.is_err() {
            tracing::warn!(
                tasks = tasks.len(),
                "stopping with work unfinished; its leases will expire"
            );
        }
        let _ = self.root.kill_and_wait(None).await;
    }
}
