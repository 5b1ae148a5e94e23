//! Plain loops, compiled for the widest vector unit that the processor has.

use rten_simd::{Isa, SimdOp};

struct Loops<F>(F);

impl<T, F: FnOnce() -> T> SimdOp for Loops<F> {
    type Output = T;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> T {
        self.0()
    }
}

/// Only what is inlined gains, so `loops` needs `#[inline(always)]`.
pub(crate) fn vectorised<T>(loops: impl FnOnce() -> T) -> T {
    Loops(loops).dispatch()
}

/// Adds each row of `rows` to `sum`.
pub(super) fn add_rows(sum: &mut [f32], rows: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for row in rows.chunks_exact(sum.len()) {
                for (sum, value) in sum.iter_mut().zip(row) {
                    *sum += value;
                }
            }
        },
    );
}

/// Multiplies each row of `rows` by `factors`.
pub(super) fn scale_rows(rows: &mut [f32], factors: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for row in rows.chunks_exact_mut(factors.len()) {
                for (value, factor) in row.iter_mut().zip(factors) {
                    *value *= factor;
                }
            }
        },
    );
}

#[inline(always)]
pub(super) fn add_products(sums: &mut [f32], left: &[f32], right: &[f32]) {
    for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
        *sum += left * right;
    }
}
