//! A page's text as numbered lines and tables, and the outlines of those lines on the scan.

use std::collections::{HashMap, VecDeque};

use maud::{Markup, html};
use scribe_document::{
    geometry::CanvasSpace,
    layout::{Layout, Line, Region},
    marks::Mark,
    page::Page,
    presentation::{LineName, Passage},
    table::Table,
    text::is_right_to_left,
};

use crate::marks::{Found, marked};

pub struct Transcript<'a> {
    layout: Layout<CanvasSpace>,
    /// For each line of the layout that has text, by region and line: its number on the page, and its name.
    names: HashMap<(usize, usize), (usize, LineName)>,
    passage: Passage,
    found: &'a [Found],
}

impl<'a> Transcript<'a> {
    pub fn new(page: &Page, passage: Passage, found: &'a [Found]) -> Self {
        let (layout, placed) = (page.to_layout(), page.placed_lines());
        // A layout has no keys, so its lines are known by their place and text.
        let mut keys = HashMap::<_, VecDeque<_>>::new();
        for line in &placed {
            let alike = keys.entry((line.bounds.xywh(), line.text.as_str()));
            alike.or_default().push_back(line.key);
        }
        let mut names = HashMap::new();
        for (region_at, region) in layout.regions.iter().enumerate() {
            for (at, line) in region.lines.iter().enumerate() {
                let alike = keys.get_mut(&(line.shape.bounds.xywh(), line.text.as_str()));
                if let Some(key) = alike.and_then(VecDeque::pop_front) {
                    names.insert((region_at, at), (names.len() + 1, LineName::from(key)));
                }
            }
        }
        Self {
            layout,
            names,
            passage,
            found,
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.layout.lines().any(is_shown)
    }

    pub fn number_of(&self, line: LineName) -> Option<usize> {
        let named = self.names.values().filter(|(_, name)| *name == line);
        named.map(|&(number, _)| number).min()
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.layout.lines().flat_map(|line| &line.marks)
    }

    pub fn text(&self) -> Markup {
        html! {
            @for (at, region) in self.layout.regions.iter().enumerate() {
                @if let Some(table) = &region.table {
                    (self.table(at, region, table))
                } @else if region.lines.iter().any(is_shown) {
                    @let leftward = region.lines.iter().filter(|line| is_right_to_left(&line.text)).count();
                    @let is_leftward = 2 * leftward > region.lines.iter().filter(|line| is_shown(line)).count();
                    div class={ "region" (style_of(&region.kind)) } dir=[is_leftward.then_some("rtl")] {
                        (self.lines(at, 0, &region.lines))
                    }
                }
            }
        }
    }

    fn table(&self, at: usize, region: &Region<CanvasSpace>, table: &Table<CanvasSpace>) -> Markup {
        let mut rows = vec![Vec::new(); table.row_count()];
        let mut first = 0;
        for (span, lines) in region.cells() {
            let spanned = |count: usize| (count > 1).then_some(count);
            let (tall, wide) = (spanned(span.rows), spanned(span.columns));
            let inside = self.lines(at, first, lines);
            let cell = html! {
                @if span.row < table.header_rows && lines.iter().any(is_shown) {
                    th scope="col" rowspan=[tall] colspan=[wide] { (inside) }
                } @else {
                    td rowspan=[tall] colspan=[wide] { (inside) }
                }
            };
            rows[span.row].push(cell);
            first += lines.len();
        }
        let [start, end] =
            [table.columns.first(), table.columns.last()].map(|it| it.map(|it| it.from.x));
        let number = self.layout.regions[..=at]
            .iter()
            .filter(|it| it.table.is_some())
            .count();
        let direction = (start > end).then_some("rtl");
        html! {
            div.table role="group" aria-label={ "Table " (number) } tabindex="0" dir=[direction] {
                table {
                    @if table.names.iter().any(|name| !name.is_empty()) {
                        thead { tr {
                            @for column in 0..table.column_count() {
                                @if let Some(name) = table.names.get(column).filter(|name| !name.is_empty()) {
                                    th scope="col" { bdi { (name) } }
                                } @else {
                                    td {}
                                }
                            }
                        } }
                    }
                    tbody { @for row in rows { tr { @for cell in row { (cell) } } } }
                }
            }
        }
    }

    /// `first` is the place of the first of them in its region.
    fn lines(&self, region: usize, first: usize, lines: &[Line<CanvasSpace>]) -> Markup {
        html! {
            @for (at, line) in (first..).zip(lines).filter(|(_, line)| is_shown(line)) {
                @let named = self.names.get(&(region, at)).copied();
                @let name = named.map(|(_, name)| name);
                @let is_cited = name.is_some() && name == self.passage.line;
                @let found = self.found.iter().find(|it| Some(it.line) == name && it.text == line.text);
                @let style = line.kind.as_deref().map_or("", style_of);
                // The focus brings the line into view without a script.
                div class={ "line" (style) @if is_cited { " chosen" } } id=[name] tabindex=[is_cited.then_some(-1)] autofocus[is_cited] {
                    @if let Some((number, name)) = named {
                        @let address = Passage { line: Some(name), ..self.passage };
                        a.number href=(address) rel="nofollow" lang="en" aria-label={ "Line " (number) } data-number=(number) {}
                    }
                    span.words dir="auto" { (marked(&line.text, &line.marks, found.map_or(&[][..], |it| &it.matches[..]))) }
                }
            }
        }
    }

    /// For the scan's overlay.
    pub fn outlines(&self) -> Markup {
        html! {
            @for (region_at, region) in self.layout.regions.iter().enumerate() {
                @for (at, line) in region.lines.iter().enumerate() {
                    @if let Some(&(_, name)) = self.names.get(&(region_at, at)) {
                        polygon.chosen[Some(name) == self.passage.line] data-line=(name) points={
                            @for point in line.shape.polygon() { (point.x) "," (point.y) " " }
                        } {}
                    }
                }
            }
        }
    }
}

fn is_shown(line: &Line<CanvasSpace>) -> bool {
    !line.text.trim().is_empty() || !line.marks.is_empty()
}

/// The class for a type of region or line, in Scribe's words, PAGE's or SegmOnto's.
fn style_of(kind: &str) -> &'static str {
    let kind = kind.to_lowercase();
    let asides = [
        "margin",
        "footnote",
        "header",
        "footer",
        "number",
        "runningtitle",
        "catch-word",
        "signature-mark",
        "quiremarks",
        "interlinear",
        "caption",
    ];
    if kind.contains("heading") {
        " heading"
    } else if asides.iter().any(|aside| kind.contains(aside)) {
        " aside"
    } else {
        ""
    }
}
