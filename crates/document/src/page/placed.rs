//! Where on the Canvas each part of a line's text stands.

use std::ops::Range;

use super::{AnnotationKey, Page, flow::Flow};
use crate::{
    geometry::{CanvasSpace, Rect},
    search::Hints,
    text,
};

pub struct PlacedLine {
    pub key: AnnotationKey,
    pub text: String,
    pub hints: Hints,
    pub bounds: Rect<CanvasSpace>,
    pub runs_downward: bool,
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
            let (text, own) = (line.text(), self.words(line.key));
            let flow = Flow::of(line);
            let own: Vec<_> = own.iter().filter(|word| !word.is_blank()).collect();
            let words = match text::locate(own.iter().map(|word| word.text()), text) {
                Some(ranges) => ranges
                    .into_iter()
                    .zip(own)
                    .map(|(range, word)| PlacedWord {
                        key: Some(word.key),
                        range,
                        bounds: word.bounds,
                    })
                    .collect(),
                None => {
                    let ranges: Vec<_> = text::word_spans(text).collect();
                    let boxes = flow.divide(line.bounds, text, &ranges);
                    ranges
                        .into_iter()
                        .zip(boxes)
                        .map(|(range, bounds)| PlacedWord {
                            key: None,
                            range,
                            bounds,
                        })
                        .collect()
                }
            };
            PlacedLine {
                key: line.key,
                text: text.to_owned(),
                hints: hints(line),
                bounds: line.bounds,
                runs_downward: flow == Flow::Downward,
                direction: line.direction(),
                words,
            }
        };
        self.rows()
            .map(place)
            .filter(|line| !line.words.is_empty())
            .collect()
    }
}
