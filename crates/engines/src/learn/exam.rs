//! Reads the held-out lines, and settles by them how the model decodes.

use scribe_document::metrics::character_errors;

use crate::{
    Example,
    hand::decoder::{Decoder, Decoding},
    ppocr::spelling::Spelling,
};

const NGRAM_WEIGHTS: [f32; 3] = [0.0, 0.25, 0.5];
const MOST_DOUBT: f32 = 8.0;
const EXAMPLES: usize = 5;

pub(super) struct Exam {
    pub truths: Vec<String>,
    /// By the model that learning started from.
    pub before: Vec<String>,
}

impl Exam {
    pub fn characters(&self) -> usize {
        self.truths.iter().map(|truth| truth.chars().count()).sum()
    }

    pub fn errors(&self, readings: &[String]) -> usize {
        let pairs = self.truths.iter().zip(readings);
        pairs
            .map(|(truth, read)| character_errors(truth, read).distance)
            .sum()
    }

    /// One line, with each weight of the n-gram.
    pub fn attempts(decoder: &Decoder, odds: &[f32]) -> [Spelling; 3] {
        NGRAM_WEIGHTS.map(|ngram_weight| {
            decoder.spell(
                odds,
                Decoding {
                    ngram_weight,
                    ..Decoding::PLAIN
                },
            )
        })
    }

    /// The decoding with the fewest errors, which is without the n-gram in a tie, and its readings.
    pub fn choose(&self, lines: &[[Spelling; 3]]) -> (Decoding, Vec<String>) {
        let judge = |(index, ngram_weight): (usize, f32)| {
            let spellings: Vec<_> = lines.iter().map(|attempts| &attempts[index]).collect();
            let readings: Vec<_> = spellings.iter().map(|spelling| spelling.text()).collect();
            let errors = self.errors(&readings);
            let doubt = doubt(&spellings, 1.0 - errors as f32 / self.characters() as f32);
            (
                errors,
                Decoding {
                    ngram_weight,
                    doubt,
                },
                readings,
            )
        };
        let judged = NGRAM_WEIGHTS.into_iter().enumerate().map(judge);
        let (_, decoding, readings) = judged
            .min_by_key(|(errors, ..)| *errors)
            .expect("there are weights");
        (decoding, readings)
    }

    /// Spread evenly from the better readings to the worse, so that they do not flatter.
    pub fn examples(&self, after: &[String]) -> Vec<Example> {
        let rate = |&line: &usize| character_errors(&self.truths[line], &after[line]).rate();
        let mut lines: Vec<_> = (0..after.len()).collect();
        lines.sort_by(|a, b| rate(a).total_cmp(&rate(b)));
        let count = EXAMPLES.min(lines.len());
        let example = |rank: usize| {
            let line = lines[(2 * rank + 1) * lines.len() / (2 * count)];
            Example {
                truth: self.truths[line].clone(),
                before: self.before[line].clone(),
                after: after[line].clone(),
            }
        };
        (0..count).map(example).collect()
    }
}

/// The least power that brings the mean confidence down to `accuracy`. A network is too sure of what it has learnt.
fn doubt(spellings: &[&Spelling], accuracy: f32) -> f32 {
    let letters = || spellings.iter().flat_map(|spelling| &spelling.letters);
    let is_honest = |&power: &f32| {
        let total: f32 = letters().map(|letter| letter.confidence.powf(power)).sum();
        total <= accuracy * letters().count() as f32
    };
    let powers = std::iter::successors(Some(1.0), |power| Some(power * 1.05));
    powers
        .take_while(|&power| power < MOST_DOUBT)
        .find(is_honest)
        .unwrap_or(MOST_DOUBT)
}
