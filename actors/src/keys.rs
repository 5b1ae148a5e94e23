//! Idempotency keys. The actor of an item holds those that are about it, and the workspace's those that make an item.

use std::sync::Arc;

use scribe_domain::{ImageId, ItemId, LeaseToken, OperationKind, WorkspaceId};
use scribe_store::{
    Limit, Store, Transaction,
    ledger::Hold,
    operations::{self, Claim, Completion, Operation},
};
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::{mpsc, oneshot};

use crate::{Error, Result, Services, lease::Lease, tree::Reply};

/// A key, the request that it stands for, and the quota to hold while that runs.
pub(crate) struct Key {
    pub workspace: WorkspaceId,
    pub item: Option<ItemId>,
    pub kind: OperationKind,
    pub key: String,
    pub request_sha256: [u8; 32],
    pub hold: Hold,
}

/// Stored, so the serialised form of a request must stay as it is.
pub(crate) fn fingerprint(request: &impl Serialize) -> [u8; 32] {
    Sha256::digest(serde_json::to_vec(request).expect("requests have string keys")).into()
}

pub(crate) enum Reserved {
    Replay(Value),
    /// `released` ends once the key has been committed or freed.
    Fresh {
        key: HeldKey,
        released: oneshot::Receiver<()>,
    },
}

/// The key is freed when the last of these is dropped, unless one has committed.
#[derive(Clone)]
pub(crate) struct HeldKey {
    pub lease: Arc<Lease<Operation>>,
    committed: mpsc::Sender<()>,
}

impl HeldKey {
    /// Begins the committing transaction, behind the key's fence.
    pub async fn begin(&self, store: &Store) -> Result<Transaction> {
        let mut tx = store.transaction(self.lease.workspace).await?;
        if operations::lock(&mut tx, &self.lease).await? {
            Ok(tx)
        } else {
            Err(Error::LeaseLost)
        }
    }

    /// Commits, with the `result` that a repeat of the request will get for as long as the item and `page` exist.
    pub async fn commit(
        &self,
        mut tx: Transaction,
        item: ItemId,
        page: Option<ImageId>,
        result: &impl Serialize,
    ) -> Result<()> {
        let result = serde_json::to_value(result).map_err(|_| Error::Crashed)?;
        operations::end(
            &mut tx,
            &self.lease,
            Some(Completion { item, page, result }),
        )
        .await?;
        tx.commit(Limit::Admission).await?;
        let _ = self.committed.try_send(());
        Ok(())
    }
}

/// Acquires the key's lease, renews it while the answer is in use, and releases it.
pub(crate) async fn hold(services: Arc<Services>, key: Key, reply: Reply<Reserved>) {
    let operation = Operation {
        workspace: key.workspace,
        kind: key.kind,
        key: key.key,
        token: LeaseToken::generate(),
    };
    let claim = async {
        let mut tx = services.store.transaction(key.workspace).await?;
        match operations::claim(
            &mut tx,
            &operation,
            &key.request_sha256,
            key.hold,
            services.settings.queues.lease,
        )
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
    if let Some(answer) = claim.await.transpose() {
        return reply.send(answer.map(Reserved::Replay));
    }
    let ((committed, mut has_committed), (_release, released)) =
        (mpsc::channel(1), oneshot::channel());
    let lease = Arc::new(Lease::hold(&services, operation.clone()));
    reply.send(Ok(Reserved::Fresh {
        key: HeldKey { lease, committed },
        released,
    }));
    if has_committed.recv().await.is_none() {
        let freed = async {
            let mut tx = services.store.transaction(key.workspace).await?;
            operations::end(&mut tx, &operation, None).await?;
            tx.commit(Limit::None).await
        };
        if let Err(error) = freed.await {
            tracing::warn!(%error, "an idempotency key stays leased until it expires");
        }
    }
}
