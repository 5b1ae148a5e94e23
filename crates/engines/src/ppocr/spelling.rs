//! From the characters that a network saw to a line with its words in their places.

use scribe_document::{
    geometry::{ImageSpace, Size},
    layout::{Line, Shape, Word},
};
use unicode_normalization::UnicodeNormalization;

use super::input::HEIGHT;
use crate::{hundredths, track::Track};

/// A character, and the steps in which the network saw it.
#[derive(Clone)]
pub(crate) struct Letter {
    pub text: String,
    pub first: usize,
    pub last: usize,
    pub confidence: f32,
}

pub(crate) struct Spelling {
    /// In the order of reading.
    pub letters: Vec<Letter>,
    pub steps: usize,
    /// Columns for each step.
    pub stride: usize,
}

impl Spelling {
    pub fn text(&self) -> String {
        self.words().map(text_of).collect::<Vec<_>>().join(" ")
    }

    pub fn line(
        &self,
        track: &Track,
        shape: Shape<ImageSpace>,
        page: Size<ImageSpace>,
    ) -> Line<ImageSpace> {
        let (steps, count) = (self.steps as f32, self.letters.len() as f32);
        // The network marks a character near its middle, so a word reaches half a character further each way.
        let reach = (steps / count).min((HEIGHT / self.stride) as f32) / 2.0;
        let word = |letters: &[Letter]| {
            let span = [
                letters.iter().map(|letter| letter.first).min()? as f32 - reach,
                letters.iter().map(|letter| letter.last).max()? as f32 + reach,
            ];
            let [from, to] = span.map(|step| ((step + 0.5) / steps).clamp(0.0, 1.0));
            let bounds = track.part(from, to).shape(page).bounds;
            let confidences = letters.iter().map(|letter| hundredths(letter.confidence));
            Some(Word {
                shape: bounds.inside(shape.bounds).into(),
                text: text_of(letters),
                confidence: confidences.reduce(f32::min),
            })
        };
        let words: Vec<_> = self.words().filter_map(word).collect();
        let total: f32 = self.letters.iter().map(|letter| letter.confidence).sum();
        Line {
            baseline: track.baseline(shape.bounds),
            confidence: (!words.is_empty()).then(|| hundredths(total / count)),
            words,
            ..Line::new(shape, self.text())
        }
    }

    fn words(&self) -> impl Iterator<Item = &[Letter]> {
        let words = self.letters.split(|letter| letter.text.trim().is_empty());
        words.filter(|letters| !letters.is_empty())
    }
}

fn text_of(letters: &[Letter]) -> String {
    letters
        .iter()
        .flat_map(|letter| letter.text.chars())
        .nfc()
        .collect()
}
