//! A page: its scan beside its text.

mod notes;
mod transcript;

use maud::{Markup, html};
pub use notes::Publication;
use scribe_document::{
    geometry::Rect,
    page::Page,
    presentation::{ImagePart, ManifestPage, Passage, Resource, SiteAddress},
};
use scribe_domain::ImageId;
use transcript::Transcript;

use crate::{
    citation::{Citation, download_links},
    marks::{self, Found},
    metadata::Metadata,
    record::Record,
    scan,
    shell::{Document, Masthead, Shell},
    wording::{day, page_name, parameters},
};

pub struct PageView {
    pub record: Record,
    pub canvas: ManifestPage,
    /// As it was asked for.
    pub passage: Passage,
    pub page: Page,
    /// That of `page`.
    pub shown: Publication,
    /// All that can be cited, newest first.
    pub publications: Vec<Publication>,
    pub before: Option<ImageId>,
    pub after: Option<ImageId>,
    /// The query that led here.
    pub query: Option<String>,
    pub found: Vec<Found>,
}

impl PageView {
    pub fn render(&self, shell: &Shell) -> String {
        let Self {
            record,
            canvas,
            shown,
            ..
        } = self;
        let transcript = Transcript::new(&self.page, self.passage, &self.found);
        let line = self
            .passage
            .line
            .and_then(|name| Some((name, transcript.number_of(name)?)));
        let page = page_name(canvas);
        let title = format!("{}, {page}", record.title);
        let item = SiteAddress::Item(record.item);
        let lasting = Passage {
            line: line.map(|(name, _)| name),
            ..canvas.image.into()
        };
        let citation = Citation {
            record,
            place: Some(line.map_or(page.clone(), |(_, number)| format!("{page}, line {number}"))),
            state: Some(format!(
                "Transcription, revision {}, published {}",
                shown.revision,
                day(shown.published_at)
            )),
            url: shell.url(&SiteAddress::Page(Passage {
                revision: Some(shown.revision),
                ..lasting
            })),
        };
        let text = self.page.text();
        let metadata = Metadata {
            title: &title,
            description: &text,
            url: shell.url(&SiteAddress::page(canvas.image)),
            image: Some(shell.presenter.absolute(&scan::source(canvas, scan::THUMB))),
            kind: "ArchiveComponent",
            part_of: Some((&record.title, shell.url(&item))),
            source: Some((record, citation.url.clone())),
        };
        let newest = self.publications.first().unwrap_or(shown);
        let advice = html! {
            p.byline {
                "That address keeps showing this revision. The newest is always at "
                a href=(lasting) { (shell.url(&SiteAddress::Page(lasting))) } "."
                @if line.is_none() && !transcript.is_empty() { " To cite a line, choose its number." }
            }
        };
        let main = html! {
            header.opening.wide {
                (shell.breadcrumbs())
                h1 { a href=(item) { bdi { (record.title) } } span.leaf { ", " bdi { (page) } } }
            }
            div.reader {
                div.tools {
                    (self.pager())
                    span.running-title aria-hidden="true" dir="auto" { (title) }
                    (views())
                    (citation.menu(shell, line.map(|(_, number)| number), advice))
                    (self.downloads(shell))
                }
                (self.scan(&transcript, &title))
                section.text aria-label="Transcription" {
                    @if shown.revision != newest.revision { (shown.superseded(if self.passage.revision.is_some() { lasting } else { canvas.image.into() })) }
                    @if self.passage.line.is_some() && line.is_none() {
                        p.notice { "The line that this address names is not in this revision of the page." }
                    }
                    (self.search_note(shell))
                    div.standing {
                        (shown.status(transcript.is_empty()))
                        @if transcript.marks().any(marks::changes_reading) {
                            label title="With abbreviations expanded, errors corrected, and nothing that was struck out" {
                                input #reading type="checkbox"; " Reading text"
                            }
                        }
                    }
                    div.transcript lang=(record.language_tag().unwrap_or_default()) { (transcript.text()) }
                    div.notes {
                        (marks::key(transcript.marks()))
                        (notes::history(&self.publications, shown, canvas.image))
                        (notes::terms(record))
                        div.printed { (citation.reference(shell)) }
                    }
                }
            }
        };
        shell.render(Document {
            is_listed: shown.revision == newest.revision && self.query.is_none(),
            masthead: Masthead::WithSearch,
            head: metadata.tags(shell),
            title: title.clone(),
            main,
        })
    }

    fn pager(&self) -> Markup {
        let steps = [
            ("prev", "Previous", self.before),
            ("next", "Next", self.after),
        ];
        html! {
            nav.pager aria-label="Pages" dir=[self.record.is_right_to_left.then_some("rtl")] {
                @for (relation, word, page) in steps {
                    @if let Some(page) = page {
                        a class=(relation) rel=(relation) href=(SiteAddress::page(page)) aria-label={ (word) " page" } { span { (word) } }
                    } @else {
                        a class=(relation) role="link" aria-disabled="true" aria-label={ (word) " page" } { span { (word) } }
                    }
                }
            }
        }
    }

    fn scan(&self, transcript: &Transcript<'_>, title: &str) -> Markup {
        let (size, source) = (self.canvas.size, scan::source(&self.canvas, scan::READABLE));
        let larger = Some(scan::source(&self.canvas, scan::ZOOMED)).filter(|it| *it != source);
        let shapes = html! {
            (transcript.outlines())
            (scan::found_words(self.found.iter().flat_map(|line| &line.words)))
        };
        html! {
            section.scan aria-label="Scan" {
                div.window {
                    div.sheet style={ "--ratio:" (size.width) "/" (size.height) } {
                        img src=(source) data-larger=[larger.as_ref()] alt={ "Scan of " (title) };
                        (scan::overlay(Rect::new(0, 0, size.width, size.height), shapes))
                    }
                }
                div.zoom { a href=(larger.as_ref().unwrap_or(&source)) { "Full size" } }
            }
        }
    }

    fn downloads(&self, shell: &Shell) -> Markup {
        let (image, item) = (self.canvas.image, self.record.item);
        let manifest = |resource| shell.presenter.id(resource);
        let own = Resource::Image(image, ImagePart::Manifest);
        html! {
            details.menu name="menu" {
                summary { "Download" }
                div.panel {
                    h2.rubric { "This page" }
                    (download_links(|file| SiteAddress::PageFile(image, self.passage.revision, file), &manifest(own)))
                    h2.rubric { "The whole item" }
                    (download_links(|file| SiteAddress::ItemFile(item, file), &manifest(Resource::ItemManifest(item))))
                }
            }
        }
    }

    fn search_note(&self, shell: &Shell) -> Markup {
        html! {
            @if let Some(query) = &self.query {
                p.notice {
                    @if self.found.is_empty() { "Nothing on this page matches " } @else { "Marked: " }
                    q { bdi { (query) } } ". "
                    @if shell.site.is_some() {
                        a href={ (SiteAddress::Search(shell.workspace)) "?" (parameters(&[("q", query)])) } { "All results" }
                    }
                }
            }
        }
    }
}

/// The style sheet follows the choice.
fn views() -> Markup {
    html! {
        div.views role="radiogroup" aria-label="Show" {
            @for (id, word) in [("both", "Both"), ("only-scan", "Scan"), ("only-text", "Text")] {
                label { input id=(id) type="radio" name="view" checked[id == "both"]; (word) }
            }
        }
    }
}
