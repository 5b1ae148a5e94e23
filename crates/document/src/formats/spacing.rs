//! Makes a line's text of the words that a file lists, with the spaces that its author meant.
//!
//! Engines put their sign for a space between any two words, also in scripts that have none there. So beside such a
//! script the sign counts unless the line shows that it means nothing.

use unicode_segmentation::UnicodeSegmentation;

use crate::{
    geometry::{FileSpace, Rect},
    text::is_unspaced,
};

/// Boxes nearer than this share of their height have no space between them.
const NARROWEST_SPACE: f64 = 0.15;
/// An engine that finds no words in Thai gives pieces of about one letter.
const LONGEST_FRAGMENT: usize = 2;

#[derive(Default)]
pub(super) struct Spacing {
    pieces: Vec<Piece>,
    has_space: bool,
}

struct Piece {
    text: String,
    bounds: Rect<FileSpace>,
    /// The file has a space before it.
    is_spaced: bool,
}

/// The writing on the two sides of a place between pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Between {
    /// One of them brings white space of its own.
    Settled,
    Spaced,
    Mixed,
    /// Chinese and Japanese.
    Ideographs,
    /// Thai and its like, which have spaces between phrases.
    Phrases,
}

impl Spacing {
    /// The file's sign for a space.
    pub fn space(&mut self) {
        self.has_space = true;
    }

    pub fn push(&mut self, text: &str, bounds: Rect<FileSpace>) {
        if !text.is_empty() {
            self.pieces.push(Piece {
                text: text.to_owned(),
                bounds,
                is_spaced: std::mem::take(&mut self.has_space),
            });
        }
    }

    /// Adds to the last piece.
    pub fn attach(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(last) => last.text.push_str(text),
            None => self.push(text, Rect::new(0, 0, 0, 0)),
        }
    }

    /// `has_sign` says whether the format has a sign for a space.
    pub fn text(&self, has_sign: bool) -> String {
        let places = || {
            let pairs = self.pieces.windows(2);
            pairs.map(|pair| (Between::of(&pair[0].text, &pair[1].text), &pair[1]))
        };
        let is_stated =
            has_sign && !places().any(|(kind, next)| kind == Between::Spaced && !next.is_spaced);
        let is_everywhere =
            !is_stated || places().all(|(kind, next)| kind == Between::Settled || next.is_spaced);
        let is_half = |fits: &dyn Fn(&str) -> bool| {
            2 * self.pieces.iter().filter(|piece| fits(&piece.text)).count() >= self.pieces.len()
        };
        let is_ideographic = is_everywhere
            && is_half(&|text| text.contains(is_ideographic))
            && (!is_stated || places().any(|(kind, _)| kind == Between::Ideographs));
        let boxes_decide = is_everywhere
            && (!is_stated
                || is_half(&|text| text.graphemes(true).nth(LONGEST_FRAGMENT).is_none()));

        let mut line = String::from(self.pieces.first().map_or("", |first| &first.text));
        for ((kind, next), previous) in places().zip(&self.pieces) {
            let is_spaced = match kind {
                Between::Settled => false,
                Between::Spaced => true,
                _ if is_ideographic || is_stated && !next.is_spaced => false,
                Between::Phrases if boxes_decide => are_apart(previous.bounds, next.bounds),
                _ => true,
            };
            line.extend(is_spaced.then_some(' '));
            line.push_str(&next.text);
        }
        line
    }
}

impl Between {
    fn of(before: &str, after: &str) -> Self {
        let sides = [before.chars().next_back(), after.chars().next()].map(|it| it.unwrap_or(' '));
        match sides.map(is_unspaced) {
            _ if sides.iter().any(|side| side.is_whitespace()) => Self::Settled,
            [false, false] => Self::Spaced,
            [true, true] if sides.into_iter().all(is_ideographic) => Self::Ideographs,
            [true, true] => Self::Phrases,
            _ => Self::Mixed,
        }
    }
}

/// Whether the sign alone is sure to be read back as a space between these two words.
pub(super) fn sign_suffices(before: &str, after: &str) -> bool {
    matches!(Between::of(before, after), Between::Spaced | Between::Mixed)
}

fn is_ideographic(character: char) -> bool {
    character >= '\u{2e80}' && is_unspaced(character)
}

fn are_apart(one: Rect<FileSpace>, other: Rect<FileSpace>) -> bool {
    let gap = (one.x.max(other.x)).saturating_sub(one.right().min(other.right()));
    f64::from(gap) > NARROWEST_SPACE * f64::from(one.height.max(other.height))
}
