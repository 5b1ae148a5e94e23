//! An Image API service of level 0 for a display copy that is smaller than its Canvas.
//!
//! Viewers take a box's numbers for pixels of the image that they have loaded, not for units of the Canvas. Of an image
//! with a service they believe the size in its `info.json`. This one has the Canvas's size and a single tile: the
//! display copy. It is of version 2, as Universal Viewer knows level 0 only there, and else offers crops to download.

use std::num::NonZeroU32;

use serde_json::{Value, json};

use crate::geometry::{CanvasSpace, ImageSpace, Size};

const PROFILE: &str = "http://iiif.io/api/image/2/level0.json";

/// It stands below the display copy's address, in a segment such as `8000x4000`, and so needs no stored state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DisplayService {
    pub canvas: Size<CanvasSpace>,
}

impl DisplayService {
    pub fn parse(segment: &str) -> Option<Self> {
        let (width, height) = segment.split_once('x')?;
        let side = |digits: &str| digits.parse().ok().map(NonZeroU32::get);
        let canvas = Size::new(side(width)?, side(height)?);
        Some(Self { canvas })
    }

    /// What a painting annotation's body says of it.
    pub(super) fn link(self, display_url: &str) -> Value {
        json!({ "@id": self.id(display_url), "@type": "ImageService2", "profile": PROFILE })
    }

    pub fn info(self, display_url: &str, display: Size<ImageSpace>) -> Value {
        let Size { width, height, .. } = self.canvas;
        json!({
            "@context": "http://iiif.io/api/image/2/context.json",
            "@id": self.id(display_url),
            "protocol": "http://iiif.io/api/image",
            "profile": [PROFILE, { "maxWidth": display.width, "maxHeight": display.height }],
            "width": width,
            "height": height,
            "tiles": [{ "width": width, "height": height, "scaleFactors": [1] }],
        })
    }

    fn id(self, display_url: &str) -> String {
        format!("{display_url}/{}x{}", self.canvas.width, self.canvas.height)
    }
}
