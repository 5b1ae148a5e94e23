//! Frees expired reservations, applies retention, and starts the learning that is due. Each step can be repeated.

use scribe_imaging::Scratch;
use scribe_store::{Limit, identity, ledger, retention, trash, webhooks};

use crate::{Actors, Error, blocking};

pub(crate) async fn sweep(actors: &Actors) -> scribe_store::Result<()> {
    let (store, keep) = (&actors.store, &actors.settings.retention);
    for (workspace, reservation) in ledger::expired(store.pool()).await? {
        let mut tx = store.transaction(workspace).await?;
        tx.release(reservation);
        tx.commit(Limit::None).await?;
    }
    for lost in webhooks::expire_deliveries(store.pool(), keep.webhook_deliveries).await? {
        let (workspace, webhook) = (lost.workspace.0, lost.webhook.0);
        tracing::warn!(
            workspace,
            webhook,
            lost.deliveries,
            "webhook deliveries expired unsent"
        );
    }
    for (workspace, id) in trash::expired(store.pool(), keep.trash).await? {
        match actors.purge(workspace, id).await {
            Ok(()) | Err(Error::NotFound(_)) => {}
            Err(error) => {
                tracing::warn!(%error, %id, "something stays in the trash until the next sweep")
            }
        }
    }
    drop(blocking(Scratch::sweep).await);
    actors.learn_where_due().await?;
    retention::prune_events(store.pool(), keep.events).await?;
    retention::prune_records(store.pool(), keep.idempotency_keys, keep.audits).await?;
    identity::sweep(store.pool()).await
}
