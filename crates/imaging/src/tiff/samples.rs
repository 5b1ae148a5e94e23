//! What a TIFF says of its samples, and libvips does not pass on.

use super::file::{File, ReadAt, tag};

#[derive(Clone, Copy, Default)]
pub(crate) struct Samples {
    pub bits: u64,
    pub max_value: Option<u64>,
    pub is_zero_white: bool,
    /// How many bands are the picture: its colours, and its transparency if it has any.
    pub meant_bands: Option<u32>,
}

impl Samples {
    pub fn of(bytes: &impl ReadAt, directory: usize) -> Option<Self> {
        let file = File::new(bytes);
        let tags = file.page(directory)?;
        let photometric = tags.first(tag::PHOTOMETRIC);
        let colours = match photometric {
            Some(0 | 1) => Some(1),
            Some(2) => Some(3),
            Some(5) => Some(4),
            _ => None,
        };
        let has_alpha = matches!(tags.first(tag::EXTRA_SAMPLES), Some(1 | 2));
        Some(Self {
            bits: tags.first(tag::BITS).unwrap_or(1),
            max_value: tags.numbers(tag::MAX_SAMPLE_VALUE).take(4).max(),
            is_zero_white: photometric == Some(0),
            meant_bands: colours.map(|colours| colours + u32::from(has_alpha)),
        })
    }
}
