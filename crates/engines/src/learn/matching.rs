//! Which of the lines that were found are which of those that were transcribed.

use super::truth::Truth;
use crate::strip::Strip;

/// A found line is on a transcribed one if their middles are closer than this share of the lower one's height.
const NEAR: f32 = 0.45;
/// In heights: an end that is no further than this inside or outside the transcribed one loses and adds no letter.
const SHORT: f32 = 0.25;
const LONG: f32 = 0.7;

/// Where a found line lies on a transcribed one.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub truth: usize,
    /// Facing as the transcribed line does.
    pub strip: Strip,
    /// Its ends, along the transcribed line from the centre of that.
    pub ends: [f32; 2],
    pub overlap: f32,
}

pub(super) fn find(found: &Strip, truths: &[Truth]) -> Option<Match> {
    let on = |(index, truth): (usize, &Truth)| {
        let (strip, half) = (found.facing(truth.strip.angle), truth.strip.length / 2.0);
        let [start, end] =
            [-0.5, 0.5].map(|side| truth.strip.place_of(strip.at(side * strip.length, 0.0)));
        let (from, to) = (start[0].max(-half), end[0].min(half));
        let aside = |share: f32| {
            let along = from + share * (to - from);
            let down = start[1] + (end[1] - start[1]) * (along - start[0]) / (end[0] - start[0]);
            (down - truth.track.drop_at(0.5 + along / truth.strip.length)).abs()
        };
        let distance =
            (aside(0.2) + aside(0.5) + aside(0.8)) / 3.0 / strip.height.min(truth.strip.height);
        let found = Match {
            truth: index,
            strip,
            ends: [start[0], end[0]],
            overlap: to - from,
        };
        (from < to && distance < NEAR).then_some((found, found.overlap * (1.0 - distance)))
    };
    let matches = truths.iter().enumerate().filter_map(on);
    matches
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(found, _)| found)
}

impl Match {
    /// The found line's frame, with the transcribed line's ends where its own would show more or less than the text.
    pub fn frame(&self, truth: &Truth) -> Option<Strip> {
        let (half, height) = (truth.strip.length / 2.0, self.strip.height);
        let end = |own: f32| {
            if (-SHORT * height..LONG * height).contains(&(own - half)) {
                own
            } else {
                half
            }
        };
        let share = |along: f32| (along - self.ends[0]) / (self.ends[1] - self.ends[0]);
        let is_most = self.overlap > 0.7 * truth.strip.length && height < 2.0 * truth.strip.height;
        is_most.then(|| {
            self.strip
                .part(share(-end(-self.ends[0])), share(end(self.ends[1])))
        })
    }
}
