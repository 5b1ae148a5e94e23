//! What removes blobs, and sweeps up after crashes and time.

mod sweeper;

use scribe_domain::{IntentKind, UploadName};
use scribe_store::{Limit, batches::parts, intents::Intent, uploads};
pub(crate) use sweeper::sweep;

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
        let mut tx = actors.store.transaction(intent.workspace).await?;
        if uploads::postpone_for_backup(&mut tx, &name).await? {
            return Ok(tx.commit(Limit::None).await?);
        }
        if !uploads::begin_removal(&mut tx, &name).await? {
            return Ok(());
        }
        parts::forget(&mut tx, &name).await?;
        tx.commit(Limit::None).await?;

        actors.store.blobs().remove(&name).await?;

        let mut tx = actors.store.transaction(intent.workspace).await?;
        uploads::forget(&mut tx, &name).await?;
        Ok(tx.commit(Limit::None).await?)
    }
}
