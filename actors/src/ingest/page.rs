//! One image for an item that exists: as a new page, or in place of a page's own.

use bytes::Bytes;
use scribe_document::geometry::{CanvasSpace, Rotation, Size};
use scribe_domain::{
    Author, ContextId, ImageId, ItemId, MasterFile, OperationKind, RevisionCause, WorkspaceId,
    limits::ITEM_IMAGES,
};
use scribe_store::{
    Event, fixes,
    images::{Image, NewImage, Source},
    items,
    ledger::Hold,
    publications,
};

use super::{Text, staging::Digested};
use crate::{
    Actors, Error, Result,
    pages::{Edit, expect},
    workspace::{Key, Reservation},
};

pub struct Scan {
    pub filename: String,
    pub bytes: Bytes,
    pub master: Option<MasterFile>,
}

pub struct Insertion {
    pub workspace: WorkspaceId,
    pub item: ItemId,
    /// `None` for the end.
    pub before: Option<ImageId>,
    pub context: Option<ContextId>,
    pub idempotency_key: String,
    pub author: Author,
}

impl Actors {
    pub async fn insert_page(
        &self,
        insertion: Insertion,
        Scan {
            filename,
            bytes,
            master,
        }: Scan,
    ) -> Result<ImageId> {
        let Insertion {
            workspace,
            item,
            before,
            context,
            idempotency_key,
            author,
        } = insertion;
        let source = Digested::of(bytes).await?;
        let hold = Hold {
            upload_bytes: source.bytes.len() as i64,
            items: 0,
            images: 1,
        };
        let request = (item, before, context, &filename, &source.sha256, &master);
        let key = Key::new(OperationKind::InsertPage, idempotency_key, &request, hold);
        self.once(workspace, key, |reservation| async move {
            let context = self.context_for(workspace, item, context).await?;
            self.with_scan(&reservation.clone(), source, |source, size| {
                self.on_item(workspace, item, move |actors| async move {
                    let mut tx = reservation.begin(&actors).await?;
                    let last = items::take_positions(&mut tx, item, 1)
                        .await?
                        .ok_or(Error::NotFound("item"))?;
                    if last as usize >= ITEM_IMAGES {
                        return Err(Error::TooLarge(format!(
                            "an item holds at most {ITEM_IMAGES} images"
                        )));
                    }
                    let image = NewImage {
                        master,
                        ..NewImage::new(last + 1, filename, size, source)
                    };
                    let image = actors
                        .add_image(&mut tx, item, image, Text::Job(&context), &author)
                        .await?
                        .image
                        .key;
                    fixes::place(&mut tx, image, before)
                        .await?
                        .then_some(())
                        .ok_or(Error::NotFound("image"))?;
                    publications::mirror_item(&mut tx, item).await?;
                    tx.emit(Event::item_changed(
                        item,
                        "inserted",
                        Some(image.image),
                        &author,
                    ));
                    reservation
                        .commit(tx, item, &image.image)
                        .await
                        .map(|()| image.image)
                })
            })
            .await
        })
        .await
    }

    /// The image and the expected revision are the idempotency key.
    pub async fn replace_image(
        &self,
        edit: Edit,
        Scan {
            filename,
            bytes,
            master,
        }: Scan,
        keep_turn: Option<bool>,
    ) -> Result<()> {
        if edit.image.canvas_uri.is_some() {
            return Err(Error::Precondition(
                "this Canvas belongs to an imported manifest, and so does its image".into(),
            ));
        }
        if keep_turn.is_none() && edit.image.turn != Rotation::NONE {
            return Err(Error::Precondition(
                "this page has been turned; say with keep_turn whether the new file needs the same turn".into(),
            ));
        }
        let (image, source) = (edit.image.key, Digested::of(bytes).await?);
        let hold = Hold {
            upload_bytes: source.bytes.len() as i64,
            ..Hold::default()
        };
        let key = format!("{}@{}:{}", image.image, edit.expected, source.sha256);
        let key = Key::new(
            OperationKind::ReplaceImage,
            key,
            &(&filename, &master, keep_turn),
            hold,
        );
        self.once(image.workspace, key, |reservation| async move {
            let current =
                scribe_store::pages::get(self.store.pool(), &self.site, &edit.image).await?;
            expect(
                current.ok_or(Error::NotFound("image"))?.revision,
                edit.expected,
            )?;
            self.with_scan(&reservation.clone(), source, |source, size| {
                self.on_image(image, move |actors| async move {
                    let mut tx = reservation.begin(&actors).await?;
                    items::lock_as_changed(&mut tx, image.item).await?;
                    let replaced = |old: Image| {
                        let turn = if keep_turn == Some(true) {
                            old.turn
                        } else {
                            Rotation::NONE
                        };
                        Image {
                            filename,
                            master,
                            size: turn.size(size),
                            source,
                            turn,
                            ..old
                        }
                    };
                    let (new, revision) = actors
                        .reframe(&mut tx, &edit, RevisionCause::Replace, replaced)
                        .await?;
                    fixes::set_file(&mut tx, &new)
                        .await?
                        .then_some(())
                        .ok_or_else(Error::lease_lost)?;
                    reservation
                        .commit(tx, image.item, &revision)
                        .await
                        .map(|()| revision)
                })
            })
            .await
        })
        .await
        .map(drop)
    }

    /// Decodes and stores the bytes, and has `commit` attach them.
    async fn with_scan<T, F: Future<Output = Result<T>>>(
        &self,
        reservation: &Reservation,
        source: Digested,
        commit: impl FnOnce(Source, Size<CanvasSpace>) -> F,
    ) -> Result<T> {
        let (workspace, quota) = (
            reservation.operation.workspace,
            reservation.operation.reservation(),
        );
        let _admission = reservation.guard(self, self.admit(workspace)).await?;
        let image = reservation
            .guard(self, async {
                Ok(self.imaging.ingest(source.bytes.clone()).await?)
            })
            .await?;
        let size = image.size.cast();
        self.with_upload(workspace, quota, source, image, |name| {
            commit(Source::Upload(name), size)
        })
        .await
    }
}
