//! The menus that cite and download an item or a page.

use maud::{Markup, html};
use scribe_document::presentation::{Download, SiteAddress};

use crate::{record::Record, shell::Shell};

pub struct Citation<'a> {
    pub record: &'a Record,
    /// The page and the line.
    pub place: Option<String>,
    /// The revision and its date.
    pub state: Option<String>,
    pub url: String,
}

impl Citation<'_> {
    pub fn reference(&self, shell: &Shell) -> Markup {
        let creators = Vec::from_iter(self.record.values("creator")).join("; ");
        let source = [
            self.record.first("date"),
            shell.site_title(),
            self.record.first("identifier"),
            self.place.as_deref(),
        ];
        html! {
            p.reference {
                @if !creators.is_empty() { bdi { (creators) } ", " }
                cite { bdi { (self.record.title) } }
                @for part in source.into_iter().flatten() { ", " bdi { (part) } }
                ". "
                @if let Some(state) = &self.state { (state) ". " }
                a href=(self.url) { (self.url) }
            }
        }
    }

    pub fn menu(&self, shell: &Shell, line: Option<usize>, explanation: Markup) -> Markup {
        html! {
            details.menu #cite name="menu" {
                summary { span { "Cite" @if let Some(number) = line { span.detail { " line " (number) } } } }
                div.panel {
                    (self.reference(shell))
                    button.copy type="button" { "Copy the reference" }
                    (explanation)
                }
            }
        }
    }
}

pub fn download_links(address: impl Fn(Download) -> SiteAddress, manifest: &str) -> Markup {
    html! {
        ul.files {
            @for download in Download::ALL {
                li {
                    a href=(address(download)) rel="nofollow" {
                        @match download {
                            Download::Text => { "Text" }
                            Download::Pdf => { "PDF" }
                            Download::Tei => { "TEI" }
                        }
                    }
                }
            }
            li { a href=(manifest) { "IIIF manifest" } }
        }
    }
}
