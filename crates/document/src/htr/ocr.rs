//! Version 1's reading of a whole page.

use serde::{Deserialize, Serialize};

use super::{Line, Provenance, Segment, Segments, Word, list};
use crate::{
    geometry::{ImageSpace, Size},
    layout::{self, Layout},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ocr {
    #[serde(flatten)]
    provenance: Provenance,
    /// In reading order.
    #[serde(deserialize_with = "list")]
    lines: Vec<OcrLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OcrLine {
    #[serde(flatten)]
    line: Segment,
    #[serde(default, deserialize_with = "list")]
    words: Vec<Segment>,
}

impl Ocr {
    /// Other clients refuse the page if a box is empty, or a word leaves its line.
    pub fn new(layout: &Layout<ImageSpace>, provenance: Provenance) -> Self {
        let line = |line: &layout::Line<ImageSpace>| {
            let bounds = line.shape.bounds.clamped(layout.size);
            let word = |word: &layout::Word<ImageSpace>| {
                Segment::new(
                    word.shape.bounds.inside(bounds),
                    &word.text,
                    word.confidence,
                )
            };
            OcrLine {
                line: Segment::new(bounds, &line.text, line.confidence),
                words: line.words.iter().map(word).collect(),
            }
        };
        Self {
            provenance,
            lines: layout.lines().map(line).collect(),
        }
    }

    /// One region with every line, on the image of `size` that was sent.
    pub fn into_layout(self, size: Size<ImageSpace>) -> Layout<ImageSpace> {
        let (lines, words): (_, Vec<_>) =
            self.lines.into_iter().map(|it| (it.line, it.words)).unzip();
        let segments = Segments {
            provider: self.provenance.provider,
            words: lines,
        };
        let mut layout = segments.into_layout(size);
        for (line, words) in layout.lines_mut().zip(words) {
            let mut read = Line::from(&*line);
            read.words = words.into_iter().map(Word::from).collect();
            *line = read.into_line(size);
        }
        layout
    }
}
