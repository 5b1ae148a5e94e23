//! Finds the turn, scale and shift that bring a page's writing under that of the form.

use std::collections::HashMap;

use super::{
    Form,
    frame::{At, Frame},
    sheet::{Sheet, median, spelling},
};
use crate::{
    geometry::{CanvasSpace, Rect, Size},
    page::PlacedLine,
};

/// The table's width is counted in this many steps. It may lie one and a half widths to either side of where it did.
const BINS: usize = 96;
const REACH: usize = 3 * BINS / 2;
/// The first search tries this many steps each way.
const TURNS: i32 = 2;
const TURN_STEP: f32 = 0.025;
const SCALES: i32 = 6;
const SCALE_STEP: f32 = 0.025;
/// What it costs to lie a whole width away, so that of two like tables on a spread the nearer is taken. A scale that is
/// off by a tenth costs a tenth of that.
const DISTANCE: f32 = 0.1;
/// What it gains if all the words of the heading fall on their like.
const HEADING: f32 = 0.5;
/// A word that the page has more often says nothing of where the heading is.
const RARE: usize = 4;

pub(super) struct Matched {
    pub frame: Frame,
    pub has_heading: bool,
}

/// Where runs of words start, where they end, and where words lie: the roots of each step's share.
type Profiles = [Vec<f32>; 3];

#[derive(Clone, Copy)]
struct Guess {
    angle: f32,
    scale: f32,
    shift: f32,
    score: f32,
}

struct Search<'a> {
    form: &'a Form,
    lines: &'a [PlacedLine],
    wanted: Profiles,
    /// The scale of a scan at the same resolution, and that of the same sheet at another.
    likely: [f32; 2],
    /// The place of a word of the heading, and the box of one on the page that is spelt like it.
    twins: Vec<(At, Rect<CanvasSpace>)>,
}

pub(super) fn find(form: &Form, size: Size<CanvasSpace>, lines: &[PlacedLine]) -> Option<Matched> {
    let search = Search {
        form,
        lines,
        wanted: profiles(&form.inside, form.width(), 0),
        likely: [1.0, size.height as f32 / form.size.height as f32],
        twins: twins(form, lines),
    };
    let mut scales = search.likely.to_vec();
    scales.dedup_by(|a, b| (*a / *b).ln().abs() < SCALE_STEP);
    let around = |steps: i32, step: f32| (-steps..=steps).map(move |at| at as f32 * step);
    let tries = scales.iter().flat_map(|scale| {
        around(SCALES, SCALE_STEP)
            .flat_map(move |more| around(TURNS, TURN_STEP).map(move |it| (it, scale * more.exp())))
    });
    let mut best = search.best_of(tries)?;
    for part in [2.0, 4.0, 8.0] {
        best = search.best_of(around(1, SCALE_STEP / part).flat_map(|more| {
            around(1, TURN_STEP / part).map(move |it| (best.angle + it, best.scale * more.exp()))
        }))?;
    }
    let frame = form.frame.rescanned(best.scale, best.angle);
    let frame = frame.moved([best.shift, 0.0]);
    let agreeing = search.agreeing(&search.offsets(&frame), 0.0);
    let has_heading = agreeing.len() >= (form.heading.len() / 5).max(2);
    let offset = [0, 1].map(|axis| median(agreeing.iter().map(|it| it[axis])).unwrap_or(0.0));
    Some(Matched {
        frame: frame.moved(if has_heading { offset } else { [0.0; 2] }),
        has_heading,
    })
}

impl Search<'_> {
    /// Of these angles and scales, each at its best shift.
    fn best_of(&self, tries: impl Iterator<Item = (f32, f32)>) -> Option<Guess> {
        let width = self.form.width();
        let shifted = |(angle, scale): (f32, f32)| {
            let frame = self.form.frame.rescanned(scale, angle);
            let found = profiles(&Sheet::new(self.lines, &frame), width, REACH);
            let offsets = self.offsets(&frame);
            let [same, sheet] = self.likely.map(|likely| (scale / likely).ln().abs());
            (0..=2 * REACH).map(move |bin| {
                let shift = (bin as f32 - REACH as f32) * width / BINS as f32;
                let mut shared = 0.0;
                for (wanted, found) in self.wanted.iter().zip(&found) {
                    shared += (wanted.iter().zip(&found[bin..]).map(|(a, b)| a * b)).sum::<f32>();
                }
                let heading = self.agreeing(&offsets, shift).len() as f32
                    / self.form.heading.len().max(RARE) as f32;
                let distance = shift.abs() / width + same.min(sheet) + angle.abs();
                Guess {
                    angle,
                    scale,
                    shift,
                    score: shared / 3.0 + HEADING * heading - DISTANCE * distance,
                }
            })
        };
        let guesses = tries.flat_map(shifted);
        guesses.max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// From each word of the heading to its like, from the top down.
    fn offsets(&self, frame: &Frame) -> Vec<At> {
        let offset = |&([x, y], bounds): &(At, _)| {
            let (there, _) = frame.measure(bounds);
            [there[0] - x, there[1] - y]
        };
        let mut offsets: Vec<_> = self.twins.iter().map(offset).collect();
        offsets.sort_by(|a, b| a[1].total_cmp(&b[1]));
        offsets
    }

    /// The most offsets that have this shift, and about the same drop.
    fn agreeing(&self, offsets: &[At], shift: f32) -> Vec<At> {
        let near = self.form.inside.height / 2.0;
        let is_near = |offset: &At| (offset[0] - shift).abs() < near;
        let shifted: Vec<_> = offsets.iter().copied().filter(is_near).collect();
        let from = |first: usize| {
            let rest = &shifted[first..];
            &rest[..rest.partition_point(|it| it[1] < rest[0][1] + 2.0 * near)]
        };
        let most = (0..shifted.len()).rev().map(from).max_by_key(|it| it.len());
        most.unwrap_or_default().to_vec()
    }
}

fn twins(form: &Form, lines: &[PlacedLine]) -> Vec<(At, Rect<CanvasSpace>)> {
    let mut boxes = HashMap::<_, Vec<_>>::new();
    for line in lines {
        for word in &line.words {
            let spelling = spelling(&line.text[word.range.clone()]);
            boxes.entry(spelling).or_default().push(word.bounds);
        }
    }
    let mut twins = Vec::new();
    for (spelling, place) in &form.heading {
        let alike = boxes.get(&Some(spelling.clone()));
        let alike = alike.filter(|boxes| boxes.len() <= RARE);
        twins.extend(alike.into_iter().flatten().map(|&bounds| (*place, bounds)));
    }
    twins
}

/// Across a table of this width, and `beyond` more steps on each side.
fn profiles(sheet: &Sheet, width: f32, beyond: usize) -> Profiles {
    let count = BINS + 2 * beyond;
    let bin = |x: f32| (x / width + 0.5) * BINS as f32 + beyond as f32;
    let mut profiles: Profiles = std::array::from_fn(|_| vec![0.0; count]);
    let [starts, ends, ink] = &mut profiles;
    let spread = |profile: &mut [f32], from: f32, to: f32| {
        let steps = profile.iter_mut().enumerate();
        for (at, share) in steps.take(to.ceil() as usize).skip(from as usize) {
            *share += (to.min(at as f32 + 1.0) - from.max(at as f32)).max(0.0);
        }
    };
    for run in &sheet.runs {
        let [start, end] = [run[0].start, run[run.len() - 1].end].map(bin);
        spread(starts, start - 1.0, start + 1.0);
        spread(ends, end - 1.0, end + 1.0);
        for word in run {
            spread(ink, bin(word.start), bin(word.end));
        }
    }
    for profile in &mut profiles {
        let total = profile.iter().sum::<f32>().max(f32::EPSILON);
        profile.iter_mut().for_each(|it| *it = (*it / total).sqrt());
    }
    profiles
}
