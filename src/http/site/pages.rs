//! An item, a page, and the image of a line.

use std::sync::Arc;

use scribe_actors::{
    blocking,
    publishing::{PublishedPage, manifest_page},
};
use scribe_document::{
    geometry::{CanvasSpace, Rect},
    page::Page,
    presentation::{LineName, Passage},
};
use scribe_domain::{ImageId, ItemId, TextStatus};
use scribe_imaging::Format;
use scribe_site::{Found, ItemView, PageView, Paging, Publication, line_window};
use scribe_store::publications::{self, browsing, revisions};

use super::visit::{HTML, Visit, prepare};
use crate::{
    error::Reply,
    http::{prepared::Prepared, public::nothing_published},
};

/// How far back a line is looked for once it has been joined to another, or read again.
const REVISIONS_SEARCHED: usize = 10;

pub async fn item(visit: &Visit, item: ItemId) -> Reply<Arc<Prepared>> {
    let images = publications::images(visit.app.store.pool(), item).await?;
    let first = images.first().ok_or_else(nothing_published)?.key;
    let part = visit.part()?.unwrap_or(1);
    let paging = Paging::new(part, images.len(), ItemView::PAGES_PER_PART);
    let paging = paging.ok_or_else(nothing_published)?;
    let (record, about) = visit.record(first).await?;
    let shell = visit.shell_within(first.workspace, about.collection.as_ref());
    let shell = shell.await?;
    let pages = blocking(move || images.iter().map(manifest_page).collect::<Result<_, _>>());
    let view = ItemView {
        record,
        pages: pages.await??,
        paging,
    };
    prepare(HTML, move || view.render(&shell)).await
}

/// `search` is the query that led here, and what it matched.
pub async fn page(
    visit: &Visit,
    passage: Passage,
    search: Option<(String, Vec<Found>)>,
) -> Reply<Arc<Prepared>> {
    let (db, actors) = (visit.app.store.pool(), &visit.app.actors);
    let published = actors.published_page(passage.image, passage.revision);
    let mut published = published.await?.ok_or_else(nothing_published)?;
    let all = revisions::list(db, &published.now).await?;
    if let Some(line) = passage.line.filter(|_| passage.revision.is_none())
        && bounds_of(&published.page, line).await?.is_none()
    {
        for earlier in all.iter().skip(1).take(REVISIONS_SEARCHED) {
            let earlier = actors.published_page(passage.image, Some(earlier.revision));
            let earlier = earlier.await?.ok_or_else(nothing_published)?;
            if bounds_of(&earlier.page, line).await?.is_some() {
                published = earlier;
                break;
            }
        }
    }
    let PublishedPage {
        now,
        revision,
        page,
    } = published;
    let publications = Vec::from_iter(all.iter().map(|it| Publication {
        revision: it.revision,
        published_at: it.published_at,
        status: it.status,
        scan_is_replaced: it.scan_is_replaced,
    }));
    let shown = publications.iter().find(|it| it.revision == revision);
    let shown = shown.copied().unwrap_or(Publication {
        revision,
        published_at: now.published_at,
        status: TextStatus::Unknown,
        scan_is_replaced: false,
    });
    let (record, about) = visit.record(now.image.key).await?;
    let shell = visit.shell_within(now.image.key.workspace, about.collection.as_ref());
    let shell = shell.await?;
    let (before, after) = browsing::neighbours(db, &now.image).await?;
    let (query, found) = search.filter(|_| revision == now.revision).unzip();
    let view = PageView {
        record,
        canvas: manifest_page(&now.image)?,
        passage,
        page,
        shown,
        publications,
        before,
        after,
        query,
        found: found.unwrap_or_default(),
    };
    prepare(HTML, move || view.render(&shell)).await
}

pub async fn line_image(visit: &Visit, image: ImageId, line: LineName) -> Reply<Arc<Prepared>> {
    let actors = &visit.app.actors;
    let published = actors.published_page(image, None).await?;
    let PublishedPage { now, page, .. } = published.ok_or_else(nothing_published)?;
    let bounds = bounds_of(&page, line).await?;
    let window = line_window(bounds.ok_or_else(nothing_published)?, now.image.size);
    let jpeg = actors.cutting(now.image, window).await?;
    let jpeg = jpeg.ok_or_else(nothing_published)?;
    prepare(Format::Jpeg.media_type(), move || jpeg).await
}

async fn bounds_of(page: &Page, name: LineName) -> Reply<Option<Rect<CanvasSpace>>> {
    let page = page.clone();
    let lines = blocking(move || page.placed_lines()).await?;
    let line = lines.iter().find(|line| LineName::from(line.key) == name);
    Ok(line.map(|line| line.bounds))
}
