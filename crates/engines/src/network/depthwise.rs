//! A convolution of each channel by itself, padded with zeros to keep the width.

use super::{
    grid::{Grid, Spare},
    layer::Layer,
    vector::{add_products, add_rows, vectorised},
};

/// So many channels are summed in registers.
const GROUP: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Depthwise {
    /// Both odd.
    pub height: usize,
    pub width: usize,
    /// Input rows for each output row.
    pub stride: usize,
}

impl Depthwise {
    pub fn forward(self, layer: &Layer, input: &Grid, spare: &mut Spare) -> Grid {
        let channels = input.channels;
        let mut output = spare.grid([input.height.div_ceil(self.stride), input.width, channels]);
        let (sums, weights, values) = (&mut *output, layer.weights(), &**input);
        self.each_place(
            input.shape(),
            #[inline(always)]
            |to, taps| {
                let place = &mut sums[to..][..channels];
                place.copy_from_slice(layer.bias());
                let (groups, rest) = place.as_chunks_mut::<GROUP>();
                for (group, first) in groups.iter_mut().zip((0..).step_by(GROUP)) {
                    let mut sums = *group;
                    for (tap, from) in taps {
                        let weights = &weights[tap + first..][..GROUP];
                        add_products(&mut sums, weights, &values[from + first..][..GROUP]);
                    }
                    *group = sums;
                }
                if !rest.is_empty() {
                    let first = channels - rest.len();
                    for (tap, from) in taps {
                        add_products(rest, &weights[tap + first..], &values[from + first..]);
                    }
                }
            },
        );
        output
    }

    /// Writes the layer's `gradient`, and answers that of the input.
    pub fn backward(
        self,
        layer: &Layer,
        input: &Grid,
        of_output: &[f32],
        gradient: &mut Layer,
        spare: &mut Spare,
    ) -> Grid {
        let channels = input.channels;
        let mut of_input = spare.zeros(input.shape());
        gradient.values.fill(0.0);
        let (of_weights, of_bias) = gradient.parts_mut();
        add_rows(of_bias, of_output);
        let (sums, weights, values) = (&mut *of_input, layer.weights(), &**input);
        self.each_place(
            input.shape(),
            #[inline(always)]
            |to, taps| {
                let of_output = &of_output[to..][..channels];
                for &(tap, from) in taps {
                    add_products(&mut sums[from..], &weights[tap..], of_output);
                    add_products(&mut of_weights[tap..], &values[from..], of_output);
                }
            },
        );
        of_input
    }

    /// Visits where the channels start in the output, and for each tap in the weights and the input.
    #[inline(always)]
    fn each_place(
        self,
        [height, width, channels]: [usize; 3],
        mut visit: impl FnMut(usize, &[(usize, usize)]),
    ) {
        let mut taps = Vec::with_capacity(self.height * self.width);
        vectorised(
            #[inline(always)]
            || {
                for y in 0..height.div_ceil(self.stride) {
                    for x in 0..width {
                        taps.clear();
                        for down in 0..self.height {
                            let row = (y * self.stride + down).wrapping_sub(self.height / 2);
                            for across in 0..self.width {
                                let column = (x + across).wrapping_sub(self.width / 2);
                                if row < height && column < width {
                                    taps.push((
                                        (down * self.width + across) * channels,
                                        (row * width + column) * channels,
                                    ));
                                }
                            }
                        }
                        visit((y * width + x) * channels, &taps);
                    }
                }
            },
        );
    }
}
