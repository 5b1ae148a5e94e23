//! Parts a column of short entries, such as single digits, that the detector took for one piece running down the page.

use super::{Found, LARGE, is_elongated};
use crate::strip::Strip;

/// In heights of the text beside it: how far an entry's middle may be from that of its row, and how far away that text is.
const LEVEL: f32 = 0.3;
const NEAR: f32 = 20.0;
const NARROW: f32 = 3.0;

/// A piece that is written along an edge has blanks too, but not one between every two rows.
pub(super) fn part(found: &Found, all: &[Strip], direction: f32) -> Option<Vec<Strip>> {
    let strip = found.strip.facing(direction);
    if strip.height < LARGE * strip.length {
        return None;
    }
    let blanks = found.blanks.iter().flatten();
    let mut edges: Vec<_> = blanks.map(|&end| strip.place_of(end)[1]).collect();
    edges.extend([-0.5, 0.5].map(|half| half * (strip.height - strip.length / 2.0)));
    edges.sort_by(f32::total_cmp);
    let beside = all.iter().map(|other| other.facing(direction));
    let beside: Vec<_> = beside
        .filter(|other| LARGE * other.height < strip.height)
        .filter(|other| strip.length < NARROW * other.height)
        .collect();
    let entry = |ink: &[f32]| {
        let middle = (ink[0] + ink[1]) / 2.0;
        let is_level = |other: &&Strip| {
            let facing = if is_elongated(other) { other } else { &strip };
            let from = strip.at(0.0, middle);
            let [along, down] = Strip {
                centre: other.centre,
                ..*facing
            }
            .place_of(from);
            down.abs() < LEVEL * other.height
                && along.abs() < other.length / 2.0 + NEAR * other.height
                && (0.35..1.1).contains(&((ink[1] - ink[0]) / other.height))
        };
        Some(Strip {
            centre: strip.at(0.0, middle),
            height: beside.iter().find(is_level)?.height,
            ..strip
        })
    };
    let entries = edges.chunks_exact(2).map(entry).collect::<Option<Vec<_>>>();
    entries.filter(|entries| entries.len() > 1)
}
