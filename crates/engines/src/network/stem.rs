//! The first four convolutions, which quarter a line's height and width. They do not learn.

use super::{
    activation::Activation,
    dense::{self, Inputs},
    grid::{Grid, Spare},
    layer::Layer,
    vector::vectorised,
};

/// The inputs and outputs of each layer.
pub(super) const SHAPES: [[usize; 2]; 4] = [[9 * 3, 48], [4 * 48, 24], [4 * 24, 48], [9 * 96, 48]];

#[derive(Clone, Copy)]
struct Window {
    side: usize,
    stride: usize,
}

const HALVING: Window = Window { side: 3, stride: 2 };
const SMALL: Window = Window { side: 2, stride: 1 };

/// The line's height and width are multiples of 4.
pub(super) fn run(layers: &[Layer], line: Grid, spare: &mut Spare) -> Grid {
    let line = HALVING.pad(line, spare);
    let first = HALVING.convolve(&layers[0], &line, spare);
    let first = SMALL.pad(first, spare);
    let second = SMALL.convolve(&layers[1], &first, spare);
    let second = SMALL.pad(second, spare);
    let third = SMALL.convolve(&layers[2], &second, spare);
    let both = beside_maxima(&first, &third, spare);
    let output = HALVING.convolve(&layers[3], &both, spare);
    for used in [line, first, second, third, both] {
        spare.recycle(used);
    }
    output
}

impl Window {
    /// With a row and a column of zeros: before the others for the larger window, and after them for the smaller.
    fn pad(self, grid: Grid, spare: &mut Spare) -> Grid {
        let (before, channels) = (self.side - 2, grid.channels);
        let mut padded = spare.zeros([grid.height + 1, grid.width + 1, channels]);
        for y in 0..grid.height {
            let row = grid.row(y);
            padded.row_mut(y + before)[before * channels..][..row.len()].copy_from_slice(row);
        }
        spare.recycle(grid);
        padded
    }

    /// The taps in one row of a window lie side by side, so each row of the input is a band.
    fn convolve(self, layer: &Layer, padded: &Grid, spare: &mut Spare) -> Grid {
        let [height, width] = [padded.height, padded.width].map(|side| (side - 1) / self.stride);
        let mut output = spare.grid([height, width, layer.outputs]);
        for y in 0..height {
            let bands = (0..self.side).map(|down| padded.row(y * self.stride + down));
            let inputs = Inputs {
                bands: &Vec::from_iter(bands),
                span: self.side * padded.channels,
                step: self.stride * padded.channels,
            };
            let row = output.row_mut(y);
            dense::apply(layer, inputs, row, spare);
            Activation::Relu.apply(row, None);
        }
        output
    }
}

/// At each place the maxima of a small window of `padded`, and then the channels of `other`. It is padded for halving.
fn beside_maxima(padded: &Grid, other: &Grid, spare: &mut Spare) -> Grid {
    let channels = other.channels;
    let mut both = spare.zeros([padded.height, padded.width, 2 * channels]);
    vectorised(
        #[inline(always)]
        || {
            for y in 0..other.height {
                let (upper, lower, other) = (padded.row(y), padded.row(y + 1), other.row(y));
                let places = both.row_mut(y + 1).chunks_exact_mut(2 * channels).skip(1);
                for (x, place) in places.enumerate() {
                    let (maxima, rest) = place.split_at_mut(channels);
                    let (left, right) = (x * channels, (x + 1) * channels);
                    let above = upper[left..].iter().zip(&upper[right..]);
                    let below = lower[left..].iter().zip(&lower[right..]);
                    for (maximum, ((a, b), (c, d))) in maxima.iter_mut().zip(above.zip(below)) {
                        *maximum = a.max(*b).max(c.max(*d));
                    }
                    rest.copy_from_slice(&other[left..right]);
                }
            }
        },
    );
    both
}
