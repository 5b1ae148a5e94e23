//! Reads a `TextLine`, and the shapes and text that other elements have too.

use super::{
    blackening::{self, Withheld},
    custom, tags,
};
use crate::{
    formats::{
        error::Fault,
        repair::{self, Repairs, numbers},
        spacing::Spacing,
        xml::Element,
    },
    geometry::{FileSpace, Point},
    layout::{Line, Shape, Word},
    marks::{self, Mark},
    text,
};

pub(super) fn read(
    element: &Element<'_>,
    withheld: &mut Withheld,
    repairs: &mut Repairs,
) -> Result<Line<FileSpace>, Fault> {
    let mut words = Vec::new();
    for word in element.all("Word") {
        let (mut text, confidence) = text_equiv(word);
        if text.trim().is_empty() {
            text = word.all("Glyph").map(|glyph| text_equiv(glyph).0).collect();
        }
        let shape = shape(word, repairs);
        words.push((
            word,
            Word {
                shape,
                text,
                confidence,
            },
        ));
    }
    let (mut text, confidence) = text_equiv(element);
    if text.trim().is_empty() {
        let mut spacing = Spacing::default();
        for (_, word) in &words {
            spacing.push(&word.text, word.shape.bounds);
        }
        text = spacing.text(false);
    } else if !text::spells(words.iter().map(|(_, word)| word.text.as_str()), &text) {
        // Some editors list words in the order in which they were drawn.
        words.sort_by_key(|(_, word)| word.shape.bounds.x);
        if text::is_right_to_left(&text) {
            words.reverse();
        }
    }
    let mut marks = tags::read(element, &text, repairs);
    add_marks_of_words(&mut marks, &words, &text, repairs);
    let blackened = blackening::stretches(element, &words, &text, repairs);
    let mut line = Line {
        baseline: points(element.child("Baseline"), repairs),
        confidence,
        words: words.into_iter().map(|(_, word)| word).collect(),
        kind: structure(element),
        marks,
        ..Line::new(shape(element, repairs), text)
    };
    blackening::hide(&mut line, &blackened, withheld, repairs);
    repairs.line(element, line)
}

/// Transkribus repeats a line's tags on its words, so those count only where the line has none of their kind.
fn add_marks_of_words(
    marks: &mut Vec<Mark>,
    words: &[(&Element<'_>, Word<FileSpace>)],
    text: &str,
    repairs: &mut Repairs,
) {
    let words = || {
        words
            .iter()
            .filter(|(_, word)| !word.text.trim().is_empty())
    };
    let spans = text::locate(words().map(|(_, word)| word.text.as_str()), text);
    let of_line = marks.len();
    for (at, (element, word)) in words().enumerate() {
        for mark in tags::read(element, &word.text, repairs) {
            if marks.len() > marks::MAX_MARKS
                || marks[..of_line].iter().any(|it| it.kind == mark.kind)
            {
                continue;
            }
            let Some(span) = spans.as_ref().map(|spans| spans[at].clone()) else {
                repairs.dropped_tag(mark.kind.as_ref(), "its word is not in its line's text");
                continue;
            };
            let shift = text[..span.start].chars().count();
            let moved = marks::follow(&[mark], &word.text, &text[span]);
            marks.extend(moved.into_iter().map(|mark| Mark {
                start: mark.start + shift,
                end: mark.end + shift,
                ..mark
            }));
        }
    }
}

pub(super) fn shape(element: &Element<'_>, repairs: &mut Repairs) -> Shape<FileSpace> {
    let outline = points(element.child("Coords"), repairs);
    let shape = repairs.shape(None, outline);
    if shape.outline == shape.bounds.corners() {
        shape.bounds.into()
    } else {
        shape
    }
}

/// An attribute since 2013, and elements before.
fn points(element: Option<&Element<'_>>, repairs: &mut Repairs) -> Vec<Point<FileSpace>> {
    let Some(element) = element else {
        return Vec::new();
    };
    let listed = element.attribute("points").unwrap_or_default();
    let elements = element
        .all("Point")
        .filter_map(|point| Some([point.number("x")?, point.number("y")?]));
    repairs.points(numbers(&listed).chain(elements.flatten()))
}

/// The type that Transkribus or eScriptorium gave a region or a line.
pub(super) fn structure(element: &Element<'_>) -> Option<String> {
    repair::kind(&custom::value(element, "structure", "type")?)
}

pub(super) fn index(element: &Element<'_>) -> Option<i64> {
    let custom = || {
        custom::value(element, "readingOrder", "index")?
            .parse()
            .ok()
    };
    let stated = element.number("index");
    stated.map(|index| index as i64).or_else(custom)
}

/// The main reading, which has the lowest index, and its confidence.
pub(super) fn text_equiv(element: &Element<'_>) -> (String, Option<f32>) {
    let Some(main) = element.all("TextEquiv").min_by_key(|each| index(each)) else {
        return (String::new(), None);
    };
    let mut spellings = main
        .all("Unicode")
        .chain(main.all("PlainText"))
        .map(Element::text);
    (
        spellings.find(|text| !text.is_empty()).unwrap_or_default(),
        main.number("conf").map(|value| value as f32),
    )
}
