//! A search of all that a workspace has published.

use std::ops::Range;

use scribe_document::{
    geometry::{CanvasSpace, Rect, Size},
    page::AnnotationKey,
    search::{Query, by_line},
};
use scribe_domain::{ImageId, ImageKey, WorkspaceId};
use scribe_store::publications::text::{self, Narrowing, RANKED};

use super::matching::Matched;
use crate::{Actors, Result};

/// So many more pages are read than are shown, so that a short list has an exact length.
const READ_AHEAD: usize = 12;

pub struct PublishedHits {
    /// Unless it is exact, it counts pages that have yet to be read, and at most 1,000.
    pub total: usize,
    pub is_total_exact: bool,
    pub pages: Vec<PublishedHit>,
}

pub struct PublishedHit {
    pub image: ImageKey,
    pub position: i32,
    pub canvas: Size<CanvasSpace>,
    pub lines: Vec<HitLine>,
}

pub struct HitLine {
    pub key: AnnotationKey,
    pub text: String,
    pub bounds: Rect<CanvasSpace>,
    /// In bytes, in order and apart.
    pub matches: Vec<Range<usize>>,
    pub words: Vec<Rect<CanvasSpace>>,
}

impl Actors {
    /// First the pages that have the words side by side, or often.
    pub async fn search_published(
        &self,
        workspace: WorkspaceId,
        query: &Query,
        narrowing: &Narrowing,
        skip: usize,
        limit: usize,
    ) -> Result<PublishedHits> {
        let _turn = self.turn_to_search().await?;
        let candidates = text::ranked(
            &self.store,
            workspace,
            narrowing,
            &query.demands(),
            &query.telling_terms(),
        )
        .await?;
        let (mut unread, mut found, mut pages) = (&candidates[..], 0, Vec::new());
        let end = skip.saturating_add(limit);
        while found < end && !unread.is_empty() {
            let some;
            (some, unread) = unread.split_at(unread.len().min((end - found).min(100) + READ_AHEAD));
            for matched in self.matching(some, query).await? {
                pages.extend(
                    (skip..end)
                        .contains(&found)
                        .then(|| PublishedHit::from(matched)),
                );
                found += 1;
            }
        }
        Ok(PublishedHits {
            total: found + unread.len(),
            is_total_exact: unread.is_empty() && candidates.len() < RANKED,
            pages,
        })
    }

    pub async fn find_on_published_page(
        &self,
        image: ImageId,
        query: &Query,
    ) -> Result<Vec<HitLine>> {
        let _turn = self.turn_to_search().await?;
        let matched = self.matching(&[image], query).await?.pop();
        Ok(matched.map_or(Vec::new(), |it| PublishedHit::from(it).lines))
    }
}

impl From<Matched> for PublishedHit {
    fn from(Matched { page, matches }: Matched) -> Self {
        let lines = by_line(matches.concat()).into_iter().map(|(at, matches)| {
            let line = &page.lines[at];
            let mut words: Vec<_> = matches
                .iter()
                .flat_map(|range| line.words_in(range.clone()))
                .map(|word| word.bounds())
                .collect();
            words.dedup();
            HitLine {
                key: line.key,
                text: line.text.clone(),
                bounds: line.bounds(),
                matches,
                words,
            }
        });
        Self {
            lines: lines.collect(),
            image: page.key,
            position: page.position,
            canvas: page.canvas.size(),
        }
    }
}
