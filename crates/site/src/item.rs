//! An item: its description, and its pages.

use std::collections::HashMap;

use maud::{Markup, html};
use scribe_document::{
    manifest::{Range, RangeItem},
    presentation::{ManifestPage, Resource, SiteAddress},
};
use scribe_domain::ImageId;

use crate::{
    citation::{Citation, download_links},
    metadata::Metadata,
    record::Record,
    scan,
    shell::{Document, Masthead, Paging, Shell},
    wording::{counted, paragraphs},
};

pub struct ItemView {
    pub record: Record,
    /// All that are published. There is at least one.
    pub pages: Vec<ManifestPage>,
    pub paging: Paging,
}

impl ItemView {
    pub const PAGES_PER_PART: usize = 120;

    pub fn render(&self, shell: &Shell) -> String {
        let Self {
            record,
            pages,
            paging,
        } = self;
        let address = SiteAddress::Item(record.item);
        let manifest = shell.presenter.id(Resource::ItemManifest(record.item));
        let extent = counted(pages.len(), "page");
        let summary = Some(record.summary.as_str()).filter(|it| !it.is_empty());
        let holder = shell.trail.last();
        let metadata = Metadata {
            title: &record.title,
            description: summary.or(record.first("description")).unwrap_or(&extent),
            url: Paging::address(&shell.url(&address), paging.part),
            image: pages
                .first()
                .map(|page| shell.presenter.absolute(&scan::source(page, scan::THUMB))),
            kind: "ArchiveComponent",
            part_of: holder.map(|id| {
                (
                    id.path.name(),
                    shell.url(&SiteAddress::Collection(id.clone())),
                )
            }),
            source: Some((record, shell.url(&address))),
        };
        let citation = Citation {
            record,
            place: None,
            state: None,
            url: shell.url(&address),
        };
        let advice = html! { p.byline { "To quote the text, cite its page or line: that reference names the revision." } };
        let shown = pages
            .chunks(Self::PAGES_PER_PART)
            .nth(paging.part - 1)
            .unwrap_or_default();
        let contents = self.contents();
        let main = html! {
            div.column {
                header.opening {
                    (shell.breadcrumbs())
                    h1 dir="auto" { (record.title) }
                    @if let Some(summary) = summary { div.introduction { (paragraphs(summary)) } }
                    (record.table())
                    div.tools {
                        @if let Some(first) = pages.first() {
                            a.primary href=(SiteAddress::page(first.image)) { "Start reading" }
                        }
                        (citation.menu(shell, None, advice))
                        details.menu name="menu" {
                            summary { "Download" }
                            div.panel { (download_links(|file| SiteAddress::ItemFile(record.item, file), &manifest)) }
                        }
                    }
                }
                @if paging.part == 1 && !contents.0.is_empty() {
                    h2.rubric { "Contents" }
                    ul.contents { (contents) }
                }
                h2.rubric { (extent) }
                ol.cards.pages dir=[record.is_right_to_left.then_some("rtl")] {
                    @for page in shown {
                        li { a href=(SiteAddress::page(page.image)) { (scan::thumbnail(page)) bdi { (page.shown_label()) } } }
                    }
                }
                (paging.links(&address.to_string()))
            }
        };
        shell.render(Document {
            title: record.title.clone(),
            is_listed: true,
            masthead: Masthead::WithSearch,
            head: html! {
                (metadata.tags(shell))
                link rel="alternate" type="application/ld+json" href=(manifest);
            },
            main,
        })
    }

    /// An imported table of contents, as far as its pages are published.
    fn contents(&self) -> Markup {
        let imported = self.pages.iter();
        let imported =
            imported.filter_map(|page| Some((page.imported_uri.as_deref()?, page.image)));
        let pages = HashMap::from_iter(imported);
        html! { @for range in &self.record.contents { (entry(range, &pages)) } }
    }
}

fn entry(range: &Range, pages: &HashMap<&str, ImageId>) -> Markup {
    let inside = html! {
        @for item in &range.items {
            @if let RangeItem::Range(range) = item { (entry(range, pages)) }
        }
    };
    html! {
        @if let Some((label, start)) = range.label.text().zip(start(range, pages)) {
            li {
                a href=(SiteAddress::page(start)) { bdi { (label) } }
                @if !inside.0.is_empty() { ul { (inside) } }
            }
        } @else {
            (inside)
        }
    }
}

fn start(range: &Range, pages: &HashMap<&str, ImageId>) -> Option<ImageId> {
    range.items.iter().find_map(|item| match item {
        RangeItem::Canvas { id } => {
            let whole = id.split('#').next().unwrap_or(id);
            pages.get(id.as_str()).or(pages.get(whole)).copied()
        }
        RangeItem::Range(range) => start(range, pages),
    })
}
