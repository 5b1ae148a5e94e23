//! Matrix products, which are most of the work.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
pub(super) use rten_tensor::Matrix;

use super::vector::add_to_rows;

const SIZES_MATCH: &str = "sizes were checked when the weights were read";

/// A view of `rows` by `columns` of the values, with `stride` values from one row to the next.
pub(super) fn matrix(values: &[f32], rows: usize, columns: usize, stride: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides([rows, columns], values, [stride, 1]).expect(SIZES_MATCH)
}

/// All the values, in rows of `columns`.
pub(super) fn rows(values: &[f32], columns: usize) -> Matrix<'_> {
    matrix(values, values.len() / columns, columns, columns)
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(super) enum Onto<'a> {
    Zero,
    Bias(&'a [f32]),
    Output,
}

pub(super) fn multiply(output: &mut [f32], left: Matrix, right: Matrix, onto: Onto) {
    let options = GemmOptions {
        beta: f32::from(matches!(onto, Onto::Output)),
        ..Default::default()
    };
    let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Unpacked(right));
    GemmExecutor::<f32>::new()
        .gemm(output, left, right, options)
        .expect(SIZES_MATCH);
    // The library would add it without the widest vectors.
    if let Onto::Bias(bias) = onto {
        add_to_rows(output, bias);
    }
}
