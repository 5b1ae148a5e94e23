//! Gives a clean copy to each image that was stored without one.

use scribe_domain::{IntentKind, UploadName, WorkspaceId};
use scribe_store::{
    Limit,
    blobs::Part,
    intents::Intent,
    publications::{self, clean_copies},
};

use crate::{
    Actors, Result,
    arrival::clean_copy,
    outbox::{Outbox, Undelivered},
};

pub(crate) struct CleanCopies;

impl Outbox for CleanCopies {
    const KIND: IntentKind = IntentKind::CleanCopy;
    const LANES: usize = 1;

    async fn deliver(actors: &Actors, intent: &Intent) -> Result<(), Undelivered> {
        let name = intent
            .subject
            .parse()
            .map_err(|_| scribe_store::Error::Corrupt("upload name"))?;
        Ok(actors.make_clean_copy(intent.workspace, &name).await?)
    }
}

impl Actors {
    /// Unless it has one, or is gone.
    pub async fn make_clean_copy(&self, workspace: WorkspaceId, upload: &UploadName) -> Result<()> {
        let _admission = self.admit(workspace).await?;
        let grant = publications::grant(self.store.pool(), upload).await?;
        if grant.is_none_or(|grant| grant.public_name.is_some()) {
            return Ok(());
        }
        let read = |part| self.store.blobs().read(upload, part);
        let copy = clean_copy(
            upload,
            read(Part::Source).await?,
            read(Part::Display).await?,
        )
        .await?;
        let mut tx = self.store.transaction(workspace).await?;
        clean_copies::record(&mut tx, upload, &copy).await?;
        Ok(tx.commit(Limit::None).await?)
    }
}
