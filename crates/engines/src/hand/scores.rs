//! How well a model reads lines that it did not learn from.

use serde::{Deserialize, Serialize};

/// "Before" is the model that learning started from: an earlier hand, or else the engine for print. Both read the
/// same cuts of the same lines, so errors in finding the lines are not counted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub learnt_lines: usize,
    pub held_out_lines: usize,
    /// In the held-out lines.
    pub characters: usize,
    /// Characters to add, remove or change.
    pub errors_before: usize,
    pub errors_after: usize,
    /// Up to five held-out lines, from a well read one to a badly read one.
    pub examples: Vec<Example>,
    /// How many lines were shown to the network, repeats included.
    pub lines_seen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub truth: String,
    pub before: String,
    pub after: String,
}

impl Scores {
    /// The character error rate, where 1 is 100%.
    pub fn before(&self) -> f64 {
        self.errors_before as f64 / self.characters.max(1) as f64
    }

    pub fn after(&self) -> f64 {
        self.errors_after as f64 / self.characters.max(1) as f64
    }
}
