//! The functions between layers, with their slopes.

use std::f32::consts::FRAC_1_SQRT_2;

use rten_simd::{
    Isa, SimdOp, SimdUnaryOp,
    ops::{BitOps, FloatOps, NumOps},
};
use rten_vecmath::{Erf, Exp};

/// The normal distribution's density at 0.
const PEAK: f32 = 0.398_942_3;
/// Smaller powers of e are rounded up to this one, since some processors are very slow at subnormal numbers.
pub(super) const LEAST_POWER: f32 = -30.0;

#[derive(Clone, Copy)]
pub(super) enum Activation {
    Relu,
    HardSigmoid,
    Gelu,
    Silu,
}

impl Activation {
    /// Changes `values` in place, and notes the slope at each.
    pub fn apply(self, values: &mut [f32], slopes: Option<&mut [f32]>) {
        Apply {
            activation: self,
            values,
            slopes,
        }
        .dispatch();
    }

    /// The value and the slope.
    #[inline(always)]
    fn at<I: Isa>(self, isa: I, x: I::F32) -> (I::F32, I::F32) {
        let ops = isa.f32();
        let (zero, half, one) = (ops.zero(), ops.splat(0.5), ops.one());
        match self {
            Self::Relu => (ops.max(x, zero), ops.select(one, zero, ops.gt(x, zero))),
            Self::HardSigmoid => {
                let sixth = ops.splat(1.0 / 6.0);
                let is_rising = ops.lt(ops.abs(x), ops.splat(3.0));
                (
                    ops.clamp(ops.mul_add(x, sixth, half), zero, one),
                    ops.select(sixth, zero, is_rising),
                )
            }
            Self::Gelu => {
                let scaled = ops.mul(x, ops.splat(FRAC_1_SQRT_2));
                let scaled = ops.clamp(scaled, ops.splat(-5.0), ops.splat(5.0));
                let below = ops.mul_add(Erf::apply(isa, scaled), half, half);
                let bell = Exp::apply(isa, ops.neg(ops.mul(scaled, scaled)));
                let slope = ops.mul_add(ops.mul(x, ops.splat(PEAK)), bell, below);
                (ops.mul(x, below), slope)
            }
            Self::Silu => {
                let power = ops.clamp(ops.neg(x), ops.splat(LEAST_POWER), ops.splat(-LEAST_POWER));
                let sigmoid = ops.div(one, ops.add(one, Exp::apply(isa, power)));
                let value = ops.mul(x, sigmoid);
                (value, ops.mul_add(value, ops.sub(one, sigmoid), sigmoid))
            }
        }
    }
}

struct Apply<'a> {
    activation: Activation,
    values: &'a mut [f32],
    slopes: Option<&'a mut [f32]>,
}

impl SimdOp for Apply<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let ops = isa.f32();
        let lanes = ops.len();
        let whole = self.values.len() / lanes * lanes;
        let (values, rest) = self.values.split_at_mut(whole);
        if let Some(slopes) = &mut self.slopes {
            let slopes = slopes.chunks_exact_mut(lanes);
            for (values, slopes) in values.chunks_exact_mut(lanes).zip(slopes) {
                let (value, slope) = self.activation.at(isa, ops.load(values));
                ops.store(value, values);
                ops.store(slope, slopes);
            }
        } else {
            for values in values.chunks_exact_mut(lanes) {
                ops.store(self.activation.at(isa, ops.load(values)).0, values);
            }
        }

        let (value, slope) = self.activation.at(isa, ops.load_pad(rest).0);
        let mut padded = vec![0.0; lanes];
        ops.store(value, &mut padded);
        rest.copy_from_slice(&padded[..rest.len()]);
        if let Some(slopes) = self.slopes {
            ops.store(slope, &mut padded);
            slopes[whole..].copy_from_slice(&padded[..rest.len()]);
        }
    }
}
