//! The one loop behind webhooks, the Triplet mirror and blob removal: lease an intent, deliver it, record the outcome.

use std::{panic::AssertUnwindSafe, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
use scribe_domain::{Failure, IntentKind};
use scribe_store::intents::{self, Intent};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::{Actors, Error, lease::Lease, tree::send_periodically};

pub(crate) trait Outbox: 'static {
    const KIND: IntentKind;
    /// Lanes that one replica serves at once.
    const LANES: usize;

    /// Runs at least once for each generation of an intent, and may be dropped half way, so it must be repeatable.
    fn deliver(
        actors: &Actors,
        intent: &Intent,
    ) -> impl Future<Output = Result<(), Undelivered>> + Send;
}

/// Why an attempt failed.
pub(crate) struct Undelivered {
    /// It is stored and shown, so it holds nothing that the other side said.
    pub reason: String,
    /// The pause that the other side asked for.
    pub retry_after: Option<Duration>,
}

impl<E: Into<Error>> From<E> for Undelivered {
    fn from(error: E) -> Self {
        let reason = match error.into() {
            Error::Store(scribe_store::Error::Blobs(_)) => "the blob store failed".into(),
            Error::Store(scribe_store::Error::Database(_)) => "the database failed".into(),
            error => error.to_string(),
        };
        Self {
            reason,
            retry_after: None,
        }
    }
}

/// It is not generic, so that one actor is compiled for all outboxes.
#[derive(Clone, Copy)]
pub(crate) struct Dispatcher {
    kind: IntentKind,
    lanes: usize,
    deliver: for<'a> fn(&'a Actors, &'a Intent) -> BoxFuture<'a, Result<(), Undelivered>>,
}

impl Dispatcher {
    pub fn of<O: Outbox>() -> Self {
        Self {
            kind: O::KIND,
            lanes: O::LANES,
            deliver: |actors, intent| Box::pin(O::deliver(actors, intent)),
        }
    }
}

pub(crate) enum Message {
    Poll(RpcReplyPort<()>),
    Done { lane: String },
}

pub(crate) struct State {
    actors: Actors,
    busy: Vec<String>,
    _polls: AbortOnDropHandle<()>,
}

impl Actor for Dispatcher {
    type Msg = Message;
    type State = State;
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        actors: Actors,
    ) -> Result<State, ActorProcessingErr> {
        let wakeups = actors.store.wakeups().intents.subscribe();
        let polls = send_periodically(
            myself,
            Message::Poll,
            actors.settings.queues.poll,
            Some(wakeups),
        );
        Ok(State {
            actors,
            busy: Vec::new(),
            _polls: polls,
        })
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        let State { actors, busy, .. } = state;
        let _answer = match message {
            Message::Poll(answer) => Some(answer),
            Message::Done { lane } => {
                busy.retain(|busy| *busy != lane);
                None
            }
        };
        let _claiming = actors.shutdown.tasks.token();
        while busy.len() < self.lanes && !actors.draining().is_cancelled() {
            let intent = match intents::claim(
                actors.store.pool(),
                self.kind,
                busy,
                actors.settings.queues.lease,
            )
            .await
            {
                Ok(Some(intent)) => intent,
                Err(error) if !error.is_transient() => return Err(error.into()),
                Ok(None) | Err(_) => break,
            };
            busy.push(intent.lane.clone());
            let (outbox, handle, myself) = (*self, actors.clone(), myself.clone());
            actors.shutdown.tasks.spawn(async move {
                if let Err(error) = attempt(outbox, &handle, &intent).await {
                    tracing::warn!(%error, kind = %outbox.kind, "an intent stays leased until it expires");
                }
                let _ = myself.cast(Message::Done { lane: intent.lane });
            });
        }
        Ok(())
    }
}

async fn attempt(outbox: Dispatcher, actors: &Actors, intent: &Intent) -> scribe_store::Result<()> {
    let (db, policy) = (actors.store.pool(), actors.settings.outbox.retry());
    let attempts = intent.attempts.unsigned_abs();
    if attempts > policy.max_attempts {
        return intents::fail(db, intent, Failure::LeaseExpired.message(), None).await;
    }
    let span = tracing::error_span!("delivery", kind = %outbox.kind, intent = intent.id, attempt = attempts);
    let delivery =
        AssertUnwindSafe((outbox.deliver)(actors, intent).instrument(span)).catch_unwind();
    let lease = Lease::hold(actors, intent.clone());
    let Ok(outcome) = lease.guard(delivery.map(Ok::<_, Error>)).await else {
        return intents::hand_back(db, intent).await;
    };
    match outcome.unwrap_or_else(|_| Err(Error::Crashed.into())) {
        Ok(()) if intents::complete(db, intent).await? => Ok(()),
        Ok(()) => intents::hand_back(db, intent).await,
        Err(Undelivered {
            reason,
            retry_after,
        }) => {
            let retry = policy
                .retry_after(attempts)
                .map(|delay| delay.max(retry_after.unwrap_or_default()));
            tracing::warn!(kind = %outbox.kind, intent = intent.id, attempts, parked = retry.is_none(), reason, "not delivered");
            intents::fail(db, intent, &reason, retry).await
        }
    }
}
