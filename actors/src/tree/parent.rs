//! What entity actors are linked to.

use std::sync::{Arc, RwLock};

use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::Semaphore;

use crate::vitals::Restarts;

pub(crate) struct Parent {
    pub(super) actor: ActorCell,
    /// A share of an entity actor's mailbox, which keeps it from stopping.
    pub(super) share: Option<Arc<Semaphore>>,
}

/// The parent of the topmost entity actors. They start on demand, so none is restarted.
#[derive(Clone, Default)]
pub(crate) struct EntityParent(Arc<RwLock<Option<ActorCell>>>);

impl EntityParent {
    /// The one that runs now. An earlier one is dead after a restart.
    pub fn current(&self) -> Option<Parent> {
        Some(Parent {
            actor: self.0.read().ok()?.clone()?,
            share: None,
        })
    }
}

impl Actor for EntityParent {
    type Msg = ();
    type State = ();
    type Arguments = ();

    async fn pre_start(&self, myself: ActorRef<()>, (): ()) -> Result<(), ActorProcessingErr> {
        *self.0.write().map_err(|_| "the lock is poisoned")? = Some(myself.get_cell());
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<()>,
        event: SupervisionEvent,
        _: &mut (),
    ) -> Result<(), ActorProcessingErr> {
        log_failure(&event);
        Ok(())
    }
}

/// A child that fails has failed its calls, and the next call starts another. It spends no restart budget.
pub(super) fn log_failure(event: &SupervisionEvent) {
    if let SupervisionEvent::ActorFailed(..) = event {
        Restarts::ENTITY.count();
        tracing::error!("an entity actor panicked");
    }
}
