//! Commands for an item as a whole.

use scribe_domain::{Author, DocumentType, Event, ItemId, UserId, WorkspaceId};
use scribe_rules::Person;
use scribe_store::{Limit, review};

use crate::{
    Actors, Result,
    item::{Description, Tally, Write},
};

impl Actors {
    pub async fn set_document_type(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        kind: Option<DocumentType>,
    ) -> Result<()> {
        self.write(workspace, item, |reply| Write::SetDocumentType(kind, reply))
            .await
    }

    pub async fn delete_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        author: Author,
    ) -> Result<()> {
        self.write(workspace, item, |reply| Write::Delete(author, reply))
            .await
    }

    /// Answers whether anything differs now.
    pub async fn describe_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        description: Description,
    ) -> Result<bool> {
        self.write(workspace, item, |reply| Write::Describe(description, reply))
            .await
    }

    /// Without a `reason`, it lifts the withholding.
    pub async fn withhold_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        by: Person,
        reason: Option<String>,
    ) -> Result<Tally> {
        self.write(workspace, item, |reply| Write::Withhold(by, reason, reply))
            .await
    }

    /// `None` takes the items from whoever has them. It changes no page, and is one transaction for all.
    pub async fn assign(
        &self,
        workspace: WorkspaceId,
        items: &[ItemId],
        user: Option<UserId>,
        author: Author,
    ) -> Result<()> {
        let mut tx = self.store.transaction(workspace).await?;
        for item in review::assign(&mut tx, items, user).await? {
            tx.emit(Event::item_changed(item, "assigned", None, &author));
        }
        Ok(tx.commit(Limit::None).await?)
    }
}
