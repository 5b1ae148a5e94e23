//! Connectionist temporal classification: all the ways in which frames can spell a text.
//!
//! A way goes through states: a blank, the first label, a blank, the second label and so on. `odds` are logarithms of
//! probabilities, for each frame and class.

use std::ops::RangeInclusive;

/// The class between characters.
pub(crate) const BLANK: u16 = 0;
const NEVER: f32 = -1e30;
/// A term whose logarithm is this far below another's does not change their sum.
const NEGLIGIBLE: f32 = -17.0;

/// A repeated label needs a blank in between.
pub(crate) fn frames_needed<T: PartialEq>(labels: &[T]) -> usize {
    labels.len() + labels.windows(2).filter(|pair| pair[0] == pair[1]).count()
}

/// Answers the loss, and turns `odds` into its gradient by the scores that they were normalised from.
pub(super) fn differentiate(odds: &mut [f32], classes: usize, labels: &[u16]) -> Option<f32> {
    let (frames, states) = (odds.len() / classes, 2 * labels.len() + 1);
    if frames < frames_needed(labels) {
        return None;
    }
    let reversed: Vec<_> = labels.iter().rev().copied().collect();
    let ahead = sweep(odds.chunks_exact(classes), labels, log_sum);
    let behind = sweep(odds.chunks_exact(classes).rev(), &reversed, log_sum);
    let ends = ahead.iter().rev().take(states.min(2));
    let total = ends.fold(NEVER, |sum, &end| log_sum(sum, end));

    let exp = |power: f32| if power < NEGLIGIBLE { 0.0 } else { power.exp() };
    let mut wanted = vec![0.0; classes];
    let ways = ahead.chunks(states).zip(behind.chunks(states).rev());
    for (frame, (ahead, behind)) in odds.chunks_exact_mut(classes).zip(ways) {
        for (state, (ahead, behind)) in ahead.iter().zip(behind.iter().rev()).enumerate() {
            let class = class_of(labels, state);
            wanted[class] += exp(ahead + behind - frame[class] - total);
        }
        for (odd, wanted) in frame.iter_mut().zip(&mut wanted) {
            *odd = exp(*odd) - std::mem::take(wanted);
        }
    }
    total.is_finite().then_some(-total)
}

/// The frames of each label, on the likeliest way. The labels must fit.
pub(crate) fn align(odds: &[f32], classes: usize, labels: &[u16]) -> Vec<RangeInclusive<usize>> {
    let states = 2 * labels.len() + 1;
    let best = sweep(odds.chunks_exact(classes), labels, f32::max);
    let (mut spans, mut choices) = (vec![None; labels.len()], states.saturating_sub(2)..states);
    for (frame, best) in best.chunks(states).enumerate().rev() {
        let state = choices.max_by(|&a, &b| best[a].total_cmp(&best[b]));
        let state = state.unwrap_or(0);
        if state % 2 == 1 {
            let span: &mut Option<RangeInclusive<usize>> = &mut spans[state / 2];
            *span = Some(frame..=span.as_ref().map_or(frame, |later| *later.end()));
        }
        choices = earliest_before(labels, state)..state + 1;
    }
    spans
        .into_iter()
        .map(|span| span.unwrap_or(0..=0))
        .collect()
}

/// For each frame and state, the odds of the ways that lead there.
fn sweep<'a>(
    frames: impl ExactSizeIterator<Item = &'a [f32]>,
    labels: &[u16],
    combine: impl Fn(f32, f32) -> f32,
) -> Vec<f32> {
    let states = 2 * labels.len() + 1;
    let mut table = vec![NEVER; frames.len() * states];
    let mut start = vec![NEVER; states];
    start[0] = 0.0;
    let mut before = &start[..];
    for (frame, row) in frames.zip(table.chunks_exact_mut(states)) {
        for (state, odd) in row.iter_mut().enumerate() {
            let sources = before[earliest_before(labels, state)..state].iter();
            let arriving = sources.fold(before[state], |sum, &source| combine(sum, source));
            *odd = arriving + frame[class_of(labels, state)];
        }
        before = row;
    }
    table
}

fn class_of(labels: &[u16], state: usize) -> usize {
    usize::from(if state % 2 == 1 {
        labels[state / 2]
    } else {
        BLANK
    })
}

/// The blank between two different labels may be skipped.
fn earliest_before(labels: &[u16], state: usize) -> usize {
    let skips = state % 2 == 1 && state > 1 && labels[state / 2] != labels[state / 2 - 1];
    state.saturating_sub(1 + usize::from(skips))
}

fn log_sum(a: f32, b: f32) -> f32 {
    let (high, gap) = (a.max(b), -(a - b).abs());
    if gap < NEGLIGIBLE || high <= NEVER {
        high
    } else {
        high + (1.0 + gap.exp()).ln()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loss_counts_every_way_to_spell_the_text_and_none_if_it_does_not_fit() {
        let even = |frames: usize| vec![0.5_f32.ln(); 2 * frames];

        // Of the eight ways through three frames, six spell one label and one spells it twice.
        let once = differentiate(&mut even(3), 2, &[1]).unwrap();
        let twice = differentiate(&mut even(3), 2, &[1, 1]).unwrap();

        assert!(((-once).exp() - 6.0 / 8.0).abs() < 1e-6);
        assert!(((-twice).exp() - 1.0 / 8.0).abs() < 1e-6);
        assert_eq!(differentiate(&mut even(2), 2, &[1, 1]), None);
    }

    #[test]
    fn labels_are_aligned_to_the_frames_that_show_them() {
        let frame =
            |shown: usize| (0..3).map(move |class| if class == shown { -0.1 } else { -4.0 });
        let odds: Vec<f32> = [0, 1, 1, 0, 1, 2].into_iter().flat_map(frame).collect();

        assert_eq!(align(&odds, 3, &[1, 1, 2]), [1..=2, 4..=4, 5..=5]);
    }
}
