//! What removes blobs, and sweeps up after crashes and time.

mod sweeper;

use scribe_domain::{IntentKind, UploadName};
use scribe_store::{Limit, intents::Intent, uploads};
pub(crate) use sweeper::Sweeper;

use crate::{
    Actors,
    outbox::{Outbox, Undelivered},
};

/// Removes uploads that were abandoned or whose item was deleted. The quota is freed only once the bytes are gone.
pub(crate) struct Removals;

impl Outbox for Removals {
    const KIND: IntentKind = IntentKind::RemoveUpload;
    const LANES: usize = 4;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let name: UploadName = intent
            .subject
            .parse()
            .map_err(|_| scribe_store::Error::Corrupt("upload name"))?;
        let mut change = actors.store.change(intent.workspace).await?;
        if uploads::postpone_for_backup(&mut change, &name).await? {
            return Ok(change.commit(Limit::None).await?);
        }
        if !uploads::condemn(&mut change, &name).await? {
            return Ok(());
        }
        change.commit(Limit::None).await?;

        actors.store.blobs().remove(&name).await?;

        let mut change = actors.store.change(intent.workspace).await?;
        uploads::forget(&mut change, &name).await?;
        Ok(change.commit(Limit::None).await?)
    }
}
