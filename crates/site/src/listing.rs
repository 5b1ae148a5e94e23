//! The front page, and a collection.

use maud::{Markup, html};
use scribe_document::presentation::{CollectionId, ManifestPage, SiteAddress};

use crate::{
    metadata::Metadata,
    record::Record,
    scan,
    shell::{Document, Masthead, Paging, Shell},
    wording::{counted, paragraphs},
};

pub struct CollectionEntry {
    pub id: CollectionId,
    /// In it or below it.
    pub items: usize,
    pub pages: usize,
    pub cover: Option<ManifestPage>,
}

pub struct Card {
    pub record: Record,
    pub first_page: ManifestPage,
    pub pages: usize,
}

pub struct Listing {
    /// `None` for the front page.
    pub collection: Option<CollectionId>,
    /// In all, with those of the collections inside.
    pub items: usize,
    pub pages: usize,
    pub inside: Vec<CollectionEntry>,
    pub cards: Vec<Card>,
    pub paging: Paging,
}

impl Listing {
    pub fn render(&self, shell: &Shell) -> String {
        let site = shell.site.as_ref();
        let (address, title, introduction) = match (&self.collection, site) {
            (Some(id), _) => (SiteAddress::Collection(id.clone()), id.path.name(), ""),
            (None, site) => (
                SiteAddress::Front(shell.workspace),
                shell.site_title().unwrap_or_default(),
                site.map_or("", |site| site.introduction.as_str()),
            ),
        };
        let (is_front, is_first) = (self.collection.is_none(), self.paging.part == 1);
        let extent = extent(self.items, self.pages);
        let logo = site.filter(|site| is_front && site.has_logo);
        let logo = logo.map(|_| shell.url(&SiteAddress::Logo(shell.workspace)));
        let cover = self.cards.first().map(|card| &card.first_page);
        let cover = cover.or(self.inside.iter().find_map(|entry| entry.cover.as_ref()));
        let metadata = Metadata {
            title,
            description: if introduction.is_empty() {
                &extent
            } else {
                introduction
            },
            url: Paging::address(&shell.url(&address), self.paging.part),
            image: logo
                .clone()
                .or(cover.map(|page| shell.presenter.absolute(&scan::source(page, scan::THUMB)))),
            kind: if is_front { "WebSite" } else { "Collection" },
            part_of: None,
            source: None,
        };
        let main = html! {
            div.column {
                header.opening.front[is_front] {
                    @if !is_front { (shell.breadcrumbs()) }
                    @if logo.is_some() { img.emblem src=(SiteAddress::Logo(shell.workspace)) alt=""; }
                    h1 dir="auto" { (title) }
                    @if is_first && !introduction.is_empty() { div.introduction { (paragraphs(introduction)) } }
                    (shell.search_box(self.collection.as_ref()))
                    p.byline {
                        @if self.items == 0 { "Nothing has been published here yet." } @else { (extent) }
                        @if let Some(id) = &self.collection {
                            " · " a href=(shell.presenter.collection_url(id)) { "IIIF collection" }
                        }
                    }
                }
                @if is_first && !self.inside.is_empty() { (self.collections()) }
                @if !self.cards.is_empty() { (self.cards()) }
                (self.paging.links(&address.to_string()))
            }
        };
        shell.render(Document {
            title: title.to_owned(),
            is_listed: true,
            masthead: if is_front {
                Masthead::None
            } else {
                Masthead::Name
            },
            head: metadata.tags(shell),
            main,
        })
    }

    fn collections(&self) -> Markup {
        html! {
            h2.rubric { "Collections" }
            ul.collections {
                @for entry in &self.inside {
                    li {
                        a href=(SiteAddress::Collection(entry.id.clone())) {
                            @if let Some(cover) = &entry.cover { (scan::thumbnail(cover)) }
                            div {
                                bdi { (entry.id.path.name()) }
                                p.byline { (extent(entry.items, entry.pages)) }
                            }
                        }
                    }
                }
            }
        }
    }

    fn cards(&self) -> Markup {
        html! {
            h2.rubric { "Items" }
            ul.cards {
                @for Card { record, first_page, pages } in &self.cards {
                    li {
                        a href=(SiteAddress::Item(record.item)) {
                            (scan::thumbnail(first_page))
                            span.title dir="auto" { (record.title) }
                        }
                        p.byline { (record.byline()) }
                        p.byline { (counted(*pages, "page")) }
                    }
                }
            }
        }
    }
}

fn extent(items: usize, pages: usize) -> String {
    format!("{}, {}", counted(items, "item"), counted(pages, "page"))
}
