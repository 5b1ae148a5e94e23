//! How far one transcription is from another. The stored correction distance and `scribe eval` both come from here.

mod detection;
mod distance;

pub use detection::Detection;
pub use distance::{Errors, character_errors, word_errors};

use crate::{page::Page, text};

/// What people changed in a model's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Correction {
    /// In code points, like the two lengths.
    pub distance: usize,
    pub baseline_characters: usize,
    pub corrected_characters: usize,
    /// The saved lines are the truth, and the baseline's are what was found.
    pub segmentation: Detection,
}

impl Correction {
    pub fn between(baseline: &Page, saved: &Page) -> Self {
        let (baseline, saved) = (&baseline.asked_of(baseline), &saved.asked_of(baseline));
        let characters = |page: &Page| text::normalize(&page.text()).chars().collect::<Vec<_>>();
        let (before, after) = (characters(baseline), characters(saved));
        Self {
            distance: distance::levenshtein(&before, &after),
            baseline_characters: before.len(),
            corrected_characters: after.len(),
            segmentation: Detection::of(&saved.line_boxes(), &baseline.line_boxes()),
        }
    }
}
