//! Puts in the spaces that the recogniser doubted, where the ink shows them. It often does in large, small and spaced-out type.

use scribe_document::text::is_unspaced;

use super::spelling::{Letter, Spelling};
use crate::layout::Found;

/// In heights: a blank this wide between two letters is a space whatever the network says.
const OPEN: f32 = 0.8;
/// A narrower one is if its width in heights, times the probability of a space there, reaches this.
const LIKELY: f32 = 0.01;

/// `space_at` gives the probability of a space in a step.
pub(super) fn mend(spelling: &mut Spelling, ink: &Found, space_at: impl Fn(usize) -> f32) {
    let (strip, steps) = (&ink.strip, spelling.steps as f32);
    let widths = ink.blanks.iter().map(|ends| {
        let [from, to] = ends.map(|end| strip.place_of(end)[0]);
        let step = ((from + to) / 2.0 / strip.length + 0.5) * steps - 0.5;
        (step, (to - from).abs() / strip.height)
    });
    let widths: Vec<_> = widths.collect();
    let space_between = |before: &Letter, after: &Letter| {
        let [first, second] = [before, after].map(|it| it.text.chars().next().unwrap_or(' '));
        let between = before.last as f32..after.first as f32;
        let blanks = widths.iter().filter(|(step, _)| between.contains(step));
        let width = blanks.map(|&(_, width)| width).reduce(f32::max)?;
        let likeliest = (before.last..=after.first)
            .map(&space_at)
            .reduce(f32::max)?;
        // A full stop lies too low to count as ink, and so widens the blank beside it.
        let are_letters = first.is_alphanumeric() && second.is_alphanumeric();
        let is_open = width > if are_letters { OPEN } else { 2.0 * OPEN };
        let is_likely = width * likeliest > LIKELY
            && !matches!(first, '(' | '[' | '\'' | '’' | '-' | '/')
            && (second.is_alphanumeric() || second == '(')
            && !(is_unspaced(first) || is_unspaced(second));
        let step = (before.last + after.first) / 2;
        (!first.is_whitespace() && !second.is_whitespace() && (is_open || is_likely)).then(|| {
            Letter {
                text: " ".into(),
                first: step,
                last: step,
                confidence: before.confidence.min(after.confidence),
            }
        })
    };
    for letter in std::mem::take(&mut spelling.letters) {
        let space = (spelling.letters.last()).and_then(|before| space_between(before, &letter));
        spelling.letters.extend(space.into_iter().chain([letter]));
    }
}
