//! Character and word error rates.

use std::{collections::HashMap, iter::Sum, ops::Add};

use rapidfuzz::{
    HashableChar,
    distance::levenshtein::{Args, distance_with_args},
};

use crate::text;

/// The most cells of the edit matrix that one comparison may visit, 64 at a step. Two unrelated texts of 100,000
/// characters, more than a newspaper page holds, are still compared exactly.
const MOST_CELLS: usize = 10_000_000_000;
const PIECE: usize = 2000;

/// Edits against a truth of some length. Sums give the rate of a whole collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Errors {
    pub distance: usize,
    pub length: usize,
}

impl Errors {
    /// Above 1 when the result is much longer than the truth.
    pub fn rate(self) -> f64 {
        self.distance as f64 / self.length.max(1) as f64
    }
}

impl Add for Errors {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            distance: self.distance + other.distance,
            length: self.length + other.length,
        }
    }
}

impl Sum for Errors {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// In code points, after [`text::normalize`]. Case counts.
pub fn character_errors(truth: &str, result: &str) -> Errors {
    let [truth, result] =
        [truth, result].map(|text| text::normalize(text).chars().collect::<Vec<_>>());
    Errors {
        distance: levenshtein(&truth, &result),
        length: truth.len(),
    }
}

/// In [`text::words`], after [`text::normalize`].
pub fn word_errors(truth: &str, result: &str) -> Errors {
    let texts = [truth, result].map(text::normalize);
    let mut numbers = HashMap::new();
    let [truth, result] = texts.each_ref().map(|text| {
        let number = |word| {
            let next = numbers.len() as u64;
            *numbers.entry(word).or_insert(next)
        };
        text::words(text)
            .into_iter()
            .map(number)
            .collect::<Vec<_>>()
    });
    Errors {
        distance: levenshtein(&truth, &result),
        length: truth.len(),
    }
}

/// Takes time in proportion to length times distance. Past [`MOST_CELLS`] it gives an upper bound, piece by piece.
fn levenshtein<T: HashableChar + PartialEq + Copy>(a: &[T], b: &[T]) -> usize {
    let within = |a: &[T], b: &[T], most: usize| {
        distance_with_args(
            a.iter().copied(),
            b.iter().copied(),
            &Args::default().score_hint(31).score_cutoff(most),
        )
    };
    let longer = a.len().max(b.len()).max(1);
    within(a, b, MOST_CELLS / longer).unwrap_or_else(|| {
        let pieces = longer.div_ceil(PIECE);
        let piece = |length: usize, n: usize| length * n / pieces..length * (n + 1) / pieces;
        (0..pieces)
            .map(|n| within(&a[piece(a.len(), n)], &b[piece(b.len(), n)], PIECE).unwrap_or(PIECE))
            .sum()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn by_the_book(a: &[u8], b: &[u8]) -> usize {
        let mut row: Vec<usize> = (0..=b.len()).collect();
        for (i, x) in a.iter().enumerate() {
            let mut diagonal = std::mem::replace(&mut row[0], i + 1);
            for (j, y) in b.iter().enumerate() {
                let best = (diagonal + usize::from(x != y))
                    .min(row[j] + 1)
                    .min(row[j + 1] + 1);
                diagonal = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[b.len()]
    }

    proptest! {
        #![proptest_config(crate::page::tests::seeded(200))]

        #[test]
        fn the_banded_distance_is_exact(
            a in prop::collection::vec(0..6u8, 0..400),
            edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9u8), 0..200),
        ) {
            let mut b = a.clone();
            for (at, edit) in edits {
                match edit {
                    6.. if !b.is_empty() => _ = b.remove(at.index(b.len())),
                    _ => b.insert(at.index(b.len() + 1), edit),
                }
            }
            prop_assert_eq!(levenshtein(&a, &b), by_the_book(&a, &b));
        }
    }

    #[test]
    fn composition_and_white_space_are_not_errors_but_case_is() {
        assert_eq!(
            character_errors("café  au\nlait", " cafe\u{301} au Lait"),
            Errors {
                distance: 1,
                length: 12
            }
        );
        assert_eq!(
            word_errors("the cat sat", "the bat sat down"),
            Errors {
                distance: 2,
                length: 3
            }
        );
        assert_eq!(character_errors("", "").rate(), 0.0);
    }
}
