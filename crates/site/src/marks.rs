//! A line's text with its marks, in the signs of a printed edition.

use std::{collections::BTreeSet, ops::Range};

use maud::{Markup, html};
use scribe_document::{
    geometry::{CanvasSpace, Rect},
    marks::{self, Kind, Mark, Stretch},
    presentation::LineName,
};

/// No project's tag has a space in its name.
const FOUND: &str = "found here";

/// A line in which a search matched.
pub struct Found {
    pub line: LineName,
    pub text: String,
    pub bounds: Rect<CanvasSpace>,
    /// In bytes of the text.
    pub matches: Vec<Range<usize>>,
    /// The boxes of the matching words.
    pub words: Vec<Rect<CanvasSpace>>,
}

/// `found` are the bytes that a search matched.
pub fn marked(text: &str, marks: &[Mark], found: &[Range<usize>]) -> Markup {
    let hits = found
        .iter()
        .filter(|bytes| text.get((*bytes).clone()).is_some_and(|it| !it.is_empty()));
    let hits = hits.map(|bytes| {
        Mark::new(
            Kind::Own(FOUND.into()),
            marks::characters(text, bytes.clone()),
        )
    });
    let all = Vec::from_iter(hits.chain(marks.iter().cloned()));
    stretches(&marks::nest(text, &all))
}

fn stretches(all: &[Stretch<'_>]) -> Markup {
    html! {
        @for stretch in all {
            @match stretch {
                Stretch::Text(text) => { (text) }
                Stretch::Marked { mark, continues, inside, .. } => { (element(mark, *continues, stretches(inside))) }
            }
        }
    }
}

fn element(mark: &Mark, continues: bool, inside: Markup) -> Markup {
    let title = match &mark.value {
        Some(value) => format!("{}: {value}", meaning(&mark.kind)),
        None => meaning(&mark.kind).to_owned(),
    };
    let written = html! {
        @match mark.kind.as_ref() {
            FOUND => { mark { (inside) } }
            "deleted" => { del title=(title) { (inside) } }
            "added" => { ins title=(title) { (inside) } }
            "abbreviation" => { abbr title=(title) { (inside) } }
            "superscript" => { sup { (inside) } }
            "subscript" => { sub { (inside) } }
            "underline" => { u { (inside) } }
            "bold" => { b { (inside) } }
            "italic" => { i { (inside) } }
            "smallCaps" => { span.small-caps { (inside) } }
            "textStyle" => { (inside) }
            "gap" => { span.gap title=(title) { @if mark.is_empty() { "[…]" } @else { (inside) } } }
            "unclear" | "supplied" | "error" => { span class=(mark.kind.as_ref()) title=(title) { (inside) } }
            _ => { span.tagged title=(title) { (inside) } }
        }
    };
    html! {
        @if let Some(replacement) = mark.replacement() {
            span.written { (written) }
            @if !continues { span.read { (replacement) } }
        } @else {
            (written)
        }
    }
}

fn meaning(kind: &Kind) -> &str {
    match kind {
        Kind::Deleted => "Struck out",
        Kind::Added => "Added",
        Kind::Unclear => "Uncertain reading",
        Kind::Gap => "Illegible or lost",
        Kind::Supplied => "Supplied by the editor",
        Kind::Abbreviation => "Abbreviation",
        Kind::Error => "Written so",
        Kind::Superscript => "Raised",
        Kind::Underline => "Underlined",
        Kind::Person => "Person",
        Kind::Place => "Place",
        Kind::Date => "Date",
        Kind::Own(name) => name,
    }
}

/// Whether the reading text differs from what is written.
pub fn changes_reading(mark: &Mark) -> bool {
    mark.kind == Kind::Deleted || mark.replacement().is_some()
}

/// The signs that these marks use, each with its meaning.
pub fn key<'a>(marks: impl Iterator<Item = &'a Mark>) -> Markup {
    use Kind::*;
    let used = BTreeSet::from_iter(marks.map(|mark| mark.kind.as_ref()));
    let signs = [Deleted, Added, Unclear, Gap, Supplied, Abbreviation, Error];
    let signs = Vec::from_iter(
        signs
            .into_iter()
            .filter(|kind| used.contains(kind.as_ref())),
    );
    html! {
        @if !signs.is_empty() {
            h2.rubric { "Signs" }
            dl.key {
                @for kind in &signs {
                    @let mark = Mark::new(kind.clone(), 0..if *kind == Gap { 0 } else { 4 });
                    div { dt { (element(&mark, false, html! { "word" })) } dd { (meaning(kind)) } }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hit_across_marks_nests_and_an_expansion_is_said_once() {
        let abbreviation = Mark {
            value: Some("<received>".into()),
            ..Mark::new(Kind::Abbreviation, 2..6)
        };
        let title = "title=\"Abbreviation: &lt;received&gt;\"";
        let hit = 0..5;
        assert_eq!(
            marked("é recd", &[abbreviation], &[hit]).into_string(),
            format!(
                "<mark>é <span class=\"written\"><abbr {title}>re</abbr></span><span class=\"read\">&lt;received&gt;</span></mark>\
                 <span class=\"written\"><abbr {title}>cd</abbr></span>"
            )
        );
    }
}
