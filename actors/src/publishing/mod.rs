//! Making pages public and withdrawing them, what the public then reads, and its copy in Triplet.

mod mirror;
mod render;

use std::collections::HashMap;

pub(crate) use mirror::Mirror;
pub use render::{Rendered, manifest_page};
use scribe_document::page::{Page, Site};
use scribe_domain::{
    Author, EventType, ImageId, ImageKey, ItemId, Revision, WorkspaceId, limits::MAX_ANNOTATIONS,
};
use scribe_store::{
    Event, Limit, Transaction, items,
    publications::{self, Locked, Snapshot},
    withholdings,
};
use serde_json::json;

use crate::{Actors, Error, Result, blocking, pages::expect};

/// How many pages of an item are in memory at once while it is published.
const PAGES_AT_ONCE: usize = 32;

/// What publishing an item did with its pages.
#[derive(Default)]
pub struct Release {
    pub published: Vec<(ImageId, Revision)>,
    pub unapproved: usize,
    pub withheld: usize,
}

impl Actors {
    /// Answers what is public afterwards. A repeat changes nothing, also after the draft has moved on.
    pub async fn publish_page(&self, image: ImageKey, expected: Revision) -> Result<Snapshot> {
        self.on_image(image, |actors| async move {
            let mut tx = actors
                .begin_public_change(image.workspace, image.item)
                .await?;
            let page = publications::lock(&mut tx, image.item, Some(&[image.image])).await?;
            let &Locked {
                revision,
                published,
                is_withheld,
                ..
            } = page.first().ok_or(Error::NotFound("image"))?;
            if is_withheld {
                return Err(Error::Precondition(
                    "the page is withheld; lift that first".into(),
                ));
            }
            if published != Some(expected) {
                expect(revision, expected)?;
                actors.snapshot(&mut tx, image.item, &page).await?;
            }
            let public = publications::snapshot(&mut *tx, image.image)
                .await?
                .ok_or(Error::NotFound("image"))?;
            if published != Some(expected) {
                tx.commit(Limit::Correction).await?;
            }
            Ok(public)
        })
        .await
    }

    /// Publishes the `expected` pages, or with none every page, all together or not at all. Withheld pages are
    /// left out.
    pub async fn publish_item(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        expected: HashMap<ImageId, Revision>,
        approved_only: bool,
    ) -> Result<Release> {
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.begin_public_change(workspace, item).await?;
            let only: Vec<_> = expected.keys().copied().collect();
            let mut pages =
                publications::lock(&mut tx, item, Some(&*only).filter(|only| !only.is_empty()))
                    .await?;
            if pages.len() < only.len() {
                return Err(Error::NotFound("image"));
            }
            for page in &pages {
                expected
                    .get(&page.image)
                    .map_or(Ok(()), |&expected| expect(page.revision, expected))?;
            }
            let withheld = pages.extract_if(.., |page| page.is_withheld).count();
            let unapproved = pages
                .extract_if(.., |page| approved_only && !page.state.is_settled())
                .count();
            if actors.snapshot(&mut tx, item, &pages).await? {
                tx.commit(Limit::Correction).await?;
            }
            Ok(Release {
                published: pages
                    .iter()
                    .map(|page| (page.image, page.revision))
                    .collect(),
                unapproved,
                withheld,
            })
        })
        .await
    }

    /// Withdraws one image of an item, or all. Answers how many were public.
    pub async fn unpublish(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        only: Option<ImageId>,
        author: Author,
    ) -> Result<usize> {
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.begin_public_change(workspace, item).await?;
            let withdrawn = withdraw(&mut tx, item, only, &author).await?;
            if withdrawn > 0 {
                tx.commit(Limit::None).await?;
            }
            Ok(withdrawn)
        })
        .await
    }

    /// Withholds an item or `only` one of its pages, or with no `reason` lifts that. Answers how many were public.
    pub async fn withhold(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        only: Option<ImageId>,
        reason: Option<String>,
        author: Author,
    ) -> Result<usize> {
        self.on_item(workspace, item, |actors| async move {
            let mut tx = actors.begin_public_change(workspace, item).await?;
            if !withholdings::set(
                &mut tx,
                item,
                only,
                reason.as_deref().map(|reason| (reason, &author)),
            )
            .await?
            {
                return Ok(0);
            }
            let withdrawn = if reason.is_some() {
                withdraw(&mut tx, item, only, &author).await?
            } else {
                0
            };
            tx.emit(Event::item_changed(
                item,
                if reason.is_some() {
                    "withheld"
                } else {
                    "released"
                },
                only,
                &author,
            ));
            tx.commit(Limit::None).await?;
            Ok(withdrawn)
        })
        .await
    }

    /// Begins a change that the public may see, by locking its item and giving that a new version.
    pub(crate) async fn begin_public_change(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
    ) -> Result<Transaction> {
        let mut tx = self.store.transaction(workspace).await?;
        if items::lock_as_changed(&mut tx, item).await? {
            Ok(tx)
        } else {
            Err(Error::NotFound("item"))
        }
    }

    /// Publishes those of the locked pages whose draft is ahead. Answers whether there were any.
    async fn snapshot(&self, tx: &mut Transaction, item: ItemId, pages: &[Locked]) -> Result<bool> {
        let ahead: Vec<_> = pages
            .iter()
            .filter(|it| it.published != Some(it.revision))
            .map(|it| it.image)
            .collect();
        for some in ahead.chunks(PAGES_AT_ONCE) {
            let (snapshots, site) = (
                publications::publish(tx, item, some).await?,
                self.site.clone(),
            );
            let events = blocking(move || {
                snapshots
                    .iter()
                    .map(|it| validate(it, &site))
                    .collect::<Result<Vec<_>>>()
            });
            events.await??.into_iter().for_each(|event| tx.emit(event));
        }
        publications::mirror_images(tx, item, &ahead).await?;
        Ok(!ahead.is_empty())
    }
}

async fn withdraw(
    tx: &mut Transaction,
    item: ItemId,
    only: Option<ImageId>,
    author: &Author,
) -> Result<usize> {
    let withdrawn =
        publications::withdraw(tx, item, only.as_ref().map(std::slice::from_ref)).await?;
    for &(image, revision) in &withdrawn {
        let image = ImageKey {
            workspace: tx.workspace(),
            item,
            image,
        };
        tx.emit(Event::image(
            EventType::Unpublished,
            image,
            revision,
            json!({ "author": author }),
        ));
    }
    Ok(withdrawn.len())
}

/// Reads the bytes that the public will get as strictly as a client's, and gives the event that announces them.
fn validate(snapshot: &Snapshot, site: &Site) -> Result<Event> {
    // A limit that was lowered since the page was saved is no reason to keep it private.
    let page = snapshot.page(&site.clone().with_max_annotations(MAX_ANNOTATIONS))?;
    Page::empty(page.canvas())
        .revise(&page.to_json())
        .map_err(|error| {
            Error::Precondition(format!(
                "page {} cannot be published: {error}",
                snapshot.image.position
            ))
        })?;
    let data = json!({
        "annotationCount": page.annotation_count(),
        "publishedRevision": snapshot.revision,
        "publishedAt": crate::timestamp(snapshot.published_at),
    });
    Ok(Event::image(
        EventType::Published,
        snapshot.image.key,
        snapshot.revision,
        data,
    ))
}
