//! The hits of a manifest or a Collection in page order, a hundred at a time.

use std::collections::BTreeMap;

use scribe_document::{
    presentation::{CollectionId, HITS_ON_A_PAGE, Hits, HitsOnPage, PublishedLine},
    search::{Demand, Query, fold},
};
use scribe_domain::{ImageId, ItemId};
use scribe_store::publications::{self, Subject, collections, text};

use super::matching::Matched;
use crate::{Actors, Result, blocking};

/// Up to so many pages that may match are all read, which gives exact counts.
const FEW_PAGES: usize = 48;
/// Pages are read in growing steps, since a common word fills an answer from the first few.
const FIRST_STEP: usize = 8;
/// One answer reads no more. It may then be short, and has `next`.
const MOST_PAGES: usize = 2000;

pub enum Searched {
    Page(ImageId),
    Item(ItemId),
    Collection(CollectionId),
}

/// Where an answer starts: at a page, after so many hits from there.
#[derive(Clone, Copy)]
pub struct Start {
    pub page: ImageId,
    pub skip: usize,
}

impl Actors {
    /// `None` unless something of it is public. `before` counts the hits before this answer's, and `start` spares reading them.
    pub async fn content_search(
        &self,
        searched: &Searched,
        query: Option<&Query>,
        start: Option<Start>,
        before: usize,
    ) -> Result<Option<Hits>> {
        let _turn = self.turn_to_search().await?;
        let Some(all) = self
            .may_match(searched, &query.map_or(Vec::new(), Query::demands))
            .await?
        else {
            return Ok(None);
        };
        let Some(query) = query else {
            return Ok(Some(Hits {
                total: Some(0),
                ..Hits::default()
            }));
        };
        let (mut unread, mut skip) = start
            .and_then(|start| {
                Some((
                    &all[all.iter().position(|page| *page == start.page)?..],
                    start.skip,
                ))
            })
            .unwrap_or((&all[..], before));
        let (mut hits, mut found, mut step) = (Hits::default(), 0, FIRST_STEP);
        let (counts_all, leaves_unread) = (
            unread.len() <= FEW_PAGES,
            unread.len().saturating_sub(MOST_PAGES),
        );
        while unread.len() > leaves_unread && (counts_all || hits.next.is_none()) {
            let some;
            (some, unread) = unread.split_at(step.min(unread.len()));
            step = (2 * step)
                .min(64)
                .min(HITS_ON_A_PAGE.saturating_sub(found) + FIRST_STEP);
            for Matched { page, mut matches } in self.matching(some, query).await? {
                let skipped = skip.min(matches.len());
                matches.drain(..skipped);
                let room = HITS_ON_A_PAGE.saturating_sub(found);
                (skip, found) = (skip - skipped, found + matches.len());
                if matches.len() > room {
                    hits.next
                        .get_or_insert(format!("{}.{}", page.key.image, skipped + room));
                    matches.truncate(room);
                }
                let manifest = matches!(searched, Searched::Collection(_))
                    .then(|| self.site.item_manifest_id(page.key.item));
                hits.on_pages
                    .extend((!matches.is_empty()).then_some(HitsOnPage {
                        canvas: page.canvas,
                        manifest,
                        lines: page.lines,
                        matches,
                    }));
            }
        }
        match unread.first() {
            Some(page) => drop(hits.next.get_or_insert(format!("{page}.{skip}"))),
            None => hits.total = Some(before.saturating_sub(skip).saturating_add(found)),
        }
        Ok(Some(hits))
    }

    /// How often each word that starts so occurs, and whether that counts every page and not only the first few.
    pub async fn published_words(
        &self,
        searched: &Searched,
        start: &str,
    ) -> Result<Option<(BTreeMap<String, usize>, bool)>> {
        let (_turn, start) = (
            self.turn_to_search().await?,
            fold(start.trim()).replace('\0', ""),
        );
        // Nearly every page has a word that starts with any one letter.
        let is_telling = start.len() > 2;
        let demand = is_telling.then(|| Demand {
            prefixes: [start.clone()].into(),
            ..Demand::default()
        });
        let Some(all) = self.may_match(searched, demand.as_slice()).await? else {
            return Ok(None);
        };
        let pages = text::read(
            self.store.pool(),
            &self.site,
            &all[..all.len().min(FEW_PAGES)],
        )
        .await?;
        blocking(move || {
            let mut counts = BTreeMap::new();
            for text in pages.iter().map(|page| PublishedLine::text_of(&page.lines)) {
                for word in text.suggestions().filter(|word| word.starts_with(&start)) {
                    *counts.entry(word.to_owned()).or_default() += 1;
                }
            }
            Some((counts, all.len() <= FEW_PAGES))
        })
        .await
    }

    async fn may_match(
        &self,
        searched: &Searched,
        demands: &[Demand],
    ) -> Result<Option<Vec<ImageId>>> {
        let db = self.store.pool();
        let (workspace, items) = match searched {
            Searched::Page(image) => {
                return Ok(publications::version(db, Subject::Image(*image))
                    .await?
                    .map(|_| vec![*image]));
            }
            Searched::Item(item) => (text::workspace_of(db, *item).await?, vec![*item]),
            Searched::Collection(id) => {
                let named = collections::all(db, id.workspace).await?;
                let Some((path, _)) = named.iter().find(|(_, address)| **address == id.path) else {
                    return Ok(None);
                };
                let items = collections::items(db, id.workspace, path).await?;
                (
                    Some(id.workspace),
                    items.into_iter().map(|(item, ..)| item).collect(),
                )
            }
        };
        match workspace.filter(|_| !items.is_empty()) {
            Some(workspace) => Ok(Some(
                text::in_order(&self.store, workspace, &items, demands).await?,
            )),
            None => Ok(None),
        }
    }
}
