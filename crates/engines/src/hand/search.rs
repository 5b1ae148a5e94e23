//! The likeliest text of a line's frames: by the network alone, or in a beam search with the n-gram.

use std::collections::HashMap;

use super::ngram::{BOUNDARY, Context, Ngram};
use crate::network::ctc::BLANK;

const BEAMS: usize = 16;
/// A frame offers at most this many classes, none with odds this far below those of its best.
const CLASSES: usize = 8;
const UNLIKELY: f32 = 7.0;
/// What each character gains, in units of the n-gram's weight. Without it, short texts would win.
const BONUS: f32 = 2.0;

/// The best class of each frame, with repeats merged and blanks left out.
pub(super) fn greedy(odds: &[f32], classes: usize) -> Vec<u16> {
    let best = |frame: &[f32]| (0..classes).max_by(|&a, &b| frame[a].total_cmp(&frame[b]));
    let frames = odds.chunks_exact(classes);
    let mut labels: Vec<_> = frames.filter_map(best).map(|class| class as u16).collect();
    labels.dedup();
    labels.retain(|&label| label != BLANK);
    labels
}

/// A text that the search has tried: an earlier one, and one more label.
struct Prefix {
    parent: usize,
    label: u16,
    context: Context,
    /// What the n-gram multiplies the last label's probability by.
    factor: f32,
}

/// A prefix, with the probabilities of the ways to it that end in a blank and in its last label.
#[derive(Clone, Copy)]
struct Beam {
    prefix: usize,
    blank: f32,
    label: f32,
}

impl Beam {
    fn total(&self) -> f32 {
        self.blank + self.label
    }
}

pub(super) fn with_ngram(odds: &[f32], classes: usize, ngram: &Ngram, weight: f32) -> Vec<u16> {
    let mut prefixes = vec![Prefix {
        parent: 0,
        label: BLANK,
        context: Context::START,
        factor: 1.0,
    }];
    let mut children = HashMap::new();
    let mut beams = vec![Beam {
        prefix: 0,
        blank: 1.0,
        label: 0.0,
    }];
    for frame in odds.chunks_exact(classes) {
        let mut grown = Vec::new();
        for (class, chance) in offers(frame) {
            for beam in &beams {
                let (prefix, whole) = (beam.prefix, chance * beam.total());
                if class == BLANK {
                    grown.push(Beam {
                        prefix,
                        blank: whole,
                        label: 0.0,
                    });
                    continue;
                }
                let Prefix { label, context, .. } = prefixes[prefix];
                let arriving = if class == label {
                    grown.push(Beam {
                        prefix,
                        blank: 0.0,
                        label: chance * beam.label,
                    });
                    chance * beam.blank
                } else {
                    whole
                };
                let child = *children.entry((prefix, class)).or_insert_with(|| {
                    prefixes.push(Prefix {
                        parent: prefix,
                        label: class,
                        context: context.then(class),
                        factor: (weight * (ngram.chance(context, class).ln() + BONUS)).exp(),
                    });
                    prefixes.len() - 1
                });
                grown.push(Beam {
                    prefix: child,
                    blank: 0.0,
                    label: arriving * prefixes[child].factor,
                });
            }
        }
        if !grown.is_empty() {
            beams = best_of(grown);
        }
    }

    let ended = |beam: &Beam| {
        beam.total()
            * ngram
                .chance(prefixes[beam.prefix].context, BOUNDARY)
                .powf(weight)
    };
    let best = beams.iter().max_by(|a, b| ended(a).total_cmp(&ended(b)));
    let chain = std::iter::successors(best.map(|beam| beam.prefix), |&at| {
        Some(prefixes[at].parent)
    });
    let mut labels: Vec<_> = chain
        .take_while(|&at| at != 0)
        .map(|at| prefixes[at].label)
        .collect();
    labels.reverse();
    labels
}

fn offers(frame: &[f32]) -> impl Iterator<Item = (u16, f32)> {
    let best = frame.iter().copied().fold(f32::MIN, f32::max);
    let likely = (0..).zip(frame).filter(|&(_, &odd)| odd > best - UNLIKELY);
    let mut offers: Vec<_> = likely.map(|(class, odd)| (class, odd.exp())).collect();
    offers.sort_by(|a, b| b.1.total_cmp(&a.1));
    offers.into_iter().take(CLASSES)
}

/// Merges the beams of one prefix, and scales those that stay so that the best has 1.
fn best_of(mut beams: Vec<Beam>) -> Vec<Beam> {
    beams.sort_by_key(|beam| beam.prefix);
    beams.dedup_by(|beam, kept| {
        let is_same = beam.prefix == kept.prefix;
        if is_same {
            kept.blank += beam.blank;
            kept.label += beam.label;
        }
        is_same
    });
    beams.sort_by(|a, b| b.total().total_cmp(&a.total()));
    beams.truncate(BEAMS);
    let best = beams[0].total();
    for beam in &mut beams {
        (beam.blank, beam.label) = (beam.blank / best, beam.label / best);
    }
    beams
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ngram_settles_a_doubt_and_leaves_a_clear_reading_alone() {
        let mut ngram = Ngram::default();
        (0..5).for_each(|_| ngram.add(&[1, 2, 2]));
        let odds = |third: f32| {
            let frames = [
                [0.0, 1.0, 0.0, 0.0],
                [0.0, 0.0, 1.0, 0.0],
                [1.0, 0.0, 0.0, 0.0],
                [0.0, 0.0, 1.0 - third, third],
            ];
            frames
                .concat()
                .iter()
                .map(|chance| (chance + 1e-6).ln())
                .collect::<Vec<_>>()
        };

        assert_eq!(greedy(&odds(0.6), 4), [1, 2, 3]);
        assert_eq!(with_ngram(&odds(0.6), 4, &ngram, 0.5), [1, 2, 2]);
        assert_eq!(with_ngram(&odds(0.9999), 4, &ngram, 0.5), [1, 2, 3]);
    }
}
