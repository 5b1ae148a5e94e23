//! Putting an item in the trash, and taking anything out of it. Pages and images get there by their own commands.

use scribe_domain::{Author, ImageKey, ItemId, TrashId, WorkspaceId};
use scribe_rules::{PageCommand, Person};
use scribe_store::{
    facts::Detail,
    trash::{self, Thing},
};

use crate::{
    Actors, Result,
    item::{NO_ENTRY, Trashing, Write},
};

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
