//! How a hand's lines are found and joined.

use serde::{Deserialize, Serialize};

use crate::{layout::Joining, ppocr::blobs::MARKED};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// How many pixels high the detector sees the lines. `None` leaves that as it is for print.
    pub height: Option<f32>,
    /// Of 255: how likely a pixel must be to belong to a line's core. More parts close lines, and breaks faint ones.
    pub marked: u8,
    pub joining: Joining,
}

impl Default for Finding {
    fn default() -> Self {
        Self {
            height: None,
            marked: MARKED,
            joining: Joining::default(),
        }
    }
}

impl Finding {
    pub fn is_sound(&self) -> bool {
        self.height
            .is_none_or(|height| (8.0..=64.0).contains(&height))
            && self.marked > 0
            && (0.0..=1000.0).contains(&self.joining.word_gap)
    }
}
