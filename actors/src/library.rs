//! Changes to an item as a whole.

use scribe_domain::{Author, DocumentType, ItemId, WorkspaceId};
use scribe_store::{Limit, deletion, items};

use crate::{Actors, Error, Result};

impl Actors {
    pub async fn set_document_type(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        kind: Option<DocumentType>,
    ) -> Result<()> {
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.store.transaction(workspace).await?;
            found(items::set_document_type(&mut tx, item, kind).await?)?;
            Ok(tx.commit(Limit::None).await?)
        })
        .await
    }

    /// Removes the item's rows and promises the removal of its blobs and mirrored copies, in one transaction.
    pub async fn delete_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        author: Author,
    ) -> Result<()> {
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.store.transaction(workspace).await?;
            found(deletion::delete_item(&mut tx, item, &author).await?)?;
            Ok(tx.commit(Limit::None).await?)
        })
        .await
    }
}

fn found(found: bool) -> Result<()> {
    found.then_some(()).ok_or(Error::NotFound("item"))
}
