//! Actors for one workspace, batch or item each. They start on demand and stop when idle.
//!
//! Whatever could still bring an actor a message holds a share of its mailbox: a call, a task, a child. The first
//! share is taken under the directory's lock, and the actor leaves the directory under that lock only while there
//! are none. That is why no message can race the stop.

use std::{
    hash::Hash,
    marker::PhantomData,
    panic::AssertUnwindSafe,
    sync::{
        Arc, Weak,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use dashmap::DashMap;
use futures::FutureExt;
use ractor::{
    Actor, ActorCell, ActorProcessingErr, ActorRef, ActorRuntime, ActorStatus, RpcReplyPort,
    SupervisionEvent,
};
use scribe_domain::WorkspaceId;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Actors, Error, Result,
    vitals::{Mailboxes, Restarts},
};

/// An actor stops after one whole period without a message.
fn idle_period() -> Duration {
    fail::fail_point!("hasty-idle-stop", |_| Duration::from_millis(1));
    Duration::from_secs(30)
}

pub(crate) trait Entity: Default + Send + 'static {
    type Key: Clone + Eq + Hash + Send + Sync + 'static;
    type Message: Send + 'static;

    /// How many calls may be unanswered at once. The next is refused as busy.
    const MAILBOX: usize;

    fn directory(actors: &Actors) -> &Directory<Self>;

    /// The workspace whose actor supervises this one. `None` for that actor itself.
    fn parent(key: &Self::Key) -> Option<WorkspaceId>;

    /// Not async, so that it cannot wait for anything. Work goes to [`Scope::spawn`].
    fn handle(&mut self, message: Self::Message, scope: &Scope<Self>);
}

/// Where the answer to a call goes. It holds the call's place in the mailbox; dropping it fails the call.
pub(crate) struct Reply<T> {
    sender: oneshot::Sender<Result<T>>,
    _place: OwnedSemaphorePermit,
}

impl<T> Reply<T> {
    pub fn send(self, result: Result<T>) {
        // A caller that has gone changes nothing about the work.
        let _ = self.sender.send(result);
    }
}

/// What a handler can reach.
pub(crate) struct Scope<E: Entity> {
    pub actors: Actors,
    pub key: E::Key,
    myself: ActorRef<Envelope<E>>,
    mailbox: Weak<Semaphore>,
}

impl<E: Entity> Scope<E> {
    /// Runs `work` beside the handlers, and delivers `done` when it ends, also by a panic.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static, done: E::Message) {
        let (myself, share) = (self.myself.clone(), self.mailbox.upgrade());
        self.actors.0.tasks.spawn(async move {
            let _ = AssertUnwindSafe(work).catch_unwind().await;
            let _ = myself.cast(Envelope::Message {
                message: done,
                _share: share,
            });
        });
    }
}

struct Address<E: Entity> {
    actor: ActorRef<Envelope<E>>,
    mailbox: Arc<Semaphore>,
}

pub(crate) struct Directory<E: Entity> {
    addresses: DashMap<E::Key, Address<E>>,
    refused: AtomicU64,
}

impl<E: Entity> Default for Directory<E> {
    fn default() -> Self {
        Self {
            addresses: DashMap::new(),
            refused: AtomicU64::new(0),
        }
    }
}

impl<E: Entity> Directory<E> {
    pub fn mailboxes(&self) -> Mailboxes {
        let mut all = Mailboxes {
            refused: self.refused.load(Ordering::Relaxed),
            ..Mailboxes::default()
        };
        for calls in self
            .addresses
            .iter()
            .map(|address| E::MAILBOX - address.mailbox.available_permits())
        {
            all.actors += 1;
            all.calls += calls;
            all.fullest = all.fullest.max(calls as f64 / E::MAILBOX as f64);
        }
        all
    }

    fn find_or_start(&self, actors: &Actors, key: E::Key) -> Result<Address<E>> {
        let start = || {
            let (parent, share): (ActorCell, _) = match E::parent(&key) {
                None => (actors.0.roster.parent().ok_or(Error::Busy)?, None),
                Some(workspace) => {
                    let parent = actors.0.workspaces.find_or_start(actors, workspace)?;
                    (parent.actor.get_cell(), Some(parent.mailbox))
                }
            };
            let mailbox = Arc::new(Semaphore::new(E::MAILBOX));
            let arguments = (actors.clone(), key.clone(), Arc::downgrade(&mailbox), share);
            let (actor, _) =
                ActorRuntime::spawn_linked_instant(None, Host(PhantomData), arguments, parent)
                    .map_err(|_| Error::Busy)?;
            Ok::<_, Error>(Address { actor, mailbox })
        };
        let mut address = self
            .addresses
            .entry(key.clone())
            .or_try_insert_with(start)?;
        if address.actor.get_status() >= ActorStatus::Draining {
            *address = start()?;
        }
        Ok(Address {
            actor: address.actor.clone(),
            mailbox: address.mailbox.clone(),
        })
    }
}

impl Actors {
    /// Sends an entity's actor a message and awaits the answer. Never call it from a handler.
    pub(crate) async fn ask<E: Entity, T>(
        &self,
        key: E::Key,
        message: impl FnOnce(Reply<T>) -> E::Message,
    ) -> Result<T> {
        let Address { actor, mailbox } = E::directory(self).find_or_start(self, key)?;
        let Ok(place) = mailbox.try_acquire_owned() else {
            E::directory(self).refused.fetch_add(1, Ordering::Relaxed);
            return Err(Error::Busy);
        };
        let (sender, answer) = oneshot::channel();
        let message = message(Reply {
            sender,
            _place: place,
        });
        actor
            .cast(Envelope::Message {
                message,
                _share: None,
            })
            .map_err(|_| Error::Busy)?;
        answer.await.map_err(|_| Error::Crashed)?
    }
}

enum Envelope<E: Entity> {
    Message {
        message: E::Message,
        _share: Option<Arc<Semaphore>>,
    },
    IdleCheck(RpcReplyPort<()>),
}

struct Host<E>(PhantomData<fn() -> E>);

struct Hosted<E: Entity> {
    entity: E,
    scope: Scope<E>,
    active: bool,
    _parent_share: Option<Arc<Semaphore>>,
    _idle_checks: AbortOnDropHandle<()>,
}

impl<E: Entity> Hosted<E> {
    fn leave_if(&self, condition: impl FnOnce(&Address<E>) -> bool) -> bool {
        let Scope {
            actors,
            key,
            myself,
            ..
        } = &self.scope;
        let mine = |address: &Address<E>| address.actor.get_id() == myself.get_id();
        E::directory(actors)
            .addresses
            .remove_if(key, |_, address| mine(address) && condition(address))
            .is_some()
    }
}

impl<E: Entity> Drop for Hosted<E> {
    fn drop(&mut self) {
        self.leave_if(|_| true);
    }
}

impl<E: Entity> Actor for Host<E> {
    type Msg = Envelope<E>;
    type State = Hosted<E>;
    type Arguments = (Actors, E::Key, Weak<Semaphore>, Option<Arc<Semaphore>>);

    async fn pre_start(
        &self,
        myself: ActorRef<Self::Msg>,
        (actors, key, mailbox, parent_share): Self::Arguments,
    ) -> Result<Hosted<E>, ActorProcessingErr> {
        Ok(Hosted {
            entity: E::default(),
            active: true,
            _parent_share: parent_share,
            _idle_checks: super::send_periodically(
                myself.clone(),
                Envelope::IdleCheck,
                idle_period(),
                None,
            ),
            scope: Scope {
                actors,
                key,
                myself,
                mailbox,
            },
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Self::Msg>,
        envelope: Self::Msg,
        state: &mut Hosted<E>,
    ) -> Result<(), ActorProcessingErr> {
        match envelope {
            Envelope::Message { message, _share } => {
                state.active = true;
                state.entity.handle(message, &state.scope);
            }
            Envelope::IdleCheck(_answer) => {
                let idle = !std::mem::take(&mut state.active);
                if idle && state.leave_if(|address| Arc::strong_count(&address.mailbox) == 1) {
                    tracing::trace!(entity = std::any::type_name::<E>(), "an idle actor stops");
                    myself.stop(None);
                }
            }
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        _: ActorRef<Self::Msg>,
        event: SupervisionEvent,
        _: &mut Hosted<E>,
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
