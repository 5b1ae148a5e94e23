//! The front page, a collection, the sitemap and the logo.

use std::sync::Arc;

use scribe_actors::publishing::manifest_page;
use scribe_document::presentation::{CollectionId, ManifestPage, SiteAddress};
use scribe_domain::{ItemId, WorkspaceId};
use scribe_imaging::Format;
use scribe_site::{Card, CollectionEntry, Listing, Paging, Shell};
use scribe_store::publications::{self, browsing, sites};

use super::{
    overview::{Contents, Overview},
    visit::{HTML, Visit, prepare},
};
use crate::{
    error::Reply,
    http::{prepared::Prepared, public::nothing_published},
};

const ITEMS_PER_PART: usize = 48;
/// With their items, well within the 50,000 addresses that one file may hold.
const PAGES_PER_SITEMAP: usize = 10_000;
const XML: &str = "application/xml; charset=utf-8";

pub async fn front(visit: &Visit, workspace: WorkspaceId) -> Reply<Arc<Prepared>> {
    let overview = Overview::of(visit, workspace).await?;
    let site = overview.site.clone().ok_or_else(nothing_published)?;
    let contents = overview.contents(&Default::default());
    list(visit, visit.shell(workspace, Some(site)), None, contents).await
}

pub async fn collection(visit: &Visit, id: &CollectionId) -> Reply<Arc<Prepared>> {
    let overview = Overview::of(visit, id.workspace).await?;
    let path = overview.path(id.path.as_str());
    let contents = overview.contents(path.ok_or_else(nothing_published)?);
    let mut shell = visit.shell_within(id.workspace, Some(&id.path)).await?;
    shell.trail.pop();
    list(visit, shell, Some(id.clone()), contents).await
}

async fn list(
    visit: &Visit,
    shell: Shell,
    collection: Option<CollectionId>,
    contents: Contents,
) -> Reply<Arc<Prepared>> {
    let (db, part) = (visit.app.store.pool(), visit.part()?.unwrap_or(1));
    let paging = Paging::new(part, contents.own_items, ITEMS_PER_PART);
    let paging = paging.ok_or_else(nothing_published)?;
    let (places, skip) = (&contents.own_places, (part - 1) * ITEMS_PER_PART);
    let mut cards = Vec::new();
    for item in browsing::items(db, shell.workspace, places, skip, ITEMS_PER_PART).await? {
        if let Some(first) = publications::snapshot(db, item.first_page).await? {
            cards.push(Card {
                record: visit.record(first.image.key).await?.0,
                first_page: manifest_page(&first.image)?,
                pages: item.pages as usize,
            });
        }
    }
    let has_covers = part == 1 && contents.inside.len() <= ITEMS_PER_PART;
    let mut inside = Vec::new();
    for inner in contents.inside {
        inside.push(CollectionEntry {
            id: inner.id,
            items: inner.items,
            pages: inner.pages,
            cover: if has_covers {
                cover(visit, inner.oldest_item).await?
            } else {
                None
            },
        });
    }
    let listing = Listing {
        collection,
        items: contents.items,
        pages: contents.pages,
        inside,
        cards,
        paging,
    };
    prepare(HTML, move || listing.render(&shell)).await
}

async fn cover(visit: &Visit, item: ItemId) -> Reply<Option<ManifestPage>> {
    let db = visit.app.store.pool();
    let Some(first) = browsing::first_page(db, item).await? else {
        return Ok(None);
    };
    let first = publications::snapshot(db, first).await?;
    Ok(first.map(|it| manifest_page(&it.image)).transpose()?)
}

/// For a large site, an index of its parts.
pub async fn sitemap(visit: &Visit, workspace: WorkspaceId) -> Reply<Arc<Prepared>> {
    let overview = Overview::of(visit, workspace).await?;
    let (asked, presenter) = (visit.part()?, visit.app.actors.presenter.clone());
    let pages = overview.contents(&Default::default()).pages;
    let paging = Paging::new(asked.unwrap_or(1), pages, PAGES_PER_SITEMAP);
    let paging = paging.filter(|_| overview.site.is_some());
    let Paging { part, parts } = paging.ok_or_else(nothing_published)?;
    if asked.is_none() && parts > 1 {
        let index = move || scribe_site::sitemap_index(&presenter, workspace, parts);
        return prepare(XML, index).await;
    }
    let mut entries = Vec::new();
    if part == 1 {
        let collections = overview.choices.collections.iter();
        let collections =
            collections.filter_map(|(it, _)| CollectionId::new(workspace, it.clone()));
        entries.push((SiteAddress::Front(workspace), None));
        entries.extend(collections.map(|id| (SiteAddress::Collection(id), None)));
    }
    let (db, skip) = (visit.app.store.pool(), (part - 1) * PAGES_PER_SITEMAP);
    for page in browsing::pages(db, workspace, skip, PAGES_PER_SITEMAP).await? {
        let item = (SiteAddress::Item(page.item), None);
        entries.extend(page.is_first_of_item.then_some(item));
        entries.push((SiteAddress::page(page.image), Some(page.published_at)));
    }
    prepare(XML, move || scribe_site::sitemap(&presenter, &entries)).await
}

pub async fn logo(visit: &Visit, workspace: WorkspaceId) -> Reply<Arc<Prepared>> {
    visit.site(workspace).await?.ok_or_else(nothing_published)?;
    let logo = sites::logo(visit.app.store.pool(), workspace).await?;
    let format = Format::sniff(&logo).map_err(|_| nothing_published())?;
    prepare(format.media_type(), move || logo).await
}
