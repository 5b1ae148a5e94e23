//! From a step's input to its output.

use super::{
    dense::{self, Inputs},
    grid::{Grid, Spare},
    layer::Layer,
    moments::Moments,
    step::Step,
    vector::{add_rows, scale_rows},
};

pub(super) struct Forward<'a> {
    pub layers: &'a [Layer],
    pub spare: &'a mut Spare,
    /// What the backward pass will need, which takes it from the end.
    pub kept: Option<&'a mut Vec<Grid>>,
    /// One for each layer.
    pub moments: Option<&'a mut [Moments]>,
}

impl<'a> Forward<'a> {
    pub fn new(layers: &'a [Layer], spare: &'a mut Spare) -> Self {
        Self {
            layers,
            spare,
            kept: None,
            moments: None,
        }
    }

    pub fn run(&mut self, steps: &[Step], input: Grid) -> Grid {
        steps.iter().fold(input, |grid, step| self.step(step, grid))
    }

    fn step(&mut self, step: &Step, mut grid: Grid) -> Grid {
        match step {
            &Step::Dense(index) => {
                let layer = &self.layers[index];
                let mut output = self.spare.grid([grid.height, grid.width, layer.outputs]);
                let inputs = Inputs {
                    bands: &[&grid],
                    span: grid.channels,
                    step: grid.channels,
                };
                dense::apply(layer, inputs, &mut output, self.spare);
                self.passed(index, grid, output)
            }
            &Step::Depthwise(index, window) => {
                let output = window.forward(&self.layers[index], &grid, self.spare);
                self.passed(index, grid, output)
            }
            Step::Activate(activation) => {
                if let Some(kept) = &mut self.kept {
                    let mut slopes = self.spare.grid(grid.shape());
                    activation.apply(&mut grid, Some(&mut slopes));
                    kept.push(slopes);
                } else {
                    activation.apply(&mut grid, None);
                }
                grid
            }
            Step::Norm(norm) => {
                self.keep_copy(&grid);
                norm.forward(&mut grid);
                grid
            }
            Step::Attend(attention) => {
                let (output, shares) = attention.forward(&grid, self.spare);
                self.keep(grid);
                self.keep(shares);
                output
            }
            Step::Sum(first, second) => {
                let copy = self.spare.copy(&grid);
                let (mut sum, other) = (self.run(first, grid), self.run(second, copy));
                add_rows(&mut sum, &other);
                self.spare.recycle(other);
                sum
            }
            Step::Gate(steps) => {
                let mut means = self.spare.zeros([1, 1, grid.channels]);
                add_rows(&mut means, &grid);
                scale_rows(&mut means, &[1.0 / grid.places() as f32]);
                let gates = self.run(steps, means);
                self.keep_copy(&grid);
                scale_rows(&mut grid, &gates);
                self.keep(gates);
                grid
            }
            &Step::Pool(columns) => {
                let channels = grid.channels;
                let mut output = self.spare.zeros([1, grid.width / columns, channels]);
                for y in 0..grid.height {
                    let parts = grid.row(y).chunks_exact(columns * channels);
                    for (frame, part) in output.chunks_exact_mut(channels).zip(parts) {
                        add_rows(frame, part);
                    }
                }
                let share = 1.0 / (grid.height * columns) as f32;
                output.iter_mut().for_each(|sum| *sum *= share);
                self.keep(grid);
                output
            }
        }
    }

    fn passed(&mut self, layer: usize, input: Grid, output: Grid) -> Grid {
        if let Some(moments) = &mut self.moments {
            moments[layer].input.observe(&input, input.channels);
            moments[layer].output.observe(&output, output.channels);
        }
        self.keep(input);
        output
    }

    fn keep(&mut self, grid: Grid) {
        match &mut self.kept {
            Some(kept) => kept.push(grid),
            None => self.spare.recycle(grid),
        }
    }

    fn keep_copy(&mut self, grid: &Grid) {
        if let Some(kept) = &mut self.kept {
            kept.push(self.spare.copy(grid));
        }
    }
}
