//! Swaps a page's left and right, so that the rules for one direction of writing serve the other.

use scribe_document::geometry::{ImageSpace, Size};

use crate::strip::{At, Strip};

pub(super) struct Mirror(Strip);

impl Mirror {
    pub fn across(direction: f32, page: Size<ImageSpace>) -> Self {
        Self(Strip::sheet(page, direction))
    }

    pub fn point(&self, point: At) -> At {
        let [along, down] = self.0.place_of(point);
        self.0.at(-along, down)
    }

    /// Its top stays its top.
    pub fn strip(&self, strip: Strip) -> Strip {
        Strip {
            centre: self.point(strip.centre),
            angle: 2.0 * self.0.angle - strip.angle,
            ..strip
        }
    }
}
