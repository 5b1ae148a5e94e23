//! Tries ways to find and join lines on the transcribed pages, and keeps count of what each gets wrong.

use std::f32::consts::FRAC_PI_2;

use rayon::prelude::*;

use super::{matching, truth::Truth};
use crate::{
    Base, Picture, Result, Stop,
    hand::finding::Finding,
    layout::{self, Found, Joining, Stroke},
    ppocr::{
        blobs::{MARKED, Map},
        page::with_blanks,
    },
    quantile::quantile,
    strip::Strip,
};

/// Trying everything takes a few seconds a page, so it ends after this many pages or lines.
const PAGES: usize = 8;
const LINES: usize = 400;
/// The first of each is the choice for print.
const HEIGHTS: [Option<f32>; 4] = [None, Some(14.0), Some(20.0), Some(28.0)];
const MARKS: [u8; 3] = [MARKED, 140, 200];
const WORD_GAPS: [f32; 4] = [2.5, 1.2, 5.0, 100.0];
/// Each departure from the choices for print must save this share of the characters, or it may be chance. Leaving out
/// the facing page needs only to save something, since it changes nothing on a page without stubs.
const DEPARTURE: f32 = 0.002;
/// In characters: a line that is found in two parts loses about this many at the break.
const BREAK: f32 = 2.0;
/// In heights: a shorter line where nothing is transcribed counts as a mistake. A longer one is writing that the
/// transcribers left out, and a way must not gain by missing it.
const SCRAP: f32 = 4.0;

#[derive(Clone)]
pub(super) struct Tuning {
    /// Each way, and the characters that it would have cost.
    costs: Vec<(Finding, f32)>,
    start: Finding,
    pages: usize,
    lines: usize,
    characters: usize,
}

/// A page and its transcribed lines.
pub(super) struct Trial<'a> {
    pub base: &'a Base,
    pub picture: Picture<'a>,
    pub survey: &'a Map,
    pub strokes: &'a [Stroke],
    pub truths: &'a [Truth],
    pub right_to_left: bool,
    pub stop: &'a Stop,
}

impl Tuning {
    /// `start` is the choice until a page has been tried.
    pub fn new(start: Finding) -> Self {
        let mut costs = Vec::new();
        for (height, marked) in HEIGHTS
            .into_iter()
            .flat_map(|height| MARKS.map(|marked| (height, marked)))
        {
            costs.extend(joinings().map(|joining| {
                (
                    Finding {
                        height,
                        marked,
                        joining,
                    },
                    0.0,
                )
            }));
        }
        Self {
            costs,
            start,
            pages: 0,
            lines: 0,
            characters: 0,
        }
    }

    pub fn best(&self) -> Finding {
        let print = Finding::default();
        let burdened = |&(way, cost): &(Finding, f32)| {
            let departures = [
                way.height != print.height,
                way.marked != print.marked,
                way.joining.word_gap != print.joining.word_gap,
                !way.joining.parts_bridges,
                !way.joining.has_columns,
            ];
            let departures = departures.into_iter().filter(|&departs| departs).count();
            cost + DEPARTURE * (departures * self.characters) as f32
        };
        let best = self
            .costs
            .iter()
            .min_by(|a, b| burdened(a).total_cmp(&burdened(b)));
        best.filter(|_| self.pages > 0)
            .map_or(self.start, |(way, _)| *way)
    }

    /// Counts the page, if more are wanted, and answers its lines as the best way so far finds them.
    pub fn find(&mut self, trial: &Trial) -> Result<Vec<Strip>> {
        let heights = match self.pages < PAGES && self.lines < LINES {
            true => &HEIGHTS[..],
            false => &[],
        };
        let mut maps = Vec::new();
        for &height in heights {
            let map = trial.map(height)?;
            let ways = self
                .costs
                .par_chunk_by_mut(|a, b| (a.0.height, a.0.marked) == (b.0.height, b.0.marked));
            trial.base.cores().run(|| {
                ways.filter(|ways| ways[0].0.height == height)
                    .for_each(|ways| {
                        let pieces = trial.pieces(&map, ways[0].0.marked);
                        for (way, total) in ways {
                            *total += cost(&trial.lines(&pieces, way.joining), trial.truths);
                        }
                    });
            });
            maps.push((height, map));
        }
        if !heights.is_empty() {
            self.pages += 1;
            self.lines += trial.truths.len();
            self.characters += trial
                .truths
                .iter()
                .map(|truth| truth.text.chars().count())
                .sum::<usize>();
        }
        let best = self.best();
        let seen = maps.into_iter().find(|(height, _)| *height == best.height);
        let map = seen.map_or_else(|| trial.map(best.height), |(_, map)| Ok(map))?;
        Ok(trial
            .base
            .cores()
            .run(|| trial.lines(&trial.pieces(&map, best.marked), best.joining)))
    }
}

fn joinings() -> impl Iterator<Item = Joining> {
    let columns = [(true, true), (false, true), (false, false)].into_iter();
    columns.flat_map(|(parts_bridges, has_columns)| {
        let with = move |word_gap, skips_facing_page| Joining {
            word_gap,
            parts_bridges,
            has_columns,
            skips_facing_page,
            right_to_left: false,
        };
        WORD_GAPS
            .into_iter()
            .flat_map(move |gap| [with(gap, false), with(gap, true)])
    })
}

impl Trial<'_> {
    fn map(&self, height: Option<f32>) -> Result<Map> {
        let detector = &self.base.print().detector;
        match height {
            Some(height) => detector.refocus(self.picture, self.survey, height, self.stop),
            None => Ok(self.survey.clone()),
        }
    }

    /// A way that shatters the page into too many pieces finds nothing.
    fn pieces(&self, map: &Map, marked: u8) -> Vec<Found> {
        with_blanks(self.picture, &map.pieces(marked).unwrap_or_default())
    }

    fn lines(&self, pieces: &[Found], joining: Joining) -> Vec<Strip> {
        let angles = self
            .truths
            .iter()
            .map(|truth| (truth.strip.angle, truth.strip.length));
        let direction = (quantile(angles, 0.5).unwrap_or(0.0) / FRAC_PI_2).round() * FRAC_PI_2;
        let joining = Joining {
            right_to_left: self.right_to_left,
            ..joining
        };
        let blocks = layout::arrange(
            pieces,
            self.strokes,
            direction,
            self.picture.size(),
            joining,
        );
        blocks.into_iter().flat_map(|block| block.lines).collect()
    }
}

/// About how many characters a perfect reader of these lines, in their order, would get wrong.
fn cost(lines: &[Strip], truths: &[Truth]) -> f32 {
    let characters = |truth: &Truth| truth.text.chars().count() as f32;
    let total: f32 = truths.iter().map(characters).sum();
    let density = total / truths.iter().map(|truth| truth.strip.length).sum::<f32>();
    let mut cost = total;
    let mut covered = vec![0.0_f32; truths.len()];
    // For each found line, its place in the transcription, and the most characters in order that end with it.
    let mut runs: Vec<(usize, f32)> = Vec::new();
    let mut gained = 0.0;
    for line in lines {
        let Some(found) = matching::find(line, truths) else {
            if line.length < SCRAP * line.height {
                cost += density * line.length;
            }
            continue;
        };
        let (truth, before) = (&truths[found.truth], covered[found.truth]);
        covered[found.truth] = (before + found.overlap / truth.strip.length).min(1.0);
        let gain = (covered[found.truth] - before) * characters(truth);
        let beyond = (found.strip.length - found.overlap - found.strip.height).max(0.0);
        cost += density * beyond + if before > 0.0 { BREAK } else { 0.0 };
        gained += gain;
        let earlier = runs.iter().filter(|(place, _)| *place <= found.truth);
        runs.push((
            found.truth,
            gain + earlier.map(|(_, run)| *run).fold(0.0, f32::max),
        ));
    }
    let in_order = runs.iter().map(|(_, run)| *run).fold(0.0, f32::max);
    cost - (gained + in_order) / 2.0
}
