//! A linear layer at every place of a grid, which is nine tenths of the work of reading a line.
//!
//! A general matrix product copies both of its factors into blocks and adds the bias in another pass. These layers are
//! narrow, so that would take as long as multiplying. Here only the weights are copied, a few columns at a time.

use rten_simd::{
    Isa, SimdOp,
    ops::{BitOps, NumOps},
};

use super::{grid::Spare, layer::Layer};

/// Of outputs, that are summed together. Nearly every layer has a multiple of 48 outputs.
const VECTORS: usize = 3;
const MOST_COLUMNS: usize = VECTORS * 16;

/// Where each place has its inputs: `span` values in each of `bands`, and `step` further on than the place before.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub bands: &'a [&'a [f32]],
    pub span: usize,
    pub step: usize,
}

/// Fills `output`, which has the layer's outputs for each place.
pub(super) fn apply(layer: &Layer, inputs: Inputs, output: &mut [f32], spare: &mut Spare) {
    assert_eq!(inputs.bands.len() * inputs.span, layer.inputs());
    let mut panel = spare.grid([1, layer.inputs() + 1, MOST_COLUMNS]);
    Apply {
        layer,
        inputs,
        output,
        panel: &mut panel,
    }
    .dispatch();
    spare.recycle(panel);
}

struct Apply<'a> {
    layer: &'a Layer,
    inputs: Inputs<'a>,
    output: &'a mut [f32],
    /// Room for some columns of the layer.
    panel: &'a mut [f32],
}

impl SimdOp for Apply<'_> {
    type Output = ();

    /// The sums fill three quarters of the registers, of which AVX-512 and Neon have 32, and others 16.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        if isa.f32().len() == 16 || cfg!(target_arch = "aarch64") {
            self.run::<I, 8>(isa);
        } else {
            self.run::<I, 4>(isa);
        }
    }
}

impl Apply<'_> {
    #[inline(always)]
    fn run<I: Isa, const PLACES: usize>(self, isa: I) {
        let (ops, outputs) = (isa.f32(), self.layer.outputs);
        let (columns, places) = (VECTORS * ops.len(), self.output.len() / outputs);
        let panel = &mut self.panel[..(self.layer.inputs() + 1) * columns];
        for first in (0..outputs).step_by(columns) {
            let count = columns.min(outputs - first);
            let rows = self.layer.values.chunks_exact(outputs);
            for (to, from) in panel.chunks_exact_mut(columns).zip(rows) {
                if count == columns {
                    to.copy_from_slice(&from[first..][..columns]);
                } else {
                    to.fill(0.0);
                    to[..count].copy_from_slice(&from[first..]);
                }
            }
            for start in (0..places).step_by(PLACES) {
                let sums = sum::<I, PLACES>(isa, panel, self.inputs, start, places - 1);
                for (sums, place) in sums.into_iter().zip(start..places) {
                    let to = &mut self.output[place * outputs + first..][..count];
                    if count == columns {
                        store(isa, sums, to);
                    } else {
                        let mut all = [0.0; MOST_COLUMNS];
                        store(isa, sums, &mut all);
                        to.copy_from_slice(&all[..count]);
                    }
                }
            }
        }
    }
}

/// The panel's outputs at the places from `start`. The `last` place stands in for those beyond it.
#[inline(always)]
fn sum<I: Isa, const PLACES: usize>(
    isa: I,
    panel: &[f32],
    Inputs { bands, span, step }: Inputs,
    start: usize,
    last: usize,
) -> [[I::F32; VECTORS]; PLACES] {
    let ops = isa.f32();
    let columns = VECTORS * ops.len();
    let (mut rest, bias) = panel.split_at(panel.len() - columns);
    let mut sums = [load(isa, bias); PLACES];
    for band in bands {
        let mut rows = [&band[..span]; PLACES];
        for (row, place) in rows.iter_mut().zip(start..) {
            *row = &band[place.min(last) * step..][..span];
        }
        let weights;
        (weights, rest) = rest.split_at(span * columns);
        for (input, weights) in (0..span).zip(weights.chunks_exact(columns)) {
            let weights = load(isa, weights);
            for (sums, row) in sums.iter_mut().zip(rows) {
                let value = ops.splat(row[input]);
                for (sum, weight) in sums.iter_mut().zip(weights) {
                    *sum = ops.mul_add(value, weight, *sum);
                }
            }
        }
    }
    sums
}

#[inline(always)]
fn load<I: Isa>(isa: I, values: &[f32]) -> [I::F32; VECTORS] {
    let ops = isa.f32();
    [
        ops.load(values),
        ops.load(&values[ops.len()..]),
        ops.load(&values[2 * ops.len()..]),
    ]
}

#[inline(always)]
fn store<I: Isa>(isa: I, [first, second, third]: [I::F32; VECTORS], values: &mut [f32]) {
    let ops = isa.f32();
    ops.store(first, values);
    ops.store(second, &mut values[ops.len()..]);
    ops.store(third, &mut values[2 * ops.len()..]);
}

#[cfg(test)]
mod tests {
    use rten_simd::isa::GenericIsa;

    use super::*;

    #[test]
    fn any_number_of_places_and_outputs_gives_the_plain_sums_with_any_vectors() {
        // Small whole numbers, whose sums are exact in any order.
        let numbers = |count: usize| Vec::from_iter((0..count).map(|at| (at * at % 13) as f32));
        let (span, step, values) = (5, 3, numbers(100));
        let bands = &[&values[..], &values[7..]];
        let inputs = Inputs { bands, span, step };
        for (places, outputs) in [(1, 1), (8, 48), (9, 47), (19, 101)] {
            let layer = Layer {
                outputs,
                is_depthwise: false,
                values: numbers((2 * span + 1) * outputs),
            };
            let plain = |at: usize| {
                let (place, output) = (at / outputs, at % outputs);
                let taps = bands.iter().flat_map(|it| &it[place * step..][..span]);
                let weights = layer.values[output..].iter().step_by(outputs);
                let products = taps.chain(&[1.0]).zip(weights).map(|(a, b)| a * b);
                products.sum::<f32>()
            };
            let wanted = Vec::from_iter((0..places * outputs).map(plain));

            let [mut widest, mut narrowest] = [(); 2].map(|()| vec![f32::NAN; wanted.len()]);
            apply(&layer, inputs, &mut widest, &mut Spare::default());
            let narrow = Apply {
                layer: &layer,
                inputs,
                output: &mut narrowest,
                panel: &mut [f32::NAN; 11 * MOST_COLUMNS],
            };
            narrow.eval(GenericIsa::new());

            assert_eq!([&widest, &narrowest], [&wanted; 2]);
        }
    }
}
