//! The likeliest of very many classes, without a probability for each of the others.
//!
//! `rten_vecmath` has both loops, but in closures, which the compiler may leave without the wide vectors.

use rten_simd::{
    Isa, Simd, SimdOp, SimdUnaryOp,
    ops::{BitOps, NumOps},
};
use rten_vecmath::Exp;

use super::{activation::LEAST_POWER, vector::vectorised};

/// Scores that are compared at once.
const GROUP: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Peak {
    /// The first that has the highest score.
    pub class: usize,
    pub score: f32,
}

impl Peak {
    pub fn of(scores: &[f32]) -> Self {
        let mut peak = Self {
            class: 0,
            score: scores[0],
        };
        vectorised(
            #[inline(always)]
            || {
                for (group, first) in scores.chunks(GROUP).zip((0..).step_by(GROUP)) {
                    let mut has_higher = false;
                    for &score in group {
                        has_higher |= score > peak.score;
                    }
                    if has_higher {
                        for (&score, class) in group.iter().zip(first..) {
                            if score > peak.score {
                                peak = Self { class, score };
                            }
                        }
                    }
                }
            },
        );
        peak
    }

    /// What a softmax of the scores gives it.
    pub fn probability(self, scores: &[f32]) -> f32 {
        Powers(scores, self.score).dispatch().recip()
    }
}

/// The sum of e to the power of each score, less the highest.
struct Powers<'a>(&'a [f32], f32);

impl SimdOp for Powers<'_> {
    type Output = f32;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> f32 {
        let (Self(scores, highest), ops) = (self, isa.f32());
        let (whole, mut sums) = (scores.chunks_exact(ops.len()), ops.zero());
        let rest = whole.remainder().iter().map(|it| (it - highest).exp());
        for scores in whole {
            let power = ops.sub(ops.load(scores), ops.splat(highest));
            let power = ops.max(power, ops.splat(LEAST_POWER));
            sums = ops.add(sums, Exp::apply(isa, power));
        }
        sums.to_array().into_iter().chain(rest).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_of_the_highest_is_found_in_any_place_with_its_share() {
        for class in [0, 15, 64, 130, 148] {
            let mut scores = [-1.0; 150];
            (scores[class], scores[149]) = (3.0, 3.0);

            let peak = Peak::of(&scores);

            let share = 1.0 / (2.0 + 148.0 * (-4.0_f32).exp());
            assert_eq!((peak.class, peak.score), (class, 3.0));
            assert!((peak.probability(&scores) - share).abs() < 1e-5);
        }
    }
}
