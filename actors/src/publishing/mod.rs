use scribe_domain::IntentKind;
use scribe_store::intents::Intent;

use crate::{
    Actors,
    outbox::{Outbox, Undelivered},
};

pub(crate) struct Mirror;

impl Outbox for Mirror {
    const KIND: IntentKind = IntentKind::Mirror;
    const LANES: usize = 0;

    async fn deliver(_: &Actors, _: &Intent) -> Result<(), Undelivered> {
        Err(Undelivered("not built yet".into()))
    }
}
