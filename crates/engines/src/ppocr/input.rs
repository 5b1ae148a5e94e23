//! What the recogniser takes: a straightened line of a fixed height.

use crate::{
    network::{Grid, Spare},
    picture::Planes,
    strip::Strip,
};

pub(crate) const PLANES: Planes = Planes {
    bands: [2, 1, 0],
    mean: [0.5; 3],
    deviation: [0.5; 3],
};
pub(crate) const HEIGHT: usize = 48;
/// The network answers once for this many columns.
pub(super) const STRIDE: usize = 8;
/// A longer line, of more than about 200 characters, is squeezed.
const MAX_WIDTH: usize = 3200;

/// Of the network's input.
pub(crate) fn width_of(strip: &Strip) -> usize {
    fitted(HEIGHT as f32 * strip.length / strip.height)
}

/// The nearest width that the network takes.
pub(crate) fn fitted(width: f32) -> usize {
    (width as usize)
        .clamp(2 * STRIDE, MAX_WIDTH)
        .next_multiple_of(STRIDE)
}

/// The network's input, from three planes.
pub(crate) fn interleaved(planes: &[f32], spare: &mut Spare) -> Grid {
    let area = planes.len() / 3;
    let mut line = spare.grid([HEIGHT, area / HEIGHT, 3]);
    for (at, pixel) in line.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        *pixel = [0, 1, 2].map(|plane| planes[plane * area + at]);
    }
    line
}
