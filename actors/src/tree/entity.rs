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
    Actor, ActorProcessingErr, ActorRef, ActorRuntime, ActorStatus, RpcReplyPort, SupervisionEvent,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio_util::task::AbortOnDropHandle;

use super::{
    parent::{Parent, log_failure},
    ticker::send_periodically,
};
use crate::{Error, Result, Services, vitals::Mailboxes};

/// An actor stops after one whole period without a message.
fn idle_period() -> Duration {
    fail::fail_point!("hasty-idle-stop", |_| Duration::from_millis(1));
    Duration::from_secs(30)
}

pub(crate) trait Entity: Sized + Send + 'static {
    type Key: Clone + Eq + Hash + Send + Sync + 'static;
    type Message: Send + 'static;

    /// How many calls may be unanswered at once. The next is refused as busy.
    const MAILBOX: usize;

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
    pub services: Arc<Services>,
    pub key: E::Key,
    myself: ActorRef<Envelope<E>>,
    mailbox: Weak<Semaphore>,
}

impl<E: Entity> Scope<E> {
    /// Runs `work` beside the handlers, and delivers `done` when it ends: after a panic, without its result.
    pub fn spawn<T>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
        done: impl FnOnce(Option<T>) -> E::Message + Send + 'static,
    ) {
        let (myself, share) = (self.myself.clone(), self.mailbox.upgrade());
        let task = async move {
            let message = done(AssertUnwindSafe(work).catch_unwind().await.ok());
            let _ = myself.cast(Envelope::Message {
                message,
                _share: share,
            });
        };
        self.services.shutdown.tasks.spawn(task.boxed());
    }
}

struct Address<E: Entity> {
    actor: ActorRef<Envelope<E>>,
    mailbox: Arc<Semaphore>,
}

type Addresses<E> = Arc<DashMap<<E as Entity>::Key, Address<E>>>;
type Start<E> = dyn Fn(&<E as Entity>::Key) -> Option<(E, Parent)> + Send + Sync;

/// The actors of one kind.
pub(crate) struct Directory<E: Entity> {
    services: Arc<Services>,
    start: Box<Start<E>>,
    addresses: Addresses<E>,
    refused: AtomicU64,
}

impl<E: Entity> Directory<E> {
    /// `start` gives a new actor's state and its supervisor, unless that is being restarted.
    pub fn new(
        services: &Arc<Services>,
        start: impl Fn(&E::Key) -> Option<(E, Parent)> + Send + Sync + 'static,
    ) -> Self {
        Self {
            services: services.clone(),
            start: Box::new(start),
            addresses: Arc::default(),
            refused: AtomicU64::new(0),
        }
    }

    /// Sends an entity's actor a message and awaits the answer. Never call it from a handler.
    pub async fn ask<T>(
        &self,
        key: E::Key,
        message: impl FnOnce(Reply<T>) -> E::Message,
    ) -> Result<T> {
        let Address { actor, mailbox } = self.find_or_start(key).ok_or(Error::Busy)?;
        let Ok(place) = mailbox.try_acquire_owned() else {
            self.refused.fetch_add(1, Ordering::Relaxed);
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

    pub fn as_parent(&self, key: E::Key) -> Option<Parent> {
        let Address { actor, mailbox } = self.find_or_start(key)?;
        Some(Parent {
            actor: actor.get_cell(),
            share: Some(mailbox),
        })
    }

    pub fn mailboxes(&self) -> Mailboxes {
        let mut all = Mailboxes {
            refused: self.refused.load(Ordering::Relaxed),
            ..Mailboxes::default()
        };
        for address in self.addresses.iter() {
            let calls = E::MAILBOX - address.mailbox.available_permits();
            all.actors += 1;
            all.calls += calls;
            all.fullest = all.fullest.max(calls as f64 / E::MAILBOX as f64);
        }
        all
    }

    fn find_or_start(&self, key: E::Key) -> Option<Address<E>> {
        let start = || {
            let (entity, parent) = (self.start)(&key).ok_or(())?;
            let mailbox = Arc::new(Semaphore::new(E::MAILBOX));
            let new = NewActor {
                entity,
                key: key.clone(),
                services: self.services.clone(),
                addresses: self.addresses.clone(),
                mailbox: Arc::downgrade(&mailbox),
                parent_share: parent.share,
            };
            let (actor, _) =
                ActorRuntime::spawn_linked_instant(None, Host(PhantomData), new, parent.actor)
                    .map_err(drop)?;
            Ok::<_, ()>(Address { actor, mailbox })
        };
        let mut address = self
            .addresses
            .entry(key.clone())
            .or_try_insert_with(start)
            .ok()?;
        if address.actor.get_status() >= ActorStatus::Draining {
            *address = start().ok()?;
        }
        Some(Address {
            actor: address.actor.clone(),
            mailbox: address.mailbox.clone(),
        })
    }
}

struct NewActor<E: Entity> {
    entity: E,
    key: E::Key,
    services: Arc<Services>,
    addresses: Addresses<E>,
    mailbox: Weak<Semaphore>,
    parent_share: Option<Arc<Semaphore>>,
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
    addresses: Addresses<E>,
    active: bool,
    _parent_share: Option<Arc<Semaphore>>,
    _idle_checks: AbortOnDropHandle<()>,
}

impl<E: Entity> Hosted<E> {
    fn leave_if(&self, condition: impl FnOnce(&Address<E>) -> bool) -> bool {
        let Scope { key, myself, .. } = &self.scope;
        let mine = |address: &Address<E>| address.actor.get_id() == myself.get_id();
        self.addresses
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
    type Arguments = NewActor<E>;

    async fn pre_start(
        &self,
        myself: ActorRef<Self::Msg>,
        new: NewActor<E>,
    ) -> Result<Hosted<E>, ActorProcessingErr> {
        Ok(Hosted {
            entity: new.entity,
            addresses: new.addresses,
            active: true,
            _parent_share: new.parent_share,
            _idle_checks: send_periodically(
                myself.clone(),
                Envelope::IdleCheck,
                idle_period(),
                None,
            ),
            scope: Scope {
                services: new.services,
                key: new.key,
                myself,
                mailbox: new.mailbox,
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
