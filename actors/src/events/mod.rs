use scribe_domain::IntentKind;
use scribe_store::intents::Intent;

use crate::{
    Actors,
    outbox::{Outbox, Undelivered},
};

pub(crate) struct Webhooks;

impl Outbox for Webhooks {
    const KIND: IntentKind = IntentKind::Webhook;
    const LANES: usize = 0;

    async fn deliver(_: &Actors, _: &Intent) -> Result<(), Undelivered> {
        Err(Undelivered("not built yet".into()))
    }
}

#[derive(Default)]
pub(crate) struct Tails;
