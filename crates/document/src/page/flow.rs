//! Which way a line runs, and so where its words stand.

use std::ops::Range;

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_segmentation::UnicodeSegmentation;

use super::annotation::Annotation;
use crate::{
    geometry::{CanvasSpace, Rect},
    text::{self, Direction},
};

type Box = Rect<CanvasSpace>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Rightward,
    Leftward,
    Downward,
}

impl Flow {
    /// A box much taller than wide is a column, unless it holds so little that its letters may just be tall.
    pub fn of(item: &Annotation) -> Self {
        let (bounds, line) = (item.bounds, item.text());
        let least = if line.contains(text::is_unspaced) {
            2
        } else {
            4
        };
        if bounds.height / 3 > bounds.width / 2 && line.chars().nth(least - 1).is_some() {
            Self::Downward
        } else if item.direction() == Direction::RightToLeft {
            Self::Leftward
        } else {
            Self::Rightward
        }
    }

    /// Where a box starts and ends along the line, in page coordinates.
    pub fn extent(self, rect: Box) -> Range<u32> {
        if self == Self::Downward {
            rect.y..rect.bottom()
        } else {
            rect.x..rect.right()
        }
    }

    /// A box's size across the line.
    pub fn thickness(self, rect: Box) -> u32 {
        if self == Self::Downward {
            rect.width
        } else {
            rect.height
        }
    }

    /// Whether a reader of the line comes to `later` before `earlier`.
    pub fn opposes(self, earlier: Box, later: Box) -> bool {
        match self {
            Self::Rightward => later.right() <= earlier.x,
            Self::Leftward => earlier.right() <= later.x,
            Self::Downward => false,
        }
    }

    /// The part of `rect` in this extent, at least a pixel long.
    pub fn slice(self, rect: Box, extent: Range<u32>) -> Box {
        let whole = self.extent(rect);
        let start = extent
            .start
            .min(whole.end.saturating_sub(1))
            .max(whole.start);
        let length = extent.end.min(whole.end).saturating_sub(start).max(1);
        match self {
            Self::Downward => Rect::new(rect.x, start, rect.width, length),
            _ => Rect::new(start, rect.y, length, rect.height),
        }
    }

    /// Shares `room` among the words at `spans` of `line` and the spaces between them, by their lengths.
    pub fn divide(self, room: Box, line: &str, spans: &[Range<usize>]) -> Vec<Box> {
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else {
            return Vec::new();
        };
        let gaps = spans
            .windows(2)
            .map(|pair| Some(pair[0].end..pair[1].start))
            .chain([None]);
        let pieces: Vec<_> = spans
            .iter()
            .zip(gaps)
            .flat_map(|(word, gap)| [Some(word.clone()), gap])
            .flatten()
            .collect();

        // A run of words in the other direction, such as a Latin name in Arabic, keeps its own order.
        let order = if self == Self::Downward {
            (0..pieces.len()).collect()
        } else {
            let level = if self == Self::Leftward {
                Level::rtl()
            } else {
                Level::ltr()
            };
            let levels = ParagraphBidiInfo::new(&line[first.start..last.end], Some(level)).levels;
            let levels: Vec<_> = pieces
                .iter()
                .map(|piece| levels[piece.start - first.start])
                .collect();
            ParagraphBidiInfo::reorder_visual(&levels)
        };

        let lengths: Vec<_> = pieces
            .iter()
            .map(|piece| line[piece.clone()].graphemes(true).count() as u64)
            .collect();
        let (total, extent) = (lengths.iter().sum::<u64>().max(1), self.extent(room));
        let at = |passed: u64| extent.start + (passed * extent.len() as u64 / total) as u32;
        let (mut boxes, mut passed) = (vec![room; spans.len()], 0);
        for piece in order {
            if piece % 2 == 0 {
                boxes[piece / 2] = self.slice(room, at(passed)..at(passed + lengths[piece]));
            }
            passed += lengths[piece];
        }
        boxes
    }
}
