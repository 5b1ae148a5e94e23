//! A page's text in a table's coordinates.

use super::frame::Frame;
use crate::{page::PlacedLine, search::fold};

#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    pub start: f32,
    pub end: f32,
    pub y: f32,
    pub height: f32,
}

impl Word {
    pub fn x(&self) -> f32 {
        (self.start + self.end) / 2.0
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sheet {
    /// Words of one line with less than a height between them, along the row. None is empty.
    pub runs: Vec<Vec<Word>>,
    /// That of the usual word.
    pub height: f32,
}

impl Sheet {
    pub fn new(lines: &[PlacedLine], frame: &Frame) -> Self {
        let mut runs = Vec::new();
        for line in lines {
            let words = line.words.iter().map(|word| {
                let ([x, y], [length, height]) = frame.measure(word.bounds);
                Word {
                    start: x - length / 2.0,
                    end: x + length / 2.0,
                    y,
                    height,
                }
            });
            let mut words: Vec<_> = words.collect();
            words.sort_by(|a, b| a.start.total_cmp(&b.start));
            let close = words.chunk_by(|a, b| b.start - a.end < a.height.min(b.height));
            runs.extend(close.map(<[_]>::to_vec));
        }
        Self::of(runs)
    }

    fn of(runs: Vec<Vec<Word>>) -> Self {
        let heights = runs.iter().flatten().map(|word| word.height);
        Self {
            height: median(heights).unwrap_or(1.0),
            runs,
        }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.runs.iter().flatten()
    }

    pub fn only(&self, is_wanted: impl Fn(&Word) -> bool) -> Self {
        let part = |run: &Vec<Word>| run.iter().filter(|it| is_wanted(it)).copied().collect();
        let parts = self.runs.iter().map(part);
        Self::of(parts.filter(|run: &Vec<_>| !run.is_empty()).collect())
    }
}

/// A word's letters, if it has enough to be known again on another page.
pub(super) fn spelling(word: &str) -> Option<String> {
    let mut letters = fold(word);
    letters.retain(char::is_alphabetic);
    (letters.len() >= 3).then_some(letters)
}

pub(super) fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get(values.len() / 2).copied()
}
