//! What people do to a page: save it, restore an earlier revision, approve it as ground truth.

use std::time::Duration;

use moka::future::Cache;
use scribe_document::{
    metrics::Correction,
    page::{Page, PageError},
};
use scribe_domain::{Author, EventType, ImageKey, Revision, RevisionCause};
use scribe_store::{
    Event, Limit, Transaction,
    images::Image,
    pages::{self, Current, Written, ground_truth, history},
};
use serde_json::json;

use crate::{Actors, Error, Result, blocking};

/// A person's change to the revision that they last saw.
pub struct Edit {
    pub image: Image,
    pub expected: Revision,
    pub author: Author,
}

pub struct Saved {
    /// The page as it was stored.
    pub json: String,
    pub written: Written,
    /// `None` while the page has no baseline.
    pub correction: Option<Correction>,
}

/// Pages as they were last saved here, with their sizes and baselines. An editor saves again within seconds, and need
/// not have the page read and parsed for it. A revision never changes, so a stale entry only loses the swap.
pub(crate) struct Recent(Cache<ImageKey, (usize, Current, Option<Page>)>);

impl Default for Recent {
    fn default() -> Self {
        // In bytes of JSON. A page takes about three times that in memory.
        let cache = Cache::builder()
            .max_capacity(32 << 20)
            .weigher(|_, (bytes, ..): &(usize, _, _)| *bytes as u32);
        Self(cache.time_to_live(Duration::from_secs(60)).build())
    }
}

impl Actors {
    pub async fn save_page(&self, edit: Edit, draft: String) -> Result<Saved> {
        let next = move |stored: &Page| stored.revise(&draft);
        self.on_image(edit.image.key, |actors| {
            revise(actors, edit, RevisionCause::Save, next)
        })
        .await
    }

    pub async fn restore_page(&self, edit: Edit, revision: Revision) -> Result<Saved> {
        let earlier =
            history::page_at(self.store.pool(), &self.site, &edit.image, revision).await?;
        let earlier = earlier.ok_or(Error::NotFound("revision"))?;
        self.on_image(edit.image.key, |actors| {
            revise(actors, edit, RevisionCause::Restore, |_| Ok(earlier))
        })
        .await
    }

    pub async fn mark_ground_truth(
        &self,
        image: ImageKey,
        expected: Revision,
        marked: bool,
    ) -> Result<()> {
        self.on_image(image, |actors| async move {
            let mut tx = actors.store.transaction(image.workspace).await?;
            expect(newest(&mut tx, image).await?, expected)?;
            ground_truth::set(&mut tx, image, marked).await?;
            Ok(tx.commit(Limit::Correction).await?)
        })
        .await
    }
}

/// Refuses work that was meant for another revision than the newest.
pub fn expect(current: Revision, expected: Revision) -> Result<()> {
    if current == expected {
        Ok(())
    } else {
        Err(Error::Stale { current })
    }
}

pub(crate) async fn newest(tx: &mut Transaction, image: ImageKey) -> Result<Revision> {
    pages::lock_revision(tx, image)
        .await?
        .ok_or(Error::NotFound("image"))
}

/// The new page is made before the transaction begins. A baseline changes only together with the revision, so the
/// compare-and-swap also vouches for the correction distance.
async fn revise(
    actors: Actors,
    Edit {
        image,
        expected,
        author,
    }: Edit,
    cause: RevisionCause,
    next: impl FnOnce(&Page) -> Result<Page, PageError> + Send + 'static,
) -> Result<Saved> {
    let (current, baseline) = match actors
        .0
        .recent
        .0
        .remove(&image.key)
        .await
        .filter(|(_, page, _)| page.revision == expected)
    {
        Some((_, current, baseline)) => (current, baseline),
        None => pages::get_with_baseline(actors.store.pool(), &actors.site, &image)
            .await?
            .ok_or(Error::NotFound("image"))?,
    };
    expect(current.revision, expected)?;
    let prepared = blocking(move || -> Result<_> {
        let page = next(&current.page)?;
        let correction = baseline
            .as_ref()
            .map(|baseline| Correction::between(baseline, &page));
        let mut next = current.prepare(&page)?;
        next.correction_distance = correction.map(|correction| correction.distance as i32);
        Ok((
            page.to_json(),
            next.as_current(page),
            next,
            baseline,
            correction,
        ))
    });
    let (json, saved, next, baseline, correction) = prepared.await??;

    let mut tx = actors.store.transaction(image.key.workspace).await?;
    let Some(written) = pages::commit(&mut tx, next, cause, Some(&author)).await? else {
        return Err(Error::Stale {
            current: newest(&mut tx, image.key).await?,
        });
    };
    tx.emit(Event::image(
        EventType::Saved,
        image.key,
        written.revision,
        json!({ "author": author }),
    ));
    tx.commit(Limit::Correction).await?;
    actors
        .0
        .recent
        .0
        .insert(image.key, (json.len(), saved, baseline))
        .await;
    Ok(Saved {
        json,
        written,
        correction,
    })
}
