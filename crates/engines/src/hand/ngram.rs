//! How likely a character is after the five before it, by the learnt lines. Smoothed after Witten and Bell.

use std::collections::HashMap;

const CONTEXT: usize = 5;
/// Stands before a line's first label and after its last.
pub(crate) const BOUNDARY: u16 = u16::MAX;

/// The last labels, 16 bits each. No label is 0, so contexts of different lengths differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Context(u128);

impl Context {
    pub const START: Self = Self(BOUNDARY as u128);

    pub fn then(self, label: u16) -> Self {
        Self(self.0 << 16 | u128::from(label))
    }

    /// Its endings, from the empty one to the longest that counts.
    fn endings(self) -> impl Iterator<Item = Self> {
        let known = (u128::BITS - self.0.leading_zeros()).div_ceil(16) as usize;
        (0..=known.min(CONTEXT)).map(move |length| Self(self.0 & ((1 << (16 * length)) - 1)))
    }
}

#[derive(Clone, Copy, Default)]
struct Counts {
    /// How often these labels occur.
    seen: u32,
    /// How often any label follows them, and how many different ones do.
    followed: u32,
    followers: u32,
}

#[derive(Default)]
pub(crate) struct Ngram(HashMap<Context, Counts>);

impl Ngram {
    pub fn add(&mut self, labels: &[u16]) {
        let mut context = Context::START;
        for &label in labels.iter().chain([&BOUNDARY]) {
            for ending in context.endings() {
                let longer = self.0.entry(ending.then(label)).or_default();
                longer.seen += 1;
                let is_new = longer.seen == 1;
                let counts = self.0.entry(ending).or_default();
                counts.followed += 1;
                counts.followers += u32::from(is_new);
            }
            context = context.then(label);
        }
    }

    pub fn chance(&self, context: Context, label: u16) -> f32 {
        let counts = |context| self.0.get(&context).copied().unwrap_or_default();
        let mut chance = 1.0 / (counts(Context(0)).followers + 1) as f32;
        for ending in context.endings() {
            let Counts {
                followed,
                followers,
                ..
            } = counts(ending);
            if followed == 0 {
                break;
            }
            let seen = counts(ending.then(label)).seen as f32;
            chance = (seen + followers as f32 * chance) / (followed + followers) as f32;
        }
        chance
    }
}
