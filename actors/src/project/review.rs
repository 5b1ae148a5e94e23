//! The states that people give to pages, and who works on which item.

use scribe_document::page::Page;
use scribe_domain::{
    Author, EventType, ItemId, JobStatus, PageState, RevisionCause, UserId, WorkspaceId,
};
use scribe_store::{
    Event, Limit,
    jobs::{self, Task},
    pages, review,
};
use serde_json::json;

use crate::{
    Actors, Error, Result, blocking,
    pages::{Edit, expect},
};

impl Actors {
    /// Someone who may not approve can clear a page as blank, but that only hands it in.
    pub async fn set_page_state(
        &self,
        Edit {
            image,
            expected,
            author,
        }: Edit,
        state: PageState,
        note: String,
        may_approve: bool,
    ) -> Result<()> {
        let key = image.key;
        self.on_image(key, |actors| async move {
            let mut tx = actors.store.transaction(key.workspace).await?;
            let current = pages::lock(&mut tx, &actors.site, &image)
                .await?
                .ok_or(Error::NotFound("image"))?;
            let mut revision = current.revision;
            expect(revision, expected)?;
            if state == PageState::Blank {
                let cleared = blocking(move || -> Result<_> {
                    let page = current
                        .page
                        .with_ocr_of(&Page::empty(current.page.canvas()))?;
                    let had_text = page.annotation_count() < current.page.annotation_count();
                    Ok(had_text.then(|| current.prepare(&page)).transpose()?)
                });
                if let Some(next) = cleared.await?? {
                    let written =
                        pages::commit(&mut tx, next, RevisionCause::Blank, Some(&author)).await?;
                    revision = written.ok_or(Error::NotFound("image"))?.revision;
                    tx.emit(Event::image(
                        EventType::Saved,
                        key,
                        revision,
                        json!({ "author": author }),
                    ));
                }
            }
            let reached = if state.is_settled() && !may_approve {
                PageState::NeedsReview
            } else {
                state
            };
            review::set_state(&mut tx, key, reached, &note, &author).await?;

            // No job may undo what a person has just vouched for.
            let latest = jobs::latest(&mut *tx, key.workspace, key.item, Some(key.image))
                .await?
                .remove(&key.image);
            if let Some(job) = latest.filter(|job| state.is_settled() || job.task == Task::Replace)
            {
                jobs::stop(&mut tx, &[job.id], JobStatus::Superseded).await?;
            }
            tx.emit(Event::image(
                EventType::PageReviewed,
                key,
                revision,
                json!({ "state": reached, "author": author }),
            ));
            Ok(tx.commit(Limit::Correction).await?)
        })
        .await
    }

    /// `None` takes the items from whoever has them.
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
