//! Changes to an item as a whole.

use scribe_domain::{Author, DocumentType, Event, ImageId, ItemId, WorkspaceId};
use scribe_rules::{FirstText, NewFile, Person, Place};
use scribe_store::{
    Limit, Transaction, deletion,
    descriptions::{self, Amendment},
    images::NewImage,
    items, publications,
};

use crate::{Error, Result, Services, arrival::take_places, keys::HeldKey};

pub(crate) struct NewPage {
    pub file: NewFile,
    pub label: Option<String>,
    pub text: FirstText,
    pub place: Place,
    pub by: Person,
    pub key: HeldKey,
}

pub struct Description {
    pub amendment: Amendment,
    /// The version that its author saw, if they say.
    pub expected: Option<i64>,
    pub author: Author,
}

impl NewPage {
    pub(super) async fn insert(self, services: &Services, item: ItemId) -> Result<ImageId> {
        let NewFile {
            filename,
            source,
            size,
            master,
        } = self.file;
        let mut tx = self.key.begin(&services.store).await?;
        let image = NewImage {
            master,
            given_label: self.label,
            ..NewImage::new(
                take_places(&mut tx, item, 1).await? + 1,
                filename,
                size,
                source,
            )
        };
        let image = services
            .add_page(&mut tx, item, image, self.text, Some(self.place), &self.by)
            .await?
            .image;
        self.key.commit(tx, item, Some(image), &image).await?;
        Ok(image)
    }
}

impl Description {
    /// Answers whether anything differs now. A repeat changes nothing, and so overtakes nobody.
    pub(super) async fn apply(
        self,
        services: &Services,
        (workspace, item): (WorkspaceId, ItemId),
    ) -> Result<bool> {
        let mut tx = services.store.transaction(workspace).await?;
        items::lock_as_changed(&mut tx, item).await?;
        let before = items::get(&mut *tx, workspace, item)
            .await?
            .ok_or(Error::NotFound("item"))?;
        if !amend(&mut tx, item, &self.amendment, &self.author).await? {
            return Ok(false);
        }
        if self
            .expected
            .is_some_and(|version| version != before.description_version)
        {
            return Err(Error::Overtaken);
        }
        tx.commit(Limit::Correction).await?;
        Ok(true)
    }
}

/// The caller has locked the item.
pub(crate) async fn amend(
    tx: &mut Transaction,
    item: ItemId,
    amendment: &Amendment,
    author: &Author,
) -> Result<bool> {
    let changed = descriptions::amend(tx, item, amendment).await?;
    if changed {
        publications::mirror_item(tx, item).await?;
        tx.emit(Event::item_changed(item, "described", None, author));
    }
    Ok(changed)
}

pub(super) async fn set_document_type(
    services: &Services,
    (workspace, item): (WorkspaceId, ItemId),
    kind: Option<DocumentType>,
) -> Result<()> {
    let mut tx = services.store.transaction(workspace).await?;
    found(items::set_document_type(&mut tx, item, kind).await?)?;
    Ok(tx.commit(Limit::None).await?)
}

/// Removes the item's rows and promises the removal of its blobs and mirrored copies, in one transaction.
pub(super) async fn delete(
    services: &Services,
    (workspace, item): (WorkspaceId, ItemId),
    author: &Author,
) -> Result<()> {
    let mut tx = services.store.transaction(workspace).await?;
    found(deletion::delete_item(&mut tx, item, author).await?)?;
    Ok(tx.commit(Limit::None).await?)
}

fn found(found: bool) -> Result<()> {
    found.then_some(()).ok_or(Error::NotFound("item"))
}
