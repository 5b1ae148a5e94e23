//! Matrix products of any shape, for attention and for gradients.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
pub(super) use rten_tensor::Matrix;

pub(crate) const SIZES_MATCH: &str = "sizes were checked when the weights were read";

/// A view of `rows` by `columns` of the values, with `stride` values from one row to the next.
pub(crate) fn matrix(values: &[f32], rows: usize, columns: usize, stride: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides([rows, columns], values, [stride, 1]).expect(SIZES_MATCH)
}

/// All the values, in rows of `columns`.
pub(super) fn rows(values: &[f32], columns: usize) -> Matrix<'_> {
    matrix(values, values.len() / columns, columns, columns)
}

pub(super) fn multiply(output: &mut [f32], left: Matrix, right: Matrix) {
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    GemmExecutor::<f32>::new()
        .gemm(output, left, right, GemmOptions::default())
        .expect(SIZES_MATCH);
}
