//! What the encoder and the decoder are made of. Activations are rows of numbers, one row for each patch or line.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::tensors::Tensors;
use crate::{
    Result,
    network::{SIZES_MATCH, matrix},
};

/// The right side of a product, laid out once for the processor's kernel.
pub(super) struct Packed(PackedBMatrix<f32>);

impl Packed {
    pub fn new(matrix: Matrix) -> Self {
        Self(GemmExecutor::<f32>::new().prepack_b(matrix))
    }

    pub fn times(&self, left: Matrix) -> Vec<f32> {
        product(left, GemmInputB::Packed(&self.0), None)
    }
}

pub(super) fn product(left: Matrix, right: GemmInputB<f32>, bias: Option<&[f32]>) -> Vec<f32> {
    let left = GemmInputA::Unpacked(left);
    let mut out = vec![0.0; left.rows() * right.cols()];
    let options = GemmOptions {
        bias: bias.map(BiasVector::Row),
        ..Default::default()
    };
    GemmExecutor::<f32>::new()
        .gemm(&mut out, left, right, options)
        .expect(SIZES_MATCH);
    out
}

pub(super) struct Linear {
    inputs: usize,
    weights: Packed,
    bias: Option<Vec<f32>>,
}

impl Linear {
    pub fn load(tensors: &Tensors, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let (weights, bias) = (
            tensors.read(&format!("{name}.weight"), outputs, inputs)?,
            format!("{name}.bias"),
        );
        let bias = tensors
            .has(&bias)
            .then(|| tensors.read(&bias, 1, outputs))
            .transpose()?;
        Ok(Self {
            inputs,
            weights: Packed::new(matrix(&weights, outputs, inputs, inputs).transposed()),
            bias,
        })
    }

    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let rows = matrix(rows, rows.len() / self.inputs, self.inputs, self.inputs);
        product(
            rows,
            GemmInputB::Packed(&self.weights.0),
            self.bias.as_deref(),
        )
    }
}

pub(super) struct FeedForward(pub Linear, pub Linear);

impl FeedForward {
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut hidden = self.0.apply(rows);
        Gelu {}.map_mut(&mut hidden);
        self.1.apply(&hidden)
    }
}

pub(super) struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(tensors: &Tensors, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let read = |part| tensors.read(&format!("{name}.{part}"), 1, width);
        Ok(Self {
            scale: read("weight")?,
            bias: read("bias")?,
            epsilon,
        })
    }

    pub fn apply(&self, mut rows: Vec<f32>) -> Vec<f32> {
        for row in rows.chunks_exact_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        rows
    }
}

pub(super) fn sum(mut rows: Vec<f32>, other: &[f32]) -> Vec<f32> {
    rows.iter_mut()
        .zip(other)
        .for_each(|(value, other)| *value += other);
    rows
}

/// Scales queries for heads of this size.
pub(super) fn tempered(mut queries: Vec<f32>, head: usize) -> Vec<f32> {
    let scale = (head as f32).sqrt().recip();
    queries.iter_mut().for_each(|value| *value *= scale);
    queries
}

pub(super) fn softmax(mut rows: Vec<f32>, width: usize) -> Vec<f32> {
    for row in rows.chunks_exact_mut(width) {
        Softmax::new_mut(row).dispatch();
    }
    rows
}

/// Rows that have the first row of each part side by side, then the second, and so on.
pub(super) fn side_by_side(parts: &[Vec<f32>], width: usize) -> Vec<f32> {
    let mut rows = Vec::with_capacity(parts.len() * parts[0].len());
    for start in (0..parts[0].len()).step_by(width) {
        parts
            .iter()
            .for_each(|part| rows.extend_from_slice(&part[start..start + width]));
    }
    rows
}

/// Attention in `heads` heads of tempered queries to keys and values, all in rows of `width`.
pub(super) fn attend(
    queries: &[f32],
    keys: &[f32],
    values: &[f32],
    width: usize,
    heads: usize,
) -> Vec<f32> {
    let (asking, known, size) = (queries.len() / width, keys.len() / width, width / heads);
    let head = |head: usize| {
        let part = |rows, count| matrix(&<[f32]>::as_ref(rows)[head * size..], count, size, width);
        let scores = product(
            part(queries, asking),
            GemmInputB::Unpacked(part(keys, known).transposed()),
            None,
        );
        let shares = softmax(scores, known);
        product(
            matrix(&shares, asking, known, known),
            GemmInputB::Unpacked(part(values, known)),
            None,
        )
    };
    side_by_side(&(0..heads).map(head).collect::<Vec<_>>(), size)
}
