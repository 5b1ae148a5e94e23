//! Fixes to a page that keep its id, its history and its public addresses.

use scribe_document::geometry::Rotation;
use scribe_domain::{
    Author, ContextId, EventType, ImageId, ImageKey, JobStatus, Revision, RevisionCause,
};
use scribe_store::{
    Event, Limit, Transaction, deletion, fixes,
    images::{self, Image, Source},
    jobs::{self, Task},
    pages, publications,
};
use serde_json::json;

use crate::{
    Actors, Error, Result, blocking,
    pages::{Edit, expect, newest},
};

impl Actors {
    /// `before` is another page of the item, or `None` for the end.
    pub async fn move_page(
        &self,
        image: ImageKey,
        before: Option<ImageId>,
        author: Author,
    ) -> Result<()> {
        self.on_item(image.workspace, image.item, |actors| async move {
            let mut tx = actors
                .begin_public_change(image.workspace, image.item)
                .await?;
            fixes::place(&mut tx, image, before)
                .await?
                .then_some(())
                .ok_or(Error::NotFound("image"))?;
            publications::mirror_item(&mut tx, image.item).await?;
            tx.emit(Event::item_changed(
                image.item,
                "moved",
                Some(image.image),
                &author,
            ));
            Ok(tx.commit(Limit::None).await?)
        })
        .await
    }

    /// `None` brings back the label that the page came with.
    pub async fn relabel_page(
        &self,
        image: ImageKey,
        label: Option<String>,
        author: Author,
    ) -> Result<()> {
        self.on_image(image, |actors| async move {
            let mut tx = actors
                .begin_public_change(image.workspace, image.item)
                .await?;
            fixes::relabel(&mut tx, image, label.as_deref())
                .await?
                .then_some(())
                .ok_or(Error::NotFound("image"))?;
            mirror_page(&mut tx, image).await?;
            tx.emit(Event::item_changed(
                image.item,
                "relabelled",
                Some(image.image),
                &author,
            ));
            Ok(tx.commit(Limit::None).await?)
        })
        .await
    }

    pub async fn remove_page(
        &self,
        Edit {
            image,
            expected,
            author,
        }: Edit,
    ) -> Result<()> {
        let image = image.key;
        self.on_item(image.workspace, image.item, |actors| async move {
            let mut tx = actors.store.transaction(image.workspace).await?;
            deletion::lock_item(&mut tx, image.item).await?;
            expect(newest(&mut tx, image).await?, expected)?;
            deletion::delete_page(&mut tx, image).await?;
            publications::mirror_item(&mut tx, image.item).await?;
            tx.emit(Event::item_changed(
                image.item,
                "removed",
                Some(image.image),
                &author,
            ));
            Ok(tx.commit(Limit::None).await?)
        })
        .await
    }

    /// With `read_again`, a job replaces the text. It runs in `context`, or else in that of the page's latest job.
    pub async fn turn_page(
        &self,
        edit: Edit,
        turn: Rotation,
        read_again: bool,
        context: Option<ContextId>,
    ) -> Result<()> {
        let key = edit.image.key;
        if let Source::Remote(_) = edit.image.source {
            return Err(Error::Precondition(
                "this image is kept on another server, so Scribe cannot turn it".into(),
            ));
        }
        let context = if read_again {
            let latest =
                jobs::latest(self.store.pool(), key.workspace, key.item, Some(key.image)).await?;
            Some(
                self.context_again(key.workspace, key.item, context, latest.get(&key.image))
                    .await?,
            )
        } else {
            None
        };
        self.on_image(key, |actors| async move {
            let mut tx = actors.begin_public_change(key.workspace, key.item).await?;
            let turned = |old: Image| Image {
                size: turn.size(old.size),
                turn: old.turn + turn,
                canvas_turn: old.canvas_turn + turn,
                ..old
            };
            let (image, revision) = actors
                .reframe(&mut tx, &edit, RevisionCause::Turn, turned)
                .await?;
            if let Some(context) = &context {
                actors
                    .queue_job(&mut tx, &image, context, revision, Task::Replace)
                    .await?;
            }
            Ok(tx
                .commit(if read_again {
                    Limit::Admission
                } else {
                    Limit::Correction
                })
                .await?)
        })
        .await
    }

    /// Gives the image another size or turn, and its page a revision with the boxes carried along. The caller has
    /// touched the item.
    pub(crate) async fn reframe(
        &self,
        tx: &mut Transaction,
        edit: &Edit,
        cause: RevisionCause,
        changed: impl FnOnce(Image) -> Image,
    ) -> Result<(Image, Revision)> {
        let key = edit.image.key;
        expect(newest(tx, key).await?, edit.expected)?;
        let old = images::get(&mut **tx, key.workspace, key.image)
            .await?
            .ok_or(Error::NotFound("image"))?;
        let current = pages::get(&mut **tx, &self.site, &old)
            .await?
            .ok_or(Error::NotFound("image"))?;
        let image = changed(old);
        let canvas = self.canvas(&image);
        let next = blocking(move || current.prepare(&current.page.reframed(&canvas))).await??;
        let revision = pages::commit(tx, next, cause, Some(&edit.author))
            .await?
            .ok_or(Error::NotFound("image"))?
            .revision;
        fixes::set_frame(tx, &image).await?;

        // A job in flight has measured the old frame. Its successor starts from the same revision, so that lines which
        // people have corrected since then stay theirs.
        let latest = jobs::latest(&mut **tx, key.workspace, key.item, Some(key.image))
            .await?
            .remove(&key.image);
        if let Some(job) = latest
            && jobs::stop(tx, &[job.id], JobStatus::Superseded).await? > 0
        {
            let is_unchanged = job.input_revision == edit.expected;
            let input = if is_unchanged {
                revision
            } else {
                job.input_revision
            };
            self.queue_job(tx, &image, &job.context, input, job.task)
                .await?;
        }
        mirror_page(tx, key).await?;
        tx.emit(Event::image(
            EventType::Saved,
            key,
            revision,
            json!({ "author": edit.author }),
        ));
        let what = if cause == RevisionCause::Turn {
            "turned"
        } else {
            "replaced"
        };
        tx.emit(Event::item_changed(
            key.item,
            what,
            Some(key.image),
            &edit.author,
        ));
        Ok((image, revision))
    }
}

async fn mirror_page(tx: &mut Transaction, image: ImageKey) -> Result<()> {
    if pages::marks(&mut **tx, image).await?.published.is_some() {
        publications::mirror_images(tx, image.item, &[image.image]).await?;
    }
    Ok(())
}
