//! A published page as searches read it: much smaller than the page, and quick to decode.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    geometry::{CanvasSpace, Rect},
    page::{AnnotationKey, Page},
    search::{Hints, Text},
};

#[derive(Serialize, Deserialize)]
pub struct PublishedLine {
    pub key: AnnotationKey,
    pub text: String,
    hints: Hints,
    xywh: [u32; 4],
    words: Vec<PublishedWord>,
}

#[derive(Serialize, Deserialize)]
pub struct PublishedWord {
    /// `None` where the line has no word boxes, and the box is estimated.
    pub key: Option<AnnotationKey>,
    /// In the line's text.
    bytes: [usize; 2],
    xywh: [u32; 4],
}

impl PublishedLine {
    pub fn all_of(page: &Page) -> Vec<Self> {
        let lines = page.placed_lines().into_iter().map(|line| Self {
            words: (line.words.iter())
                .map(|word| PublishedWord {
                    key: word.key,
                    bytes: [word.range.start, word.range.end],
                    xywh: word.bounds.xywh(),
                })
                .collect(),
            key: line.key,
            text: line.text,
            hints: line.hints,
            xywh: line.bounds.xywh(),
        });
        lines.collect()
    }

    pub fn text_of(lines: &[Self]) -> Text {
        Text::of(lines.iter().map(|line| (&*line.text, &line.hints)))
    }

    pub fn bounds(&self) -> Rect<CanvasSpace> {
        rect(self.xywh)
    }

    /// Those that have a part in these bytes of the text.
    pub fn words_in(&self, range: Range<usize>) -> impl Iterator<Item = &PublishedWord> {
        self.words
            .iter()
            .filter(move |word| word.range().start < range.end && range.start < word.range().end)
    }
}

impl PublishedWord {
    pub fn range(&self) -> Range<usize> {
        self.bytes[0]..self.bytes[1]
    }

    pub fn bounds(&self) -> Rect<CanvasSpace> {
        rect(self.xywh)
    }
}

fn rect([x, y, width, height]: [u32; 4]) -> Rect<CanvasSpace> {
    Rect::new(x, y, width, height)
}
