//! What else a tag's offsets may mean. A program that composes or decomposes a line's accents leaves them as they were,
//! and some programs count characters in place of units of UTF-16. No file says so.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, is_nfc};
use unicode_segmentation::UnicodeSegmentation;

/// Far beyond any line of writing.
const MAX_BYTES: usize = 64 << 10;
/// A shorter tag often falls on a word by chance.
const TELLING_UNITS: usize = 3;

/// How long a letter is: as the format counts, composed, decomposed, and in characters.
const COUNTS: [fn(&str) -> usize; 4] = [
    |letter| letter.encode_utf16().count(),
    |letter| letter.nfc().map(char::len_utf16).sum(),
    |letter| letter.nfd().map(char::len_utf16).sum(),
    |letter| letter.chars().count(),
];
const IN_CHARACTERS: usize = 3;

pub(super) struct Recount {
    /// One before each letter, and one at the end.
    edges: Vec<Edge>,
    is_composed: bool,
}

struct Edge {
    /// By each of the [`COUNTS`].
    offsets: [usize; COUNTS.len()],
    is_inside_word: bool,
}

struct Reading {
    characters: Range<usize>,
    is_whole_words: bool,
}

impl Recount {
    /// `None` for a text that is too long.
    pub fn of(text: &str) -> Option<Self> {
        if text.len() > MAX_BYTES {
            return None;
        }
        let (mut edges, mut offsets, mut follows_letter) = (Vec::new(), [0; COUNTS.len()], false);
        for letter in text.graphemes(true).chain([""]) {
            let is_letter = letter.starts_with(char::is_alphanumeric);
            edges.push(Edge {
                offsets,
                is_inside_word: follows_letter && is_letter,
            });
            offsets = std::array::from_fn(|by| offsets[by] + COUNTS[by](letter));
            follows_letter = is_letter;
        }
        Some(Self {
            edges,
            is_composed: is_nfc(text),
        })
    }

    /// The characters that a tag may mean, first as the format counts. On composed text, which is the usual, a tag that
    /// lies on whole words means no parts of others.
    pub fn meanings(&self, units: &Range<usize>) -> Vec<Range<usize>> {
        let readings = self.readings(units);
        let is_plain = self.is_composed && readings[0].is_whole_words;
        let possible = readings
            .into_iter()
            .filter(|it| it.is_whole_words || !is_plain);
        possible.map(|it| it.characters).collect()
    }

    /// Whether a tag cuts a word, and would not if the text were composed.
    pub fn seems_shifted(&self, units: &Range<usize>) -> bool {
        let [stated, composed, ..] = self.readings(units);
        units.len() >= TELLING_UNITS && !stated.is_whole_words && composed.is_whole_words
    }

    /// Each takes in the whole of every letter that it touches.
    fn readings(&self, units: &Range<usize>) -> [Reading; COUNTS.len()] {
        let edges = &self.edges;
        std::array::from_fn(|by| {
            let start = &edges[edges.partition_point(|it| it.offsets[by] <= units.start) - 1];
            let end = edges.partition_point(|it| it.offsets[by] < units.end);
            let end = &edges[end.min(edges.len() - 1)];
            Reading {
                characters: start.offsets[IN_CHARACTERS]..end.offsets[IN_CHARACTERS],
                is_whole_words: (start.offsets[by]..end.offsets[by]) == *units
                    && !start.is_inside_word
                    && !end.is_inside_word,
            }
        })
    }
}
