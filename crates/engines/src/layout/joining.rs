//! The choices of the layout step that transcribed pages can make better than a rule.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Joining {
    /// A wider gap, in heights, parts two lines of one row: the cells of a table, or a running head and its page number.
    pub word_gap: f32,
    /// Whether a piece is parted where it seems to run across a gutter.
    pub parts_bridges: bool,
    /// Without columns, the page is read row by row.
    pub has_columns: bool,
    /// Whether to leave out what shows of the facing page.
    pub skips_facing_page: bool,
    /// Of the columns, and of the lines in one row.
    pub right_to_left: bool,
}

impl Default for Joining {
    fn default() -> Self {
        Self {
            word_gap: 2.5,
            parts_bridges: true,
            has_columns: true,
            skips_facing_page: false,
            right_to_left: false,
        }
    }
}
