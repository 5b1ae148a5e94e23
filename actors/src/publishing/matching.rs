//! What the public's searches share: their few turns, and the reading of pages that may match.

use std::{collections::HashMap, time::Duration};

use scribe_document::{
    presentation::PublishedLine,
    search::{Query, Span, Text},
};
use scribe_domain::ImageId;
use scribe_store::publications::text::{self, PublishedText};
use tokio::sync::SemaphorePermit;

use crate::{Actors, Error, Result, blocking};

const PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Matched {
    pub page: PublishedText,
    /// At least one.
    pub matches: Vec<Vec<Span>>,
}

impl Actors {
    /// However many strangers search, they hold only these few connections and threads.
    pub(super) async fn turn_to_search(&self) -> Result<SemaphorePermit<'_>> {
        let turn = tokio::time::timeout(PATIENCE, self.public_searches.acquire()).await;
        turn.ok().and_then(Result::ok).ok_or(Error::Busy)
    }

    pub(super) async fn matching(&self, images: &[ImageId], query: &Query) -> Result<Vec<Matched>> {
        let (db, query) = (self.store.pool(), query.clone());
        let pages = text::read(db, &self.site, images).await?;
        let with_text = |page: PublishedText| (PublishedLine::text_of(&page.lines), page);
        let pages: Vec<_> = blocking(move || pages.into_iter().map(with_text).collect()).await?;

        let open = pages.iter().filter(|(text, _)| query.may_go_beyond(text));
        let open: Vec<_> = open.map(|(_, page)| page.key.image).collect();
        let (mut after, mut later) = (HashMap::new(), HashMap::new());
        if !open.is_empty() {
            after = text::pages_after(db, &open).await?;
            let images: Vec<_> = after.values().flatten().copied().collect();
            later.extend(
                text::read(db, &self.site, &images)
                    .await?
                    .into_iter()
                    .map(|page| (page.key.image, page.lines)),
            );
        }
        let verify = move |(mut text, page): (Text, PublishedText)| {
            let following = after.get(&page.key.image).into_iter().flatten();
            let mut following =
                following.map_while(|image| Some(PublishedLine::text_of(later.get(image)?)));
            if let Some(next) = following.find(Text::has_body) {
                text.continue_on(&next);
            }
            let matches = query.find(&text);
            (!matches.is_empty()).then_some(Matched { page, matches })
        };
        blocking(move || pages.into_iter().filter_map(verify).collect()).await
    }
}
