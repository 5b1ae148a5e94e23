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
        let distance = Self::distance(baseline, saved);
        let (baseline, saved) = (&baseline.asked_of(baseline), &saved.asked_of(baseline));
        let characters = |page: &Page| text::normalize(&page.text()).chars().count();
        Self {
            distance,
            baseline_characters: characters(baseline),
            corrected_characters: characters(saved),
            segmentation: Detection::of(&saved.line_boxes(), &baseline.line_boxes()),
        }
    }

    /// Reads only from the first line that differs to the last.
    pub fn distance(baseline: &Page, saved: &Page) -> usize {
        let (baseline, saved) = (&baseline.asked_of(baseline), &saved.asked_of(baseline));
        let (mut before, mut after) = (&baseline.line_texts()[..], &saved.line_texts()[..]);
        // One shared line stays at each end, so that the space beside it is still counted.
        while before.len().min(after.len()) > 1 && before[..2] == after[..2] {
            (before, after) = (&before[1..], &after[1..]);
        }
        while before.len().min(after.len()) > 1 && before.last_chunk::<2>() == after.last_chunk() {
            (before, after) = (&before[..before.len() - 1], &after[..after.len() - 1]);
        }
        character_errors(&before.join(" "), &after.join(" ")).distance
    }
}
