//! Files changed and published pages in the search indexes. Searches do not depend on it for being right, only for being fast.

use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
use scribe_store::{publications, search};
use tokio_util::task::AbortOnDropHandle;

use crate::{Actors, tree::send_periodically};

#[derive(Clone)]
pub(crate) struct Indexer;

pub(crate) struct Index(RpcReplyPort<()>);

impl Actor for Indexer {
    type Msg = Index;
    type State = (Actors, AbortOnDropHandle<()>);
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<Index>,
        actors: Actors,
    ) -> Result<Self::State, ActorProcessingErr> {
        let rounds = send_periodically(myself, Index, actors.settings.queues.poll, None);
        Ok((actors, rounds))
    }

    async fn handle(
        &self,
        _: ActorRef<Index>,
        Index(_answer): Index,
        (actors, _): &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        loop {
            let (store, site) = (&actors.store, &actors.site);
            let round = async {
                Ok::<_, scribe_store::Error>(
                    search::index_some(store, site).await?
                        | publications::file_some(store, site, None).await?,
                )
            };
            match round.await {
                Ok(true) => {}
                Err(error) if !error.is_transient() => return Err(error.into()),
                Ok(false) | Err(_) => return Ok(()),
            }
        }
    }
}
