//! Putting an item in the trash, and taking anything out of it. Pages and images get there by their own commands.

use scribe_domain::{Author, ImageKey, ItemId, TrashId, WorkspaceId};
use scribe_rules::{PageCommand, Person};
use scribe_store::{
    Limit,
    facts::Detail,
    trash::{self, Entry, Thing},
};

use crate::{Actors, Error, Result, Services, arrival::take_places, item::Write};

const NO_ENTRY: Error = Error::NotFound("entry of the trash");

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

impl Actors {
    pub async fn trash_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        author: Author,
    ) -> Result<()> {
        self.write(workspace, item, |reply| {
            Write::Trash(Trashing::Put(author), reply)
        })
        .await
    }

    /// Answers the item that it is or belongs to. An image takes the place of the page's present one.
    pub async fn restore(&self, workspace: WorkspaceId, id: TrashId, by: Person) -> Result<ItemId> {
        let entry = trash::get(self.store.pool(), workspace, id)
            .await?
            .ok_or(NO_ENTRY)?;
        let item = entry.item;
        if let Thing::Image {
            image,
            upload,
            file,
        } = entry.thing
        {
            let (image, (file, turn)) = (
                ImageKey {
                    workspace,
                    item,
                    image,
                },
                file.with_turn(upload),
            );
            let expected = self
                .stored_page(image, Detail::WithoutText)
                .await?
                .facts()
                .revision;
            self.command(
                image,
                by,
                PageCommand::ReplaceImage {
                    expected,
                    file,
                    turn: Some(turn),
                },
            )
            .await?;
        } else {
            self.write(workspace, item, |reply| {
                Write::Trash(Trashing::Restore(entry, by.author), reply)
            })
            .await?;
        }
        Ok(item)
    }

    pub async fn purge(&self, workspace: WorkspaceId, id: TrashId) -> Result<()> {
        let entry = trash::get(self.store.pool(), workspace, id)
            .await?
            .ok_or(NO_ENTRY)?;
        self.write(workspace, entry.item, |reply| {
            Write::Trash(Trashing::Purge(entry), reply)
        })
        .await
    }
}
