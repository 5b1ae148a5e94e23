//! IIIF Content Search, versions 1 and 2, over the published pages of one manifest.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    page::{Canvas, Page, PlacedLine},
    search::{PAGES_AHEAD, Query, Span, Text, fold},
};

const HITS_ON_A_PAGE: usize = 100;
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

/// What a manifest declares. `owner` is its id without `/manifest`.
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

pub struct SearchRequest<'a> {
    pub api: SearchApi,
    /// The request's address without its `page` parameter. It has a query string.
    pub url: &'a str,
    /// From 0.
    pub page: usize,
    /// The parameters that were sent and are not supported.
    pub ignored: Vec<&'a str>,
}

struct ManifestPage {
    position: i32,
    canvas: Canvas,
    lines: Vec<PlacedLine>,
    text: Text,
}

/// Pages, ready to be searched.
#[derive(Default)]
pub struct Searchable(Vec<ManifestPage>);

/// One word of a match.
struct Mark<'a> {
    id: String,
    word: &'a str,
    target: String,
    /// What the line has before the match's part of this word, that part, and what it has after.
    quote: [&'a str; 3],
}

impl Searchable {
    /// In their order. `position` is in the item, so that no word is joined over a page that is not published.
    pub fn add(&mut self, position: i32, page: &Page) {
        let lines = page.placed_lines();
        let text = Text::of(lines.iter().map(|line| (&*line.text, &line.hints)));
        let before = self.0.iter_mut().rev().zip(1..=PAGES_AHEAD);
        let mut before = before.take_while(|(shown, back)| shown.position + back == position);
        if let Some((last, _)) = before.find(|(shown, _)| shown.text.has_body())
            && text.has_body()
        {
            last.text.continue_on(&text);
        }
        self.0.push(ManifestPage {
            canvas: page.canvas().clone(),
            position,
            text,
            lines,
        });
    }

    /// Roughly, in memory.
    pub fn bytes(&self) -> usize {
        self.0
            .iter()
            .flat_map(|shown| &shown.lines)
            .map(|line| 2 * line.text.len() + 250 * line.words.len())
            .sum()
    }

    /// Without a query there are no hits.
    pub fn search(&self, query: Option<&Query>, request: &SearchRequest<'_>) -> Value {
        let find = |shown: &ManifestPage| {
            query
                .map(|query| query.find(&shown.text))
                .unwrap_or_default()
        };
        let found: Vec<_> = self
            .0
            .iter()
            .flat_map(|shown| find(shown).into_iter().map(move |spans| (shown, spans)))
            .collect();
        let (start, last) = (
            request.page.saturating_mul(HITS_ON_A_PAGE),
            found.len().saturating_sub(1) / HITS_ON_A_PAGE,
        );
        let hits: Vec<_> = found
            .iter()
            .skip(start)
            .take(HITS_ON_A_PAGE)
            .map(|(shown, spans)| (shown.marks(spans), shown.quote(spans)))
            .collect();
        let address = |page: usize| {
            if page == 0 {
                request.url.to_owned()
            } else {
                format!("{}&page={page}", request.url)
            }
        };
        let link = |page| match request.api {
            SearchApi::One => json!(address(page)),
            SearchApi::Two => json!({ "id": address(page), "type": "AnnotationPage" }),
        };
        let marks = hits.iter().flat_map(|(marks, _)| marks);
        let mut answer = match request.api {
            SearchApi::One => json!({
                "@context": ["http://iiif.io/api/presentation/2/context.json", request.api.context()],
                "@id": address(request.page),
                "@type": "sc:AnnotationList",
                "within": { "@type": "sc:Layer", "total": found.len(), "first": link(0), "last": link(last), "ignored": request.ignored },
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
                "@context": request.api.context(),
                "id": address(request.page),
                "type": "AnnotationPage",
                "partOf": { "id": format!("{}#all", request.url), "type": "AnnotationCollection", "total": found.len(), "first": link(0), "last": link(last) },
                "ignored": request.ignored,
                "items": marks.map(Mark::item).collect::<Value>(),
                "annotations": [{
                    "type": "AnnotationPage",
                    "items": hits.iter().zip(start..).map(|((marks, _), number)| json!({
                        "id": format!("{}#hit-{number}", request.url),
                        "type": "Annotation",
                        "motivation": "contextualizing",
                        "target": marks.iter().map(Mark::context).collect::<Value>(),
                    })).collect::<Value>(),
                }],
            }),
        };
        answer["startIndex"] = start.into();
        for (name, page) in [
            ("prev", request.page.checked_sub(1)),
            ("next", request.page.checked_add(1)),
        ] {
            if let Some(page) = page.filter(|&page| page <= last) {
                answer[name] = link(page);
            }
        }
        answer
    }

    /// The commonest words that start so, in alphabetical order. `search_url` has no query string.
    pub fn autocomplete(
        &self,
        start: &str,
        search_url: &str,
        request: &SearchRequest<'_>,
    ) -> Value {
        let (start, mut counts) = (fold(start.trim()), BTreeMap::<_, usize>::new());
        for word in self
            .0
            .iter()
            .flat_map(|shown| shown.text.suggestions())
            .filter(|word| word.starts_with(&start))
        {
            *counts.entry(word).or_default() += 1;
        }
        let mut words: Vec<_> = counts.into_iter().collect();
        words.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        words.truncate(SUGGESTIONS);
        words.sort();
        let url = |word: &str| {
            format!(
                "{search_url}?q={}",
                url::form_urlencoded::byte_serialize(word.as_bytes()).collect::<String>()
            )
        };
        match request.api {
            SearchApi::One => json!({
                "@context": request.api.context(),
                "@id": request.url,
                "@type": "search:TermList",
                "ignored": request.ignored,
                "terms": words.iter().map(|(word, count)| json!({ "match": word, "url": url(word), "count": count })).collect::<Value>(),
            }),
            SearchApi::Two => json!({
                "@context": request.api.context(),
                "id": request.url,
                "type": "TermPage",
                "ignored": request.ignored,
                "items": words.iter().map(|(word, count)| json!({ "type": "Term", "value": word, "total": count })).collect::<Value>(),
            }),
        }
    }
}

impl ManifestPage {
    fn marks(&self, spans: &[Span]) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for Span { line, range } in spans {
            let line = &self.lines[*line];
            for word in line
                .words
                .iter()
                .filter(|word| word.range.start < range.end && range.start < word.range.end)
            {
                let (bounds, id) = (
                    word.bounds,
                    self.canvas.annotation_id(word.key.unwrap_or(line.key)),
                );
                marks.push(Mark {
                    id: if word.key.is_some() {
                        id
                    } else {
                        format!("{id}#word-at-{}", word.range.start)
                    },
                    word: &line.text[word.range.clone()],
                    target: format!(
                        "{}#xywh={},{},{},{}",
                        self.canvas.uri(),
                        bounds.x,
                        bounds.y,
                        bounds.width,
                        bounds.height
                    ),
                    quote: around(
                        &line.text,
                        word.range.start.max(range.start)..word.range.end.min(range.end),
                    ),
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

fn around(text: &str, range: std::ops::Range<usize>) -> [&str; 3] {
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
        let resource = json!({ "@type": "cnt:ContentAsText", "chars": self.word });
        json!({ "@id": self.id, "@type": "oa:Annotation", "motivation": "sc:painting", "resource": resource, "on": self.target })
    }

    fn item(&self) -> Value {
        let body = json!({ "type": "TextualBody", "format": "text/plain", "value": self.word });
        json!({ "id": self.id, "type": "Annotation", "motivation": "supplementing", "body": body, "target": self.target })
    }

    fn context(&self) -> Value {
        let [prefix, exact, suffix] = self.quote;
        let selector = json!({ "type": "TextQuoteSelector", "prefix": prefix, "exact": exact, "suffix": suffix });
        json!({ "type": "SpecificResource", "source": self.id, "selector": [selector] })
    }
}
