//! Tells this replica's readers of the events that other replicas write, with one query for all their workspaces.

use std::collections::HashMap;

use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
use scribe_store::events;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use crate::{Actors, tail::RETRY, tree::send_periodically};

#[derive(Clone)]
pub(crate) struct Watcher;

pub(crate) struct Watch(RpcReplyPort<()>);

impl Actor for Watcher {
    type Msg = Watch;
    type State = (Actors, AbortOnDropHandle<()>);
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<Watch>,
        actors: Actors,
    ) -> Result<Self::State, ActorProcessingErr> {
        let additions = Some(actors.followed.additions());
        Ok((actors, send_periodically(myself, Watch, RETRY, additions)))
    }

    /// Goes on for as long as any workspace is followed.
    async fn handle(
        &self,
        _: ActorRef<Watch>,
        Watch(_answer): Watch,
        (actors, _): &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        let (store, pause) = (&actors.store, actors.settings.events.poll);
        let mut heads = HashMap::new();
        loop {
            heads = (actors.followed.workspaces().into_iter())
                .map(|workspace| (workspace, heads.get(&workspace).copied().flatten()))
                .collect();
            if heads.is_empty() || actors.draining().is_cancelled() {
                return Ok(());
            }
            let changed = match events::await_new(store.pool(), &heads, pause).await {
                Ok(changed) => changed,
                Err(error) if error.is_transient() => return Ok(()),
                Err(error) => return Err(error.into()),
            };
            for (workspace, head) in changed {
                heads.insert(workspace, Some(head));
                // It fails only when no stream is open.
                let _ = store.wakeups().events.send(workspace);
            }
            sleep(pause).await;
        }
    }
}
