//! The actor of work that every replica repeats after a pause.

use std::time::Duration;

use futures::future::BoxFuture;
use ractor::{Actor, ActorProcessingErr, ActorRef, RpcReplyPort};
use tokio_util::task::AbortOnDropHandle;

use crate::{Actors, tree::send_periodically};

/// An outage ends a round, and any other error the actor.
#[derive(Clone)]
pub(crate) struct Periodic {
    pub pause: Duration,
    pub round: fn(&Actors) -> BoxFuture<'_, scribe_store::Result<()>>,
}

pub(crate) struct Round(RpcReplyPort<()>);

impl Actor for Periodic {
    type Msg = Round;
    type State = (Actors, AbortOnDropHandle<()>);
    type Arguments = Actors;

    async fn pre_start(
        &self,
        myself: ActorRef<Round>,
        actors: Actors,
    ) -> Result<Self::State, ActorProcessingErr> {
        Ok((actors, send_periodically(myself, Round, self.pause, None)))
    }

    async fn handle(
        &self,
        _: ActorRef<Round>,
        Round(_answer): Round,
        (actors, _): &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        match (self.round)(actors).await {
            Err(error) if !error.is_transient() => Err(error.into()),
            _ => Ok(()),
        }
    }
}
