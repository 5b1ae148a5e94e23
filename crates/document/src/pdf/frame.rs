//! A line in its own frame, where it is upright.

use unicode_normalization::UnicodeNormalization;

use super::font::is_mark;
use crate::{
    geometry::{CanvasSpace, Rect, Rotation},
    page::PlacedLine,
    text::{Direction, visual_order},
};

/// PDF/A limits the length of a string.
const MAX_GLYPHS: usize = 5000;

pub struct Word {
    /// From left to right.
    pub glyphs: String,
    pub is_right_to_left: bool,
    pub has_space: bool,
    pub start: f64,
    pub end: f64,
    /// Across the line.
    pub middle: f64,
}

impl Word {
    /// Of the glyphs that take room.
    pub fn count(&self) -> f64 {
        self.glyphs
            .chars()
            .filter(|&it| !is_mark(it))
            .count()
            .max(1) as f64
    }

    pub fn advance(&self) -> f64 {
        (self.end - self.start) / self.count()
    }

    pub fn centre(&self) -> f64 {
        self.start.midpoint(self.end)
    }
}

/// The straight middle of a line's ink.
pub struct Axis {
    pub turn: Rotation,
    start: f64,
    end: f64,
    middle: f64,
    pub slope: f64,
    pub thickness: f64,
}

impl Axis {
    pub fn at(&self, along: f64) -> f64 {
        self.middle + self.slope * (along - self.start)
    }

    /// `None` unless the other runs above or below it.
    pub fn distance(&self, other: &Self) -> Option<f64> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        let along = start.midpoint(end);
        (self.turn == other.turn && end - start > self.thickness.min(self.end - self.start) / 2.0)
            .then(|| (self.at(along) - other.at(along)).abs())
    }
}

/// `None` for a line with nothing to show.
pub fn in_frame(line: &PlacedLine) -> Option<(Axis, Vec<Word>)> {
    let (mut words, mut sizes) = (Vec::<Word>::new(), Vec::new());
    let mut last_end = 0;
    for word in &line.words {
        let (text, [start, top, end, bottom]) = (
            &line.text[word.range.clone()],
            upright(word.bounds, line.turn),
        );
        let glyphs = glyphs(text, line.direction);
        if glyphs.is_empty() {
            continue;
        }
        let has_space = line.text[last_end..word.range.start].contains(char::is_whitespace);
        last_end = word.range.end;
        sizes.push((end - start, bottom - top));
        match words.last_mut() {
            // PDFium would reverse them.
            Some(last)
                if !has_space
                    && line.turn.quarters() == 2
                    && last.end < end
                    && last.glyphs.len() < MAX_GLYPHS / 10
                    && !last.is_right_to_left =>
            {
                (last.glyphs, last.end) = (last.glyphs.clone() + &glyphs, end);
                continue;
            }
            Some(last) => last.has_space = has_space,
            None => {}
        }
        let is_right_to_left = Direction::of(text) == Direction::RightToLeft;
        words.push(Word {
            glyphs,
            is_right_to_left,
            has_space: false,
            start,
            end,
            middle: top.midpoint(bottom),
        });
    }
    let start = words.iter().map(|word| word.start).reduce(f64::min)?;
    let end = words.iter().map(|word| word.end).reduce(f64::max)?;
    let mean =
        |value: &dyn Fn(&Word) -> f64| words.iter().map(value).sum::<f64>() / words.len() as f64;
    let (centre, middle) = (mean(&Word::centre), mean(&|word| word.middle));
    let spread = mean(&|word| (word.centre() - centre).powi(2)).max(1.0);
    let slope = mean(&|word| (word.centre() - centre) * (word.middle - middle)) / spread;
    let heights = sizes
        .iter()
        .map(|(width, height)| (height - slope.abs() * width).max(height / 2.0));
    let thickness = heights.fold(1.0, f64::max);
    let middle = middle + slope * (start - centre);
    Some((
        Axis {
            turn: line.turn,
            start,
            end,
            middle,
            slope,
            thickness,
        },
        words,
    ))
}

/// Left, top, right and bottom, once the page is turned back around its corner.
fn upright(bounds: Rect<CanvasSpace>, turn: Rotation) -> [f64; 4] {
    let [left, top, right, bottom] =
        [bounds.x, bounds.y, bounds.right(), bounds.bottom()].map(f64::from);
    match turn.quarters() {
        0 => [left, top, right, bottom],
        1 => [top, -right, bottom, -left],
        2 => [-right, -bottom, -left, -top],
        _ => [-bottom, left, -top, right],
    }
}

/// Readers expect a word's glyphs in the order that they stand in. Not all of them find `fi` in a ligature.
fn glyphs(word: &str, direction: Direction) -> String {
    let mut glyphs = String::new();
    // The line's direction decides on which side of a word its punctuation stands.
    for glyph in visual_order(&direction.imposed_on(word))
        .chars()
        .take(MAX_GLYPHS)
    {
        match glyph {
            '\u{200e}' | '\u{200f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {}
            'ﬀ'..='ﬆ' => glyphs.extend(glyph.nfkc()),
            _ => glyphs.push(if glyph.is_control() { ' ' } else { glyph }),
        }
    }
    glyphs
}
