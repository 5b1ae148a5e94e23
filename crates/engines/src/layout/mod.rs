//! The layout step: from pieces of text in no order to regions of lines in reading order. It sees only geometry.
//!
//! The page is turned level, and pieces that are [`bridges`] between columns are parted. Channels of white space between
//! columns are found as [`gutters`]. Pieces side by side with no gutter between them make [`rows`], which are put in
//! [`order`], and runs of rows make regions.
//! Every distance is measured in line heights, so nothing depends on the size of the scan or of the writing.

mod bridges;
mod facing_page;
mod gutters;
mod joining;
mod mirror;
mod neighbours;
mod order;
mod piece;
mod rows;
#[cfg(test)]
mod tests;

use std::f32::consts::FRAC_PI_2;

pub(crate) use joining::Joining;
use mirror::Mirror;
use piece::Piece;
use rows::Row;
use scribe_document::geometry::{ImageSpace, Size};

use crate::strip::{At, Strip, turn};

/// A piece this many times as long as high shows which way it runs.
const ELONGATED: f32 = 3.0;
/// A piece this many times as high as another is in other type.
const LARGE: f32 = 1.5;
/// A heading is a region of a few rows, each this many times as high as the page's usual row.
const HEADING: f32 = 1.3;
const HEADING_ROWS: usize = 3;
/// A step down of this many times the usual one starts a region.
const BREAK: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Heading,
    Marginalia,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Heading => "heading",
            Self::Marginalia => "marginalia",
        }
    }
}

/// A piece of text as the detector found it, running either way.
pub(crate) struct Found {
    pub strip: Strip,
    /// The two ends of each stretch without ink.
    pub blanks: Vec<[At; 2]>,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub kind: Kind,
    pub lines: Vec<Strip>,
}

/// `direction` is that of the page's writing, to the nearest quarter turn.
pub(crate) fn arrange(
    found: &[Found],
    direction: f32,
    page: Size<ImageSpace>,
    joining: Joining,
) -> Vec<Block> {
    if !joining.right_to_left {
        return from_the_left(found, direction, page, joining);
    }
    let mirror = Mirror::across(direction, page);
    let reflect = |found: &Found| Found {
        strip: mirror.strip(found.strip),
        blanks: found
            .blanks
            .iter()
            .map(|ends| ends.map(|end| mirror.point(end)))
            .collect(),
    };
    let reflected: Vec<_> = found.iter().map(reflect).collect();
    let mut blocks = from_the_left(&reflected, direction, page, joining);
    for line in blocks.iter_mut().flat_map(|block| &mut block.lines) {
        *line = mirror.strip(*line);
    }
    blocks
}

fn from_the_left(
    found: &[Found],
    direction: f32,
    page: Size<ImageSpace>,
    joining: Joining,
) -> Vec<Block> {
    let strips: Vec<_> = found.iter().map(|found| found.strip).collect();
    let are_stubs = facing_page::stubs(&strips, direction, page);
    let facing = found
        .iter()
        .zip(are_stubs)
        .filter(|&(_, is_stub)| !(is_stub && joining.skips_facing_page))
        .map(|(found, _)| (found.strip.facing(direction), &found.blanks[..]));
    let (across, along): (Vec<_>, Vec<_>) =
        facing.partition(|(strip, _)| strip.height > ELONGATED * strip.length);
    let slopes = along
        .iter()
        .filter(|(strip, _)| is_elongated(strip))
        .map(|(strip, _)| (strip.angle, strip.length));
    let skew = quantile(slopes, 0.5).unwrap_or(direction);
    let level = |&(strip, blanks): &(Strip, &[[At; 2]])| {
        let ends = blanks
            .iter()
            .filter(|_| is_elongated(&strip))
            .map(|ends| ends.map(|end| turn(end, -skew)[0]));
        let mut blanks: Vec<_> = ends.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        blanks.sort_by(|a, b| a[0].total_cmp(&b[0]));
        (Piece::new(strip.turned(-skew)), blanks)
    };
    let (pieces, blanks): (Vec<_>, Vec<_>) = along.iter().map(level).unzip();
    let pieces = if joining.parts_bridges {
        bridges::part(&pieces, &blanks)
    } else {
        pieces
    };
    let sheet = Strip::upright(0.0, 0.0, page.width as f32, page.height as f32)
        .facing(direction)
        .turned(-skew);

    let neighbours = neighbours::find(&pieces);
    let gutters = if joining.has_columns {
        gutters::find(&pieces, &neighbours, &sheet)
    } else {
        Vec::new()
    };
    let rows = rows::join(&pieces, &neighbours, &gutters, joining.word_gap);
    let rows = order::sort(rows, &gutters);
    let mut blocks = regions(&rows);
    blocks
        .iter_mut()
        .flat_map(|block| &mut block.lines)
        .for_each(|line| *line = line.turned(skew));
    // Writing that runs up or down the page takes no part in its columns.
    let aside = |(strip, _): (Strip, _)| Block {
        kind: Kind::Marginalia,
        lines: vec![strip.facing(direction + FRAC_PI_2)],
    };
    blocks.extend(across.into_iter().map(aside));
    blocks
}

fn regions(rows: &[Row]) -> Vec<Block> {
    let height = quantile(
        rows.iter().map(|row| (row.whole.height, row.whole.width())),
        0.5,
    )
    .unwrap_or(1.0);
    let step =
        |above: &Row, below: &Row| above.whole.drop_to(&below.whole).filter(|&step| step > 0.0);
    let steps = rows
        .windows(2)
        .filter_map(|pair| Some((step(&pair[0], &pair[1])? / pair[0].whole.height, 1.0)));
    let spacing = quantile(steps, 0.5).unwrap_or(1.0).clamp(0.8, 2.5);
    let continues = |above: &Row, below: &Row| {
        let (low, high) = (
            above.whole.height.min(below.whole.height),
            above.whole.height.max(below.whole.height),
        );
        let is_near = step(above, below).is_some_and(|step| step < BREAK * spacing * high);
        is_near && high < LARGE * low && above.is_note == below.is_note
    };
    let block = |rows: &[Row]| {
        let is_heading = rows.len() <= HEADING_ROWS
            && rows.iter().all(|row| row.whole.height >= HEADING * height);
        let kind = if is_heading {
            Kind::Heading
        } else {
            Kind::Text
        };
        let lines = rows
            .iter()
            .flat_map(|row| row.lines.iter().copied())
            .collect();
        Block {
            kind: if rows[0].is_note {
                Kind::Marginalia
            } else {
                kind
            },
            lines,
        }
    };
    rows.chunk_by(continues).map(block).collect()
}

fn is_elongated(strip: &Strip) -> bool {
    strip.length >= ELONGATED * strip.height
}

/// Of values with weights, the one that `share` of the weight does not exceed.
pub(crate) fn quantile(weighted: impl Iterator<Item = (f32, f32)>, share: f32) -> Option<f32> {
    let mut sorted: Vec<_> = weighted.collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * sorted.iter().map(|(_, weight)| weight).sum::<f32>();
    let reached = |(_, weight): &(f32, f32)| {
        left -= weight;
        left <= 0.0
    };
    sorted.into_iter().find(reached).map(|(value, _)| value)
}
