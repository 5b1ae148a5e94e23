//! The actor of one workspace. It admits expensive work in turn, and holds the leases on idempotency keys with the
//! quota that they reserve.

use std::collections::VecDeque;

use scribe_domain::{ItemId, LeaseToken, OperationKind, WorkspaceId};
use scribe_store::{
    Limit, Transaction,
    ledger::Hold,
    operations::{self, Claim, Operation},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::{
    Actors, Error, Result, lease,
    tree::{Directory, Entity, Reply, Scope},
};

#[derive(Default)]
pub(crate) struct Workspace {
    admitted: usize,
    waiting: VecDeque<Reply<Admission>>,
}

pub(crate) enum Message {
    Admit(Reply<Admission>),
    Left,
    Reserve(Key, Reply<Reserved>),
    Released,
}

/// Leave to download, decode or call a model, until it is dropped.
pub(crate) struct Admission {
    _held: oneshot::Sender<()>,
}

/// An idempotency key, the request that it stands for, and the quota to hold while that runs.
pub(crate) struct Key {
    kind: OperationKind,
    key: String,
    request_sha256: [u8; 32],
    hold: Hold,
}

impl Key {
    pub fn new(kind: OperationKind, key: String, request: &impl Serialize, hold: Hold) -> Self {
        Self {
            kind,
            key,
            request_sha256: fingerprint(request),
            hold,
        }
    }
}

/// Stored, so the serialised form of a request must stay as it is.
pub(crate) fn fingerprint(request: &impl Serialize) -> [u8; 32] {
    Sha256::digest(serde_json::to_vec(request).expect("requests have string keys")).into()
}

pub(crate) enum Reserved {
    Replay(Value),
    Fresh {
        reservation: Reservation,
        _held: oneshot::Sender<()>,
    },
}

/// A leased idempotency key.
#[derive(Clone)]
pub(crate) struct Reservation {
    pub operation: Operation,
    lost: CancellationToken,
}

impl Reservation {
    /// Runs the work before the commit, and drops it if the lease is lost or the process stops.
    pub async fn guard<T>(
        &self,
        actors: &Actors,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::select! {
            result = work => result,
            () = self.lost.cancelled() => Err(Error::lease_lost()),
            () = actors.draining().cancelled() => Err(Error::Draining),
        }
    }

    /// Begins the committing transaction, behind the key's fence.
    pub async fn begin(&self, actors: &Actors) -> Result<Transaction> {
        let mut tx = actors.store.transaction(self.operation.workspace).await?;
        if operations::lock(&mut tx, &self.operation).await? {
            Ok(tx)
        } else {
            Err(Error::lease_lost())
        }
    }

    /// Commits, with the `result` that a repeat of the request will get.
    pub async fn commit(
        &self,
        mut tx: Transaction,
        item: ItemId,
        result: &impl Serialize,
    ) -> Result<()> {
        let result = serde_json::to_value(result).map_err(|_| Error::Crashed)?;
        operations::complete(&mut tx, &self.operation, item, result).await?;
        Ok(tx.commit(Limit::Admission).await?)
    }
}

impl Entity for Workspace {
    type Key = WorkspaceId;
    type Message = Message;

    const MAILBOX: usize = 256;

    fn directory(actors: &Actors) -> &Directory<Self> {
        &actors.0.workspaces
    }

    fn parent(_: &WorkspaceId) -> Option<WorkspaceId> {
        None
    }

    fn handle(&mut self, message: Message, scope: &Scope<Self>) {
        match message {
            Message::Admit(reply) => self.waiting.push_back(reply),
            Message::Left => self.admitted -= 1,
            Message::Reserve(key, reply) => {
                scope.spawn(
                    hold_key(scope.actors.clone(), scope.key, key, reply),
                    Message::Released,
                );
            }
            Message::Released => {}
        }
        while self.admitted < scope.actors.settings.ingest.concurrency.get()
            && let Some(reply) = self.waiting.pop_front()
        {
            let (held, dropped) = oneshot::channel();
            self.admitted += 1;
            scope.spawn(async { drop(dropped.await) }, Message::Left);
            reply.send(Ok(Admission { _held: held }));
        }
    }
}

/// Leases the key, and renews it for as long as the caller holds the answer.
async fn hold_key(actors: Actors, workspace: WorkspaceId, key: Key, reply: Reply<Reserved>) {
    let operation = Operation {
        workspace,
        kind: key.kind,
        key: key.key,
        token: LeaseToken::generate(),
    };
    let duration = actors.settings.queues.lease;
    let claim = async {
        let mut tx = actors.store.transaction(workspace).await?;
        match operations::claim(&mut tx, &operation, &key.request_sha256, key.hold, duration)
            .await?
        {
            Claim::Leased => Ok(tx.commit(Limit::Admission).await.map(|()| None)?),
            Claim::Completed(result) => Ok(Some(result)),
            Claim::Running => Err(Error::Taken(
                "the same request is still running; ask again shortly".into(),
            )),
            Claim::Different => Err(Error::Taken(
                "this idempotency key was used for another request".into(),
            )),
        }
    };
    match claim.await {
        Err(error) => reply.send(Err(error)),
        Ok(Some(result)) => reply.send(Ok(Reserved::Replay(result))),
        Ok(None) => {
            let (held, dropped) = oneshot::channel();
            let reservation = Reservation {
                operation: operation.clone(),
                lost: CancellationToken::new(),
            };
            let _lost = reservation.lost.clone().drop_guard();
            reply.send(Ok(Reserved::Fresh {
                reservation,
                _held: held,
            }));
            lease::keep(
                duration,
                || operations::renew(actors.store.pool(), &operation, duration),
                dropped,
            )
            .await;
        }
    }
}

impl Actors {
    /// Waits for the workspace's turn at expensive work.
    pub(crate) async fn admit(&self, workspace: WorkspaceId) -> Result<Admission> {
        let admitted = self
            .draining()
            .run_until_cancelled(self.ask::<Workspace, _>(workspace, Message::Admit));
        admitted.await.ok_or(Error::Draining)?
    }

    /// Runs `work` unless the key has a result already. To succeed, `work` must end in [`Reservation::commit`] with
    /// the value that it returns. A failure leaves the key free for a retry.
    pub(crate) async fn once<T, F>(
        &self,
        workspace: WorkspaceId,
        key: Key,
        work: impl FnOnce(Reservation) -> F,
    ) -> Result<T>
    where
        T: DeserializeOwned,
        F: Future<Output = Result<T>>,
    {
        let (reservation, _held) = match self
            .ask::<Workspace, _>(workspace, |reply| Message::Reserve(key, reply))
            .await?
        {
            Reserved::Fresh { reservation, _held } => (reservation, _held),
            Reserved::Replay(result) => {
                return serde_json::from_value(result)
                    .map_err(|_| scribe_store::Error::Corrupt("result").into());
            }
        };
        let operation = reservation.operation.clone();
        let result = work(reservation).await;
        if result.is_err() {
            let freed = async {
                let mut tx = self.store.transaction(workspace).await?;
                operations::fail(&mut tx, &operation).await?;
                tx.commit(Limit::None).await
            };
            if let Err(error) = freed.await {
                tracing::warn!(%error, "an idempotency key stays leased until it expires");
            }
        }
        result
    }
}
