//! IIIF Content Search, versions 1 and 2, for a manifest or a Collection.

use std::{collections::BTreeMap, ops::Range};

use serde_json::{Value, json};

use super::{PublishedLine, lines::text_body};
use crate::{page::Canvas, search::Span};

pub const HITS_ON_A_PAGE: usize = 100;
const SUGGESTIONS: usize = 20;
/// Before and after a match, in bytes.
const CONTEXT_BYTES: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchApi {
    /// The only one that Mirador 4.0 knows.
    One = 1,
    Two = 2,
}

impl SearchApi {
    fn context(self) -> String {
        format!("http://iiif.io/api/search/{}/context.json", self as u8)
    }
}

/// What a manifest or a Collection declares. The services lie below `owner`.
pub(super) fn services(owner: &str) -> Value {
    let first = |name, kind| json!({ "@id": format!("{owner}/{name}/1"), "@type": kind, "profile": format!("http://iiif.io/api/search/1/{name}") });
    let second = |name, kind| json!({ "id": format!("{owner}/{name}/2"), "type": kind });
    let mut services = json!([
        first("search", "SearchService1"),
        second("search", "SearchService2")
    ]);
    services[0]["service"] = json!([first("autocomplete", "AutoCompleteService1")]);
    services[1]["service"] = json!([second("autocomplete", "AutoCompleteService2")]);
    services
}

pub struct SearchRequest {
    pub api: SearchApi,
    /// The request's address without `page` and `from`. It has a query string.
    pub url: String,
    /// From 0.
    pub page: usize,
    /// The parameters that were sent and are not supported.
    pub ignored: Vec<&'static str>,
}

/// One page of an answer.
#[derive(Default)]
pub struct Hits {
    pub on_pages: Vec<HitsOnPage>,
    /// Of all the answer's pages, if that is known.
    pub total: Option<usize>,
    /// The `from` of the next page, which spares it the hits before.
    pub next: Option<String>,
}

pub struct HitsOnPage {
    pub canvas: Canvas,
    /// Named in the hits of a Collection.
    pub manifest: Option<String>,
    pub lines: Vec<PublishedLine>,
    pub matches: Vec<Vec<Span>>,
}

/// One word of a match.
struct Mark<'a> {
    id: String,
    word: &'a str,
    target: String,
    manifest: Option<&'a str>,
    /// What the line has before the match's part of this word, that part, and what it has after.
    quote: [&'a str; 3],
}

impl SearchRequest {
    pub fn answer(&self, found: &Hits) -> Value {
        let start = self.page.saturating_mul(HITS_ON_A_PAGE);
        let hits: Vec<_> = (found.on_pages.iter())
            .flat_map(|page| {
                page.matches
                    .iter()
                    .map(|spans| (page.marks(spans), page.quote(spans)))
            })
            .collect();
        let address = |page: usize| {
            if page == 0 {
                self.url.to_owned()
            } else {
                format!("{}&page={page}", self.url)
            }
        };
        let link = |id: String| match self.api {
            SearchApi::One => json!(id),
            SearchApi::Two => json!({ "id": id, "type": "AnnotationPage" }),
        };
        let mut whole = match self.api {
            SearchApi::One => json!({ "@type": "sc:Layer", "ignored": self.ignored }),
            SearchApi::Two => {
                json!({ "id": format!("{}#all", self.url), "type": "AnnotationCollection" })
            }
        };
        whole["first"] = link(address(0));
        if let Some(total) = found.total {
            whole["total"] = total.into();
            whole["last"] = link(address(total.saturating_sub(1) / HITS_ON_A_PAGE));
        }
        let marks = hits.iter().flat_map(|(marks, _)| marks);
        let mut answer = match self.api {
            SearchApi::One => json!({
                "@context": ["http://iiif.io/api/presentation/2/context.json", self.api.context()],
                "@id": address(self.page),
                "@type": "sc:AnnotationList",
                "within": whole,
                "resources": marks.map(Mark::resource).collect::<Value>(),
                "hits": hits.iter().map(|(marks, [before, exact, after])| json!({
                    "@type": "search:Hit",
                    "annotations": marks.iter().map(|mark| &*mark.id).collect::<Value>(),
                    "before": before,
                    "match": exact,
                    "after": after,
                })).collect::<Value>(),
            }),
            SearchApi::Two => json!({
                "@context": self.api.context(),
                "id": address(self.page),
                "type": "AnnotationPage",
                "partOf": whole,
                "ignored": self.ignored,
                "items": marks.map(Mark::item).collect::<Value>(),
                "annotations": [{
                    "type": "AnnotationPage",
                    "items": hits.iter().enumerate().map(|(number, (marks, _))| json!({
                        "id": format!("{}#hit-{}", self.url, start.saturating_add(number)),
                        "type": "Annotation",
                        "motivation": "contextualizing",
                        "target": marks.iter().map(Mark::context).collect::<Value>(),
                    })).collect::<Value>(),
                }],
            }),
        };
        answer["startIndex"] = start.into();
        if self.page > 0 && !hits.is_empty() {
            answer["prev"] = link(address(self.page - 1));
        }
        if let Some(from) = &found.next {
            answer["next"] = link(format!(
                "{}&from={from}",
                address(self.page.saturating_add(1))
            ));
        }
        answer
    }

    /// The commonest of these words, in alphabetical order. `search_url` has no query string.
    pub fn suggest(
        &self,
        counts: BTreeMap<String, usize>,
        are_counts_whole: bool,
        search_url: &str,
    ) -> Value {
        let mut words: Vec<_> = counts.into_iter().collect();
        words.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        words.truncate(SUGGESTIONS);
        words.sort();
        let terms = words.iter().map(|(word, count)| {
            let query: String = url::form_urlencoded::byte_serialize(word.as_bytes()).collect();
            let (mut term, name) = match self.api {
                SearchApi::One => (
                    json!({ "match": word, "url": format!("{search_url}?q={query}") }),
                    "count",
                ),
                SearchApi::Two => (json!({ "type": "Term", "value": word }), "total"),
            };
            if are_counts_whole {
                term[name] = (*count).into();
            }
            term
        });
        let (context, terms) = (self.api.context(), terms.collect::<Value>());
        match self.api {
            SearchApi::One => {
                json!({ "@context": context, "@id": self.url, "@type": "search:TermList", "ignored": self.ignored, "terms": terms })
            }
            SearchApi::Two => {
                json!({ "@context": context, "id": self.url, "type": "TermPage", "ignored": self.ignored, "items": terms })
            }
        }
    }
}

impl HitsOnPage {
    fn marks(&self, spans: &[Span]) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for Span { line, range } in spans {
            let line = &self.lines[*line];
            for word in line.words_in(range.clone()) {
                let own = word.range();
                let id = self.canvas.annotation_id(word.key.unwrap_or(line.key));
                marks.push(Mark {
                    id: if word.key.is_some() {
                        id
                    } else {
                        format!("{id}#word-at-{}", own.start)
                    },
                    target: self.canvas.part_uri(word.bounds()),
                    manifest: self.manifest.as_deref(),
                    quote: around(
                        &line.text,
                        own.start.max(range.start)..own.end.min(range.end),
                    ),
                    word: &line.text[own],
                });
            }
        }
        marks
    }

    fn quote(&self, spans: &[Span]) -> [String; 3] {
        let quotes: Vec<_> = spans
            .iter()
            .map(|span| around(&self.lines[span.line].text, span.range.clone()))
            .collect();
        [
            quotes[0][0].to_owned(),
            quotes
                .iter()
                .map(|quote| quote[1])
                .collect::<Vec<_>>()
                .join(" "),
            quotes[quotes.len() - 1][2].to_owned(),
        ]
    }
}

fn around(text: &str, range: Range<usize>) -> [&str; 3] {
    let (from, to) = (
        text.ceil_char_boundary(range.start.saturating_sub(CONTEXT_BYTES)),
        text.floor_char_boundary(range.end + CONTEXT_BYTES),
    );
    [
        &text[from..range.start],
        &text[range.clone()],
        &text[range.end..to],
    ]
}

impl Mark<'_> {
    fn resource(&self) -> Value {
        let body = text_body(self.word);
        let resource = json!({ "@type": "cnt:ContentAsText", "format": body["format"], "chars": body["value"] });
        let on = match self.manifest {
            Some(manifest) => {
                json!({ "@id": self.target, "within": { "@id": manifest, "@type": "sc:Manifest" } })
            }
            None => json!(self.target),
        };
        json!({ "@id": self.id, "@type": "oa:Annotation", "motivation": "sc:painting", "resource": resource, "on": on })
    }

    fn item(&self) -> Value {
        let body = text_body(self.word);
        let target = match self.manifest {
            Some(manifest) => {
                json!({ "id": self.target, "partOf": { "id": manifest, "type": "Manifest" } })
            }
            None => json!(self.target),
        };
        json!({ "id": self.id, "type": "Annotation", "motivation": "supplementing", "body": body, "target": target })
    }

    fn context(&self) -> Value {
        let [prefix, exact, suffix] = self.quote;
        let selector = json!({ "type": "TextQuoteSelector", "prefix": prefix, "exact": exact, "suffix": suffix });
        json!({ "type": "SpecificResource", "source": self.id, "selector": [selector] })
    }
}
