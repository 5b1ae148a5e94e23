//! Models that a workspace learns from its corrected pages.

use serde::{Deserialize, Serialize};

use crate::word_enum::word_enum;

word_enum! {
    pub enum HandStatus { Learning, Ready, Failed, Canceled }
}

/// How a hand read lines that it was never shown, beside the context that was in use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exam {
    pub lines: u32,
    pub characters: u32,
    /// `None` if that context could not read.
    pub errors_before: Option<u32>,
    pub errors_after: u32,
    pub context_before: String,
}

impl Exam {
    pub fn is_passed(&self) -> bool {
        self.errors_before
            .is_some_and(|before| self.errors_after < before)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExampleLine {
    /// On the Canvas: x, y, width and height.
    pub bounds: [i32; 4],
    pub truth: String,
    pub before: String,
    pub after: String,
}

/// With fewer lines, too few are left to learn from once some are kept for the exam.
pub const LEAST_LINES: u32 = 30;

/// How many more lines than `corrected` would make a clearly better hand than the latest. Each doubling of the lines
/// takes away about a fifth of the errors, which is worth the work until few are left.
pub fn lines_worth_correcting(corrected: u32, latest: Option<(u32, &Exam)>) -> u32 {
    let wanted = match latest {
        None => 100,
        Some((_, exam)) if exam.errors_after * 50 <= exam.characters => 0,
        Some((learnt, _)) => (2 * learnt).min(5000),
    };
    wanted.saturating_sub(corrected)
}
