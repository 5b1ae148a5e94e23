//! The search page.

use maud::{Markup, html};
use scribe_document::{
    geometry::{CanvasSpace, Rect},
    presentation::{ManifestPage, Passage, Picture, SiteAddress},
};
use scribe_domain::CollectionPath;

use crate::{
    marks::{Found, marked},
    record::{Record, shown_label},
    scan,
    shell::{Document, Masthead, Paging, Shell},
    wording::{counted, page_name, parameters},
};

const LINES_PER_HIT: usize = 3;

/// As it was sent.
#[derive(Clone, Default)]
pub struct SearchForm {
    pub query: String,
    /// A collection's public address.
    pub collection: String,
    /// Such as `Creator: Ada`.
    pub field: String,
}

/// What a search can be narrowed to.
#[derive(Default)]
pub struct Choices {
    /// Public addresses, each after the one that holds it, with how deep it lies.
    pub collections: Vec<(CollectionPath, usize)>,
    /// Labels, and some of their values.
    pub fields: Vec<(String, Vec<String>)>,
}

pub struct Hit {
    pub record: Record,
    pub canvas: ManifestPage,
    pub lines: Vec<Found>,
}

pub enum Outcome {
    NotAsked,
    Refused(String),
    Hits {
        hits: Vec<Hit>,
        total: usize,
        is_total_exact: bool,
        paging: Paging,
    },
}

pub struct SearchView<'a> {
    pub form: SearchForm,
    pub choices: &'a Choices,
    pub outcome: Outcome,
}

impl SearchView<'_> {
    pub fn render(&self, shell: &Shell) -> String {
        let SearchForm {
            query,
            collection,
            field,
        } = &self.form;
        let address = SiteAddress::Search(shell.workspace);
        let asked = parameters(&[("q", query), ("collection", collection), ("field", field)]);
        let advice = html! {
            p.byline {
                "A page must have every word. Put a phrase in quotation marks, and end a word with * to find all that begin so."
            }
        };
        let main = html! {
            div.column.narrow {
                header.opening {
                    h1 { "Search" }
                    form.search role="search" action=(address) {
                        input type="search" name="q" dir="auto" value=(query) aria-label="Search the transcriptions" required;
                        button { "Search" }
                        div.narrowing { (self.narrowing()) }
                    }
                }
                @match &self.outcome {
                    Outcome::NotAsked => { (advice) }
                    Outcome::Refused(why) => { p.notice role="alert" { "This cannot be searched for: " (why) "." } (advice) }
                    Outcome::Hits { total: 0, .. } => { h2.rubric { "No page matches" } (advice) }
                    Outcome::Hits { hits, total, is_total_exact, paging } => {
                        h2.rubric { @if !is_total_exact { "About " } (counted(*total, "page")) }
                        ol.hits { @for hit in hits { (hit.entry(query)) } }
                        (paging.links(&format!("{address}?{asked}")))
                    }
                }
            }
        };
        shell.render(Document {
            title: if query.is_empty() {
                "Search".into()
            } else {
                format!("{query} · Search")
            },
            is_listed: false,
            masthead: Masthead::Name,
            head: html! {},
            main,
        })
    }

    fn narrowing(&self) -> Markup {
        let (
            form,
            Choices {
                collections,
                fields,
            },
        ) = (&self.form, self.choices);
        let fields = Vec::from_iter(fields.iter().filter(|(_, values)| !values.is_empty()));
        let spelled = |label: &str, value: &str| format!("{label}: {value}");
        let is_offered = form.field.is_empty()
            || fields
                .iter()
                .any(|(label, values)| values.iter().any(|it| spelled(label, it) == form.field));
        html! {
            @if !collections.is_empty() {
                label {
                    "Collection"
                    select name="collection" {
                        option value="" { "All" }
                        @for (address, depth) in collections {
                            option value=(address) selected[address.as_str() == form.collection] {
                                ("\u{2003}".repeat(*depth)) (address.name())
                            }
                        }
                    }
                }
            }
            @if !fields.is_empty() || !is_offered {
                label {
                    "Described as"
                    select name="field" {
                        option value="" { "Anything" }
                        @if !is_offered { option selected { (form.field) } }
                        @for (label, values) in fields {
                            optgroup label=(shown_label(label)) {
                                @for value in values {
                                    @let field = spelled(label, value);
                                    option value=(field) selected[field == form.field] { (value) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

impl Hit {
    fn entry(&self, query: &str) -> Markup {
        let asked = parameters(&[("q", query)]);
        let link = |line: Option<&Found>| {
            let line = line.map(|it| it.line);
            format!(
                "{}?{asked}",
                Passage {
                    line,
                    ..self.canvas.image.into()
                }
            )
        };
        html! {
            li {
                h3 { a href=(link(self.lines.first())) { bdi { (self.record.title) } span.leaf { ", " bdi { (page_name(&self.canvas)) } } } }
                p.byline { (self.record.byline()) }
                @for (at, line) in self.lines.iter().take(LINES_PER_HIT).enumerate() {
                    a.snippet href=(link(Some(line))) dir="auto" lang=(self.record.language_tag().unwrap_or_default()) {
                        @if at == 0 { (self.line_image(line)) }
                        (marked(&line.text, &[], &line.matches))
                    }
                }
                @if self.lines.len() > LINES_PER_HIT {
                    p.byline { "and " (counted(self.lines.len() - LINES_PER_HIT, "more line")) }
                }
            }
        }
    }

    /// Another server's image is cut by that server or by the browser, so that a stranger's search makes Scribe fetch nothing.
    fn line_image(&self, line: &Found) -> Markup {
        let (canvas, size) = (&self.canvas, self.canvas.size);
        let window = scan::line_window(line.bounds, size);
        let cut = match &canvas.picture {
            Picture::Upload(_) => Some(SiteAddress::LineImage(canvas.image, line.line).to_string()),
            Picture::Imported(imported) => imported.image.part_url(size, window),
            Picture::Remote(_) => None,
        };
        let (source, shown) = match cut {
            Some(source) => (source, window),
            None => (
                scan::source(canvas, scan::READABLE),
                Rect::new(0, 0, size.width, size.height),
            ),
        };
        html! {
            span.cutting.tall[window.height > window.width] style={ "--ratio:" (window.width) "/" (window.height) } {
                img src=(source) alt="" loading="lazy" style=(placement(shown, window));
                (scan::overlay(window, scan::found_words(&line.words)))
            }
        }
    }
}

/// The style that lays an image of `shown` under a box that shows `window`.
fn placement(shown: Rect<CanvasSpace>, window: Rect<CanvasSpace>) -> String {
    let percent = |length: u32, whole: u32| 100.0 * f64::from(length) / f64::from(whole.max(1));
    format!(
        "left:-{:.2}%;top:-{:.2}%;width:{:.2}%;height:{:.2}%",
        percent(window.x - shown.x, window.width),
        percent(window.y - shown.y, window.height),
        percent(shown.width, window.width),
        percent(shown.height, window.height)
    )
}
