use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
use scribe_store::{Limit, identity, ledger, retention, webhooks};
use tokio_util::task::AbortOnDropHandle;

use crate::{Actors, tree::send_periodically};

/// Frees expired reservations, applies retention, and starts the learning that is due. Every replica sweeps; each step can be repeated.
#[derive(Clone)]
pub(crate) struct Sweeper;

pub(crate) struct Sweep(RpcReplyPort<()>);

impl Actor for Sweeper {
    type Msg = Sweep;
    type State = (Actors, AbortOnDropHandle<()>);
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<Sweep>,
        actors: Actors,
    ) -> Result<Self::State, ActorProcessingErr> {
        let sweeps = send_periodically(myself, Sweep, actors.settings.retention.interval, None);
        Ok((actors, sweeps))
    }

    async fn handle(
        &self,
        _: ActorRef<Sweep>,
        Sweep(_answer): Sweep,
        (actors, _): &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match sweep(actors).await {
            Err(error) if !error.is_transient() => Err(error.into()),
            _ => Ok(()),
        }
    }
}

async fn sweep(actors: &Actors) -> scribe_store::Result<()> {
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
    actors.learn_where_due().await?;
    retention::prune_events(store.pool(), keep.events).await?;
    retention::prune_records(store.pool(), keep.idempotency_keys, keep.audits).await?;
    identity::sweep(store.pool()).await
}
