//! Adam for one layer, as if its inputs had mean 0 and deviation 1, and its outputs deviation 1.
//!
//! The batch norms of the base are folded into its weights, whose scales therefore differ thirtyfold between layers.
//! With plain Adam, one rate would be too slow for some of them and wreck others.

use crate::network::{Layer, Moments, vectorised};

/// How much of the running means of the gradient and of its square a step keeps.
const MEMORY: [f32; 2] = [0.9, 0.99];
const EPSILON: f32 = 1e-8;
/// Added to each gradient, so that no mean decays to the subnormal numbers at which some processors are very slow.
const TRACE: f32 = 1e-15;

pub(super) struct Stepper {
    /// The running means of the gradient and of its square.
    pub means: [Layer; 2],
    input_means: Vec<f32>,
    input_deviations: Vec<f32>,
    output_deviations: Vec<f32>,
}

impl Stepper {
    pub fn new(layer: &Layer, moments: &Moments) -> Self {
        Self {
            means: [layer.zeroed(), layer.zeroed()],
            input_means: moments.input.means(),
            input_deviations: moments.input.deviations(),
            output_deviations: moments.output.deviations(),
        }
    }

    /// Takes step number `count`, from 1, against the sum of the gradients times `weight`.
    pub fn step(
        &mut self,
        layer: &mut Layer,
        gradients: &[&Layer],
        weight: f32,
        rate: f32,
        count: usize,
    ) {
        let [first, second] = MEMORY.map(|memory| 1.0 - memory.powf(count as f32));
        let size = -rate * second.sqrt() / first;
        let (inputs, outputs) = (layer.inputs(), layer.outputs);
        let [mut of_bias, mut moves, mut shifts, mut means, mut scales] =
            [(); 5].map(|()| vec![0.0; outputs]);
        vectorised(
            #[inline(always)]
            || {
                add_up(&mut of_bias, gradients, inputs, weight);
                for row in 0..inputs {
                    self.standards(layer.is_depthwise, row, &mut means, &mut scales);
                    add_up(&mut moves, gradients, row, weight);
                    for ((gradient, of_bias), mean) in moves.iter_mut().zip(&of_bias).zip(&means) {
                        *gradient -= of_bias * mean;
                    }
                    self.direct(row, &mut moves);
                    let weights = &mut layer.values[row * outputs..][..outputs];
                    let standards = means.iter().zip(&scales);
                    let changed = weights.iter_mut().zip(&mut shifts);
                    for (((weight, shift), direction), (mean, scale)) in
                        changed.zip(&moves).zip(standards)
                    {
                        let change = size * direction * scale;
                        *weight += change;
                        *shift += change * mean;
                    }
                }
                self.direct(inputs, &mut of_bias);
            },
        );
        // The bias also takes back what the weights' change adds to the output's mean.
        for (output, bias) in layer.parts_mut().1.iter_mut().enumerate() {
            *bias += size * of_bias[output] * self.output_deviations[output] - shifts[output];
        }
    }

    /// For each weight of a row, its input's mean, and its output's deviation over its input's.
    #[inline(always)]
    fn standards(&self, is_depthwise: bool, row: usize, means: &mut [f32], scales: &mut [f32]) {
        let scales = scales.iter_mut().zip(&self.output_deviations);
        if is_depthwise {
            means.copy_from_slice(&self.input_means);
            for ((scale, output), input) in scales.zip(&self.input_deviations) {
                *scale = output / input;
            }
        } else {
            means.fill(self.input_means[row]);
            let inverse = self.input_deviations[row].recip();
            for (scale, output) in scales {
                *scale = output * inverse;
            }
        }
    }

    /// Turns a row's gradients into Adam's directions.
    #[inline(always)]
    fn direct(&mut self, row: usize, gradients: &mut [f32]) {
        let [first, second] = &mut self.means;
        let start = row * gradients.len();
        let means = first.values[start..]
            .iter_mut()
            .zip(&mut second.values[start..]);
        for (value, (first, second)) in gradients.iter_mut().zip(means) {
            let gradient = *value + TRACE;
            *first = MEMORY[0] * *first + (1.0 - MEMORY[0]) * gradient;
            *second = MEMORY[1] * *second + (1.0 - MEMORY[1]) * gradient * gradient;
            *value = *first / (second.sqrt() + EPSILON);
        }
    }
}

#[inline(always)]
fn add_up(sums: &mut [f32], gradients: &[&Layer], row: usize, weight: f32) {
    sums.fill(0.0);
    for gradient in gradients {
        let values = &gradient.values[row * sums.len()..];
        for (sum, value) in sums.iter_mut().zip(values) {
            *sum += weight * value;
        }
    }
}
