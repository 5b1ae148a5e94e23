//! The layout step: from pieces of text in no order to regions of lines in reading order. It sees only geometry.
//!
//! The page is turned level, and pieces that are [`stacks`] of entries or [`bridges`] between columns are parted.
//! [`tables`] are taken out. Channels of white space between columns are found as [`gutters`]. Pieces side by side with
//! no gutter between them make [`rows`], which are put in [`order`], and runs of rows make [`regions`].
//! Every distance is measured in line heights, so nothing depends on the size of the scan or of the writing.

mod bridges;
mod facing_page;
mod gutters;
mod joining;
mod mirror;
mod neighbours;
mod order;
mod piece;
mod regions;
mod rows;
mod rule;
mod script;
mod stacks;
mod tables;
#[cfg(test)]
mod tests;

use std::f32::consts::FRAC_PI_2;

pub(crate) use joining::Joining;
use mirror::Mirror;
use piece::Piece;
use rule::Rules;
pub(crate) use rule::Stroke;
use scribe_document::geometry::{ImageSpace, Size};
pub(crate) use script::runs_leftwards;

use crate::{
    quantile::quantile,
    strip::{At, Strip, turn},
};

/// A piece this many times as long as high shows which way it runs.
const ELONGATED: f32 = 3.0;
/// A piece this many times as high as another is in other type.
const LARGE: f32 = 1.5;
/// A step down of this many times the usual one starts a region.
const BREAK: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text,
    Heading,
    Marginalia,
    Table,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Heading => "heading",
            Self::Marginalia => "marginalia",
            Self::Table => "table",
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
    pub grid: Option<Grid>,
}

/// The edges of a table's rows and columns, with the outer ones, in reading order.
#[derive(Debug)]
pub(crate) struct Grid {
    pub rows: Vec<Stroke>,
    pub columns: Vec<Stroke>,
}

impl Block {
    fn map(&mut self, strip: impl Fn(Strip) -> Strip, point: impl Fn(At) -> At) {
        self.lines.iter_mut().for_each(|line| *line = strip(*line));
        if let Some(Grid { rows, columns }) = &mut self.grid {
            let ends = rows.iter_mut().chain(columns).flatten();
            ends.for_each(|end| *end = point(*end));
        }
    }
}

/// `direction` is that of the page's writing, to the nearest quarter turn.
pub(crate) fn arrange(
    found: &[Found],
    strokes: &[Stroke],
    direction: f32,
    page: Size<ImageSpace>,
    joining: Joining,
) -> Vec<Block> {
    if !joining.right_to_left {
        return from_the_left(found, strokes, direction, page, joining);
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
    let strokes = strokes.iter().map(|it| it.map(|end| mirror.point(end)));
    let strokes: Vec<_> = strokes.collect();
    let mut blocks = from_the_left(&reflected, &strokes, direction, page, joining);
    for block in &mut blocks {
        block.map(|line| mirror.strip(line), |end| mirror.point(end));
    }
    blocks
}

fn from_the_left(
    found: &[Found],
    strokes: &[Stroke],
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
        .flat_map(|(found, _)| match stacks::part(found, &strips, direction) {
            Some(entries) => entries.into_iter().map(|it| (it, &[][..])).collect(),
            None => vec![(found.strip.facing(direction), &found.blanks[..])],
        });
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
            .filter(|_| strip.length > strip.height)
            .map(|ends| ends.map(|end| turn(end, -skew)[0]));
        let mut blanks: Vec<_> = ends.map(|[a, b]| [a.min(b), a.max(b)]).collect();
        blanks.sort_by(|a, b| a[0].total_cmp(&b[0]));
        (Piece::new(strip.turned(-skew)), blanks)
    };
    let (pieces, blanks): (Vec<_>, Vec<_>) = along.iter().map(level).unzip();
    let (pieces, blanks) = match joining.parts_bridges {
        true => bridges::part(&pieces, &blanks),
        false => (pieces, blanks),
    };
    let rules = Rules::of(strokes.iter().map(|it| it.map(|end| turn(end, -skew))));
    let (tables, mut pieces) = match joining.has_columns {
        true => tables::find(&pieces, &blanks, &neighbours::find(&pieces), &rules),
        false => (Vec::new(), pieces),
    };
    let mut table_of = vec![None; pieces.len()];
    for (number, table) in tables.iter().enumerate() {
        pieces.extend(&table.stand_ins);
        table_of.resize(pieces.len(), Some(number));
    }
    let sheet = Strip::sheet(page, direction).turned(-skew);

    let neighbours = neighbours::find(&pieces);
    let gutters = if joining.has_columns {
        gutters::find(&pieces, &neighbours, &sheet)
    } else {
        Vec::new()
    };
    let rows = rows::join(&pieces, &table_of, &neighbours, &gutters, joining.word_gap);
    let rows = order::sort(rows, &gutters);
    let mut blocks = regions::gather(rows, &tables);
    for block in &mut blocks {
        block.map(|line| line.turned(skew), |end| turn(end, skew));
    }
    // Writing that runs up or down the page takes no part in its columns.
    let aside = |(strip, _): (Strip, _)| Block {
        kind: Kind::Marginalia,
        lines: vec![strip.facing(direction + FRAC_PI_2)],
        grid: None,
    };
    blocks.extend(across.into_iter().map(aside));
    blocks
}

fn is_elongated(strip: &Strip) -> bool {
    strip.length >= ELONGATED * strip.height
}
