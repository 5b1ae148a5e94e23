//! From a hand's frames to characters, in the order of reading and each with its confidence.

use serde::{Deserialize, Serialize};

use super::{alphabet::Alphabet, direction, ngram::Ngram, search};
use crate::{
    network::{STRIDE, ctc},
    ppocr::spelling::{Letter, Spelling},
};

/// What the held-out lines chose.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Decoding {
    /// 0 where the n-gram did not help.
    pub ngram_weight: f32,
    /// A character's probability is raised to this power, so that confidence matches the share of right characters.
    pub doubt: f32,
}

impl Decoding {
    pub const PLAIN: Self = Self {
        ngram_weight: 0.0,
        doubt: 1.0,
    };
}

pub(crate) struct Decoder {
    pub alphabet: Alphabet,
    ngram: Ngram,
}

impl Decoder {
    /// The n-gram is counted on `texts`.
    pub fn new(alphabet: Alphabet, texts: &[String]) -> Self {
        let mut ngram = Ngram::default();
        for text in texts {
            ngram.add(&labels(&alphabet, text));
        }
        Self { alphabet, ngram }
    }

    pub fn spell(&self, odds: &[f32], decoding: Decoding) -> Spelling {
        let classes = self.alphabet.classes();
        let labels = if decoding.ngram_weight > 0.0 {
            search::with_ngram(odds, classes, &self.ngram, decoding.ngram_weight)
        } else {
            search::greedy(odds, classes)
        };
        let spans = ctc::align(odds, classes, &labels);
        let signs: Vec<_> = labels
            .iter()
            .map(|&label| self.alphabet.sign_of(label))
            .collect();
        let letter = |at: usize| {
            let seen = spans[at]
                .clone()
                .map(|frame| odds[frame * classes + usize::from(labels[at])]);
            Letter {
                text: signs[at].into(),
                first: *spans[at].start(),
                last: *spans[at].end(),
                confidence: (decoding.doubt * seen.fold(f32::MIN, f32::max))
                    .exp()
                    .min(1.0),
            }
        };
        Spelling {
            letters: direction::other_order(&signs)
                .into_iter()
                .map(letter)
                .collect(),
            steps: odds.len() / classes,
            stride: STRIDE,
        }
    }
}

/// The classes of a line from left to right, without signs that the alphabet lacks.
pub(crate) fn labels(alphabet: &Alphabet, text: &str) -> Vec<u16> {
    let signs = direction::as_written(text).into_iter();
    signs.filter_map(|sign| alphabet.class_of(sign)).collect()
}
