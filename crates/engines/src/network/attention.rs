//! Every frame of a line attends to every other. A frame comes with its queries, then its keys, then its values.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::{
    grid::{Grid, Spare},
    product::{Matrix, matrix, multiply, rows},
};

/// A smaller share counts as none, since some processors are very slow at subnormal numbers.
const NEGLIGIBLE: f32 = 1e-12;

#[derive(Clone, Copy)]
pub(super) struct Attention {
    pub heads: usize,
    /// Of one head's query, key or value.
    pub size: usize,
}

impl Attention {
    /// The output, and for each head the shares that each frame gives the others.
    pub fn forward(self, input: &Grid, spare: &mut Spare) -> (Grid, Grid) {
        let frames = input.width;
        let mut output = spare.grid([1, frames, self.heads * self.size]);
        let mut all_shares = spare.grid([self.heads, frames, frames]);
        let mut mixed = vec![0.0; frames * self.size];
        let temper = self.temper();
        for head in 0..self.heads {
            let [queries, keys, values] = self.slots(head).map(|slot| self.part(input, slot));
            let shares = all_shares.row_mut(head);
            multiply(shares, queries, keys.transposed());
            shares.iter_mut().for_each(|score| *score *= temper);
            for row in shares.chunks_exact_mut(frames) {
                Softmax::new_mut(row).dispatch();
            }
            for share in shares.iter_mut() {
                *share = if *share < NEGLIGIBLE { 0.0 } else { *share };
            }
            multiply(&mut mixed, rows(shares, frames), values);
            self.place(&mixed, &mut output, head);
        }
        (output, all_shares)
    }

    pub fn backward(
        self,
        input: &Grid,
        all_shares: &Grid,
        of_output: &Grid,
        spare: &mut Spare,
    ) -> Grid {
        let (frames, temper) = (input.width, self.temper());
        let mut of_input = spare.grid(input.shape());
        let mut of_scores = spare.grid([1, frames, frames]);
        let mut of_part = vec![0.0; frames * self.size];
        for head in 0..self.heads {
            let [queries, keys, values] = self.slots(head).map(|slot| self.part(input, slot));
            let (shares, of_mixed) = (all_shares.row(head), self.part(of_output, head));
            multiply(&mut of_scores, of_mixed, values.transposed());
            for (gradients, shares) in of_scores
                .chunks_exact_mut(frames)
                .zip(shares.chunks_exact(frames))
            {
                let mean: f32 = gradients.iter().zip(shares).map(|(a, b)| a * b).sum();
                for (gradient, share) in gradients.iter_mut().zip(shares) {
                    *gradient = temper * share * (*gradient - mean);
                }
            }
            let factors = [
                (rows(&of_scores, frames), keys),
                (rows(&of_scores, frames).transposed(), queries),
                (rows(shares, frames).transposed(), of_mixed),
            ];
            for (slot, (left, right)) in self.slots(head).into_iter().zip(factors) {
                multiply(&mut of_part, left, right);
                self.place(&of_part, &mut of_input, slot);
            }
        }
        spare.recycle(of_scores);
        of_input
    }

    fn temper(self) -> f32 {
        (self.size as f32).sqrt().recip()
    }

    /// Where a head's query, key and value are among a frame's channels, in steps of `size`.
    fn slots(self, head: usize) -> [usize; 3] {
        [0, 1, 2].map(|part| part * self.heads + head)
    }

    fn part(self, grid: &Grid, slot: usize) -> Matrix<'_> {
        matrix(
            &grid[slot * self.size..],
            grid.width,
            self.size,
            grid.channels,
        )
    }

    fn place(self, part: &[f32], grid: &mut Grid, slot: usize) {
        let channels = grid.channels;
        for (frame, part) in grid.chunks_exact_mut(channels).zip(part.chunks(self.size)) {
            frame[slot * self.size..][..self.size].copy_from_slice(part);
        }
    }
}
