//! Where on the Canvas each part of a line's text stands.

use std::ops::Range;

use super::{AnnotationKey, Page, turn};
use crate::{
    geometry::{CanvasSpace, Rect, Rotation},
    search::Hints,
    text,
};

pub struct PlacedLine {
    pub key: AnnotationKey,
    pub text: String,
    pub hints: Hints,
    pub bounds: Rect<CanvasSpace>,
    /// Clockwise from upright.
    pub turn: Rotation,
    pub direction: text::Direction,
    /// At least one, in the order of the text.
    pub words: Vec<PlacedWord>,
}

pub struct PlacedWord {
    /// `None` where the line has no word boxes, and the box is estimated from the word's length.
    pub key: Option<AnnotationKey>,
    /// In the line's text.
    pub range: Range<usize>,
    pub bounds: Rect<CanvasSpace>,
}

impl Page {
    /// The lines that have text, in reading order.
    pub fn placed_lines(&self) -> Vec<PlacedLine> {
        let hints = self.search_hints();
        let place = |line: &super::Item| {
            let (words, turn) = self.placed_words(line);
            PlacedLine {
                key: line.key,
                text: line.text().to_owned(),
                hints: hints(line),
                bounds: line.bounds,
                turn,
                direction: line.direction(),
                words,
            }
        };
        self.rows()
            .map(place)
            .filter(|line| !line.words.is_empty())
            .collect()
    }

    /// With the turn of their line.
    pub(super) fn placed_words(&self, line: &super::Item) -> (Vec<PlacedWord>, Rotation) {
        let (text, own) = (line.text(), self.words(line.key));
        let own: Vec<_> = own.iter().filter(|word| !word.is_blank()).collect();
        let ranges = text::locate(own.iter().map(|word| word.text()), text).unwrap_or_default();
        let measured = |(range, word): (_, &super::Item)| PlacedWord {
            key: Some(word.key),
            range,
            bounds: word.bounds,
        };
        let mut words: Vec<_> = ranges.into_iter().zip(own).map(measured).collect();
        if are_heaped(&words) {
            words.clear();
        }
        let baseline = if words.len() > 1 {
            Vec::new()
        } else {
            line.drawing(&self.canvas).1
        };
        let measured = words.iter().map(|word| (word.range.start, word.bounds));
        let turn = turn::of(line, &measured.collect::<Vec<_>>(), &baseline);
        if words.is_empty() {
            let ranges: Vec<_> = text::word_spans(text).collect();
            let boxes = turn::divide(line, turn, &baseline, &ranges);
            let estimated = |(range, bounds)| PlacedWord {
                key: None,
                range,
                bounds,
            };
            words.extend(ranges.into_iter().zip(boxes).map(estimated));
        }
        (words, turn)
    }
}

/// Some programs give every word the box of its line.
fn are_heaped(words: &[PlacedWord]) -> bool {
    let heaped = words
        .windows(2)
        .filter(|pair| pair[0].bounds.iou(pair[1].bounds) > 0.8);
    words.len() > 1 && 2 * heaped.count() >= words.len()
}
