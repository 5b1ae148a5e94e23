//! Layer normalisation. Its own numbers do not learn.

#[derive(Clone)]
pub(super) struct Norm {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub epsilon: f32,
}

impl Norm {
    pub fn forward(&self, rows: &mut [f32]) {
        for row in rows.chunks_exact_mut(self.scale.len()) {
            self.standardise(row);
            for ((value, scale), shift) in row.iter_mut().zip(&self.scale).zip(&self.shift) {
                *value = *value * scale + shift;
            }
        }
    }

    /// Turns the output's `gradient` into the input's, and uses up the input.
    pub fn backward(&self, input: &mut [f32], gradient: &mut [f32]) {
        let width = self.scale.len();
        for (row, gradient) in input
            .chunks_exact_mut(width)
            .zip(gradient.chunks_exact_mut(width))
        {
            let factor = self.standardise(row);
            let (mut mean, mut along) = (0.0, 0.0);
            for ((gradient, scale), value) in gradient.iter_mut().zip(&self.scale).zip(&*row) {
                *gradient *= scale;
                mean += *gradient;
                along += *gradient * value;
            }
            for (gradient, value) in gradient.iter_mut().zip(&*row) {
                *gradient = factor * (*gradient - (mean + along * value) / width as f32);
            }
        }
    }

    /// Answers what the row was multiplied by.
    fn standardise(&self, row: &mut [f32]) -> f32 {
        let count = row.len() as f32;
        let mean = row.iter().sum::<f32>() / count;
        let variance = row.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
        let factor = (variance + self.epsilon).sqrt().recip();
        for value in row {
            *value = (*value - mean) * factor;
        }
        factor
    }
}
