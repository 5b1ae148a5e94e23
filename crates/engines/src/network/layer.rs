//! The numbers of one convolution or linear layer.

/// A row of weights for each input, with a column for each output, and last a row of biases.
/// A window's inputs go by tap and then by channel. A depthwise layer has one row for each tap.
#[derive(Clone)]
pub(crate) struct Layer {
    pub outputs: usize,
    pub is_depthwise: bool,
    pub values: Vec<f32>,
}

impl Layer {
    pub fn inputs(&self) -> usize {
        self.values.len() / self.outputs - 1
    }

    pub fn weights(&self) -> &[f32] {
        &self.values[..self.values.len() - self.outputs]
    }

    pub fn bias(&self) -> &[f32] {
        &self.values[self.values.len() - self.outputs..]
    }

    /// The weights and the biases.
    pub fn parts_mut(&mut self) -> (&mut [f32], &mut [f32]) {
        let weights = self.values.len() - self.outputs;
        self.values.split_at_mut(weights)
    }

    pub fn zeroed(&self) -> Self {
        Self {
            values: vec![0.0; self.values.len()],
            ..*self
        }
    }
}
