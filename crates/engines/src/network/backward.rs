//! From the gradient of a step's output to those of its input and its layer.

use super::{
    grid::{Grid, Spare},
    layer::Layer,
    product::{multiply, rows},
    step::Step,
    vector::{add_products, add_rows, scale_rows, vectorised},
};

pub(super) struct Backward<'a> {
    pub layers: &'a [Layer],
    /// One for each layer, which is overwritten.
    pub gradients: &'a mut [Layer],
    pub spare: &'a mut Spare,
    /// By the forward pass.
    pub kept: Vec<Grid>,
}

impl Backward<'_> {
    pub fn run(&mut self, steps: &[Step], gradient: Grid) -> Grid {
        steps
            .iter()
            .rfold(gradient, |grid, step| self.step(step, grid))
    }

    fn step(&mut self, step: &Step, mut gradient: Grid) -> Grid {
        match step {
            &Step::Dense(index) => {
                let (layer, mut input) = (&self.layers[index], self.take());
                let (of_weights, of_bias) = self.gradients[index].parts_mut();
                let of_output = rows(&gradient, layer.outputs);
                let inputs = rows(&input, input.channels).transposed();
                multiply(of_weights, inputs, of_output);
                of_bias.fill(0.0);
                add_rows(of_bias, &gradient);
                let weights = rows(layer.weights(), layer.outputs).transposed();
                multiply(&mut input, of_output, weights);
                self.done(input, [gradient])
            }
            &Step::Depthwise(index, window) => {
                let input = self.take();
                let (layer, of_layer) = (&self.layers[index], &mut self.gradients[index]);
                let of_input = window.backward(layer, &input, &gradient, of_layer, self.spare);
                self.done(of_input, [input, gradient])
            }
            Step::Activate(_) => {
                let slopes = self.take();
                scale_rows(&mut gradient, &slopes);
                self.done(gradient, [slopes])
            }
            Step::Norm(norm) => {
                let mut input = self.take();
                norm.backward(&mut input, &mut gradient);
                self.done(gradient, [input])
            }
            Step::Attend(attention) => {
                let (shares, input) = (self.take(), self.take());
                let of_input = attention.backward(&input, &shares, &gradient, self.spare);
                self.done(of_input, [shares, input, gradient])
            }
            Step::Sum(first, second) => {
                let copy = self.spare.copy(&gradient);
                let (other, mut sum) = (self.run(second, copy), self.run(first, gradient));
                add_rows(&mut sum, &other);
                self.done(sum, [other])
            }
            Step::Gate(steps) => self.gate(steps, gradient),
            &Step::Pool(columns) => {
                let mut input = self.take();
                let (channels, share) = (input.channels, 1.0 / (input.height * columns) as f32);
                gradient.iter_mut().for_each(|value| *value *= share);
                for y in 0..input.height {
                    for (x, place) in input.row_mut(y).chunks_exact_mut(channels).enumerate() {
                        place.copy_from_slice(&gradient[x / columns * channels..][..channels]);
                    }
                }
                self.done(input, [gradient])
            }
        }
    }

    fn gate(&mut self, steps: &[Step], mut gradient: Grid) -> Grid {
        let (gates, input) = (self.take(), self.take());
        let (channels, share) = (input.channels, 1.0 / input.places() as f32);
        let mut of_gates = self.spare.zeros(gates.shape());
        vectorised(
            #[inline(always)]
            || {
                for (input, gradient) in input.chunks(channels).zip(gradient.chunks(channels)) {
                    add_products(&mut of_gates, input, gradient);
                }
            },
        );
        let of_means = self.run(steps, of_gates);
        vectorised(
            #[inline(always)]
            || {
                for place in gradient.chunks_exact_mut(channels) {
                    for ((value, gate), of_mean) in place.iter_mut().zip(&*gates).zip(&*of_means) {
                        *value = *value * gate + of_mean * share;
                    }
                }
            },
        );
        self.done(gradient, [gates, input, of_means])
    }

    fn take(&mut self) -> Grid {
        self.kept
            .pop()
            .expect("the forward pass took the same steps")
    }

    fn done<const N: usize>(&mut self, result: Grid, used: [Grid; N]) -> Grid {
        used.into_iter().for_each(|grid| self.spare.recycle(grid));
        result
    }
}
