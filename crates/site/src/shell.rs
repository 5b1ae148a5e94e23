//! What surrounds every page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use scribe_document::presentation::{CollectionId, Presenter, SiteAddress};
use scribe_domain::{SiteProfile, WorkspaceId};

use crate::wording::paragraphs;

pub struct Shell {
    pub presenter: Presenter,
    /// The tags that load the styles and the script.
    pub assets: &'static str,
    pub workspace: WorkspaceId,
    /// `None` while the site is closed.
    pub site: Option<SiteProfile>,
    /// The public collections that lead to the page, from the top.
    pub trail: Vec<CollectionId>,
}

pub(crate) struct Document {
    pub title: String,
    /// Whether a search engine may list it, once the site is open.
    pub is_listed: bool,
    pub masthead: Masthead,
    pub head: Markup,
    pub main: Markup,
}

/// What stands above the page while the site is open.
#[derive(PartialEq)]
pub(crate) enum Masthead {
    None,
    Name,
    WithSearch,
}

/// One part of a long list. They count from 1.
#[derive(Clone, Copy)]
pub struct Paging {
    pub part: usize,
    pub parts: usize,
}

impl Shell {
    pub(crate) fn url(&self, address: &SiteAddress) -> String {
        self.presenter.site_url(address)
    }

    pub(crate) fn site_title(&self) -> Option<&str> {
        self.site.as_ref().map(SiteProfile::shown_title)
    }

    pub(crate) fn render(&self, document: Document) -> String {
        let title = match self.site_title().filter(|it| *it != document.title) {
            Some(site) => format!("{} · {site}", document.title),
            None => document.title,
        };
        let head = html! {
            @if !document.is_listed || self.site.is_none() {
                meta name="robots" content="noindex";
            }
            (document.head)
        };
        let body = html! {
            @if let Some(site) = self.site.as_ref().filter(|_| document.masthead != Masthead::None) {
                header.masthead {
                    a.skip href="#content" { "Skip to the content" }
                    a.name href=(SiteAddress::Front(self.workspace)) {
                        @if site.has_logo { img src=(SiteAddress::Logo(self.workspace)) alt=""; }
                        bdi { (site.shown_title()) }
                    }
                    @if document.masthead == Masthead::WithSearch { (self.search_box(None)) }
                }
            }
            main #content { (document.main) }
            @if let Some(site) = self.site.as_ref().filter(|site| !site.contact.is_empty()) {
                footer.colophon {
                    h2.rubric { "Contact" }
                    (paragraphs(&site.contact))
                }
            }
        };
        whole(self.assets, &title, head, body)
    }

    /// Nothing while the site is closed.
    pub(crate) fn search_box(&self, within: Option<&CollectionId>) -> Markup {
        let label = match within {
            Some(_) => "Search this collection",
            None => "Search the transcriptions",
        };
        html! {
            @if self.site.is_some() {
                form.search role="search" action=(SiteAddress::Search(self.workspace)) {
                    input type="search" name="q" dir="auto" aria-label=(label) placeholder=(label) required;
                    @if let Some(collection) = within {
                        input type="hidden" name="collection" value=(collection.path);
                    }
                    button { "Search" }
                }
            }
        }
    }

    pub(crate) fn breadcrumbs(&self) -> Markup {
        let front = (SiteAddress::Front(self.workspace), "Home");
        let collections = self.trail.iter();
        let collections =
            collections.map(|it| (SiteAddress::Collection(it.clone()), it.path.name()));
        let front = self.site.as_ref().map(|_| front);
        let steps = Vec::from_iter(front.into_iter().chain(collections));
        html! {
            @if !steps.is_empty() {
                nav.trail aria-label="Breadcrumbs" {
                    ol { @for (address, name) in &steps { li { a href=(address) { bdi { (name) } } } } }
                }
            }
        }
    }
}

impl Paging {
    /// `None` if there is no such part. An empty list has one.
    pub fn new(part: usize, entries: usize, per_part: usize) -> Option<Self> {
        let parts = entries.div_ceil(per_part).max(1);
        (1..=parts).contains(&part).then_some(Self { part, parts })
    }

    /// `first` is the address of the first part.
    pub(crate) fn address(first: &str, part: usize) -> String {
        match (part, first.contains('?')) {
            (1, _) => first.to_owned(),
            (_, true) => format!("{first}&page={part}"),
            (_, false) => format!("{first}?page={part}"),
        }
    }

    pub(crate) fn links(self, first: &str) -> Markup {
        let Self { part, parts } = self;
        let is_shown = |other: usize| other == 1 || other == parts || other.abs_diff(part) <= 2;
        html! {
            @if parts > 1 {
                nav.paging aria-label="Parts of this list" {
                    @if part > 1 { a rel="prev" href=(Self::address(first, part - 1)) { "Previous" } }
                    @for other in 1..=parts {
                        @if is_shown(other) {
                            a href=(Self::address(first, other)) aria-current=[(other == part).then_some("page")] { (other) }
                        } @else if is_shown(other - 1) {
                            span { "…" }
                        }
                    }
                    @if part < parts { a rel="next" href=(Self::address(first, part + 1)) { "Next" } }
                }
            }
        }
    }
}

/// It names no site, so what is private looks the same as what never was.
pub fn failure(assets: &str, title: &str, explanation: &str) -> String {
    let head = html! { meta name="robots" content="noindex"; };
    let body = html! { main { div.column.failure { h1 { (title) } p { (explanation) } } } };
    whole(assets, title, head, body)
}

fn whole(assets: &str, title: &str, head: Markup, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) }
                (head)
                (PreEscaped(assets))
            }
            body { (body) }
        }
    };
    page.into_string()
}
