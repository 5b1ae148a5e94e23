//! Into the trash and out of it.

use scribe_domain::{Author, ItemId, WorkspaceId};
use scribe_store::{
    Limit,
    trash::{self, Entry, Thing},
};

use crate::{Error, Result, Services, arrival::take_places};

pub(crate) const NO_ENTRY: Error = Error::NotFound("entry of the trash");

pub(crate) enum Trashing {
    Put(Author),
    Restore(Entry, Author),
    Purge(Entry),
}

impl Trashing {
    pub async fn run(
        self,
        services: &Services,
        (workspace, item): (WorkspaceId, ItemId),
    ) -> Result<()> {
        let mut tx = services.store.transaction(workspace).await?;
        let (found, missing) = match self {
            Self::Put(author) => (
                trash::put_item(&mut tx, item, &author).await?,
                Error::NotFound("item"),
            ),
            Self::Restore(entry, author) if matches!(entry.thing, Thing::Item) => (
                trash::restore_item(&mut tx, &entry, &author).await?,
                NO_ENTRY,
            ),
            Self::Restore(entry, author) => {
                let free = take_places(&mut tx, item, 1).await? + 1;
                (
                    trash::restore_page(&mut tx, &entry, free, &author).await?,
                    NO_ENTRY,
                )
            }
            Self::Purge(entry) => (trash::purge(&mut tx, &entry).await?, NO_ENTRY),
        };
        if found {
            Ok(tx.commit(Limit::None).await?)
        } else {
            Err(missing)
        }
    }
}
