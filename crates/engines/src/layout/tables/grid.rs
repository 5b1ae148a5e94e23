//! Decides whether some pieces are a table, and gives it its rows.

use super::{
    Extent, LOOSE, Page, SHORT,
    bands::{self, Band},
    columns::{self, Edge},
};
use crate::{
    layout::{Block, Grid, Kind, piece::Piece, rule::Rule},
    quantile::median,
    strip::Strip,
};

const ROWS: usize = 3;
/// A level rule parts rows if it runs along this share of the table.
const ACROSS: f32 = 0.7;
/// In heights: the number of an item in a list is shorter.
const MARKER: f32 = 2.0;
/// In heights: spaces that fall under each other by chance are narrower.
const WIDE: f32 = 0.9;
/// Columns of one text differ in width by less than this factor.
const ALIKE: f32 = 1.2;

pub(in crate::layout) struct Table {
    /// Row by row, and cell by cell.
    lines: Vec<Strip>,
    /// One as wide as the table for each line of writing, which stands for it among the other text.
    pub stand_ins: Vec<Piece>,
    rows: Vec<Rule>,
    columns: Vec<Rule>,
}

#[derive(Clone, Copy)]
struct Column {
    entries: usize,
    /// That of its usual entry.
    span: f32,
    start: f32,
    is_prose: bool,
}

impl Column {
    fn is_short(&self) -> bool {
        self.span < SHORT
    }
}

/// `uprights` are the printed rules between the pieces, from left to right.
pub(super) fn accept(page: &Page, members: &[usize], uprights: &[Rule]) -> Option<Table> {
    let height = median(members.iter().map(|&at| page.pieces[at].height))?;
    let extent = Extent::of(members.iter().map(|&at| &page.pieces[at]));
    let edges = columns::edges(page, members, uprights, height);
    let inner = edges.get(1..edges.len().checked_sub(1)?)?;
    let (mut parts, mut prose) = (Vec::new(), vec![0; inner.len() + 1]);
    for &at in members {
        let piece = &page.pieces[at];
        let is_edge = |blank| inner.iter().any(|edge| edge.takes(piece, blank));
        for part in piece.parted(&page.blanks[at], is_edge) {
            let column = inner.partition_point(|edge| edge.rule.at(part.y) < part.x());
            prose[column] += usize::from(page.is_prose[at]);
            parts.push((column, part));
        }
    }
    let (across, x) = (
        [extent.left, extent.right],
        (extent.left + extent.right) / 2.0,
    );
    let mut rules = page.rules.level.clone();
    rules.retain(|rule| rule.share_of(across) > ACROSS);
    let bands = bands::find(parts, &rules, x, height);

    let column = |(at, prose): (usize, usize)| {
        let entries = || bands.iter().filter_map(|band| band.entries.get(&at));
        Column {
            entries: entries().count(),
            span: median(entries().map(Piece::span)).unwrap_or(f32::MAX),
            start: median(entries().map(|it| it.left)).unwrap_or(0.0),
            is_prose: 2 * prose > entries().count(),
        }
    };
    let columns: Vec<_> = prose.into_iter().enumerate().map(column).collect();
    let is_short: Vec<_> = columns.iter().map(Column::is_short).collect();
    let starts = bands::row_starts(&bands, &is_short, !uprights.is_empty());
    let rows = starts.iter().filter(|&&it| it).count();
    let used: Vec<_> = columns.into_iter().filter(|it| it.entries > 1).collect();
    let is_table = rows >= ROWS
        && used.len() >= 2
        && match uprights {
            [] if !used[used.len() - 1].is_short() && is_in_paragraph(page, members) => false,
            [] => is_aligned(&used, &bands, rows, height),
            _ => is_ruled(&used, &bands, rows, uprights.len() > used.len()),
        };
    is_table.then(|| Table::new(&bands, &starts, &edges, extent, height))
}

/// Whether running text goes on from the first line or the last.
fn is_in_paragraph(page: &Page, members: &[usize]) -> bool {
    members.iter().any(|&at| {
        let (y, step) = (page.pieces[at].y, page.step(at).unwrap_or(0.0));
        let mut around = [page.above[at], page.below[at]].into_iter().flatten();
        around.any(|it| page.is_prose[it] && (page.pieces[it].y - y).abs() < ALIKE * step)
    })
}

/// Rules also stand between columns of prose, and between a text and its margins.
fn is_ruled(columns: &[Column], bands: &[Band], rows: usize, is_boxed: bool) -> bool {
    let is_full = |column: &Column| !column.is_prose && column.entries >= ROWS;
    let are_cells = |pair: &[Column]| pair.iter().all(is_full) && pair.iter().any(Column::is_short);
    let ruled_rows = bands[1..].iter().filter(|band| band.rule.is_some()).count();
    let prose = columns.iter().filter(|column| column.is_prose).count();
    let is_lined_paper = prose > 0 && 4 * rows > 3 * bands.len();
    let is_grid = ruled_rows + 1 == rows && !is_lined_paper;
    let short = columns.iter().filter(|it| is_full(it) && it.is_short());
    is_grid || prose < 2 && (columns.windows(2).any(are_cells) || is_boxed && short.count() > 1)
}

/// Verse, lists, indexes and even the spaces of a paragraph line up too.
fn is_aligned(columns: &[Column], bands: &[Band], rows: usize, height: f32) -> bool {
    let spread = bands.iter().filter(|band| band.entries.len() > 1).count();
    let short: Vec<_> = columns.iter().map(Column::is_short).collect();
    let is_repeated = |period: usize| {
        let sets = || columns.chunks(period);
        let is_alike = |set: &[Column]| {
            let offset = |set: &[Column], at: usize| set[at].start - set[0].start;
            set.len() == period
                && (1..period)
                    .all(|at| (offset(set, at) - offset(columns, at)).abs() < 1.5 * height)
        };
        sets().count() > 1
            && sets().all(is_alike)
            && short.chunks(period).all(|set| set == &short[..period])
            && short[..period].contains(&false)
    };
    let stands_apart = |band: &&Band| {
        let mut pairs = band.entries.values().zip(band.entries.values().skip(1));
        pairs.any(|(a, b)| b.left - a.right > WIDE * height)
    };
    let apart = bands.iter().filter(stands_apart).count();
    if apart < ROWS
        || 2 * apart < spread
        || 2 * spread < rows
        || short.contains(&true) && (2..=3).any(is_repeated)
    {
        return false;
    }
    match columns {
        [first, second] if short.contains(&true) => {
            let is_list = first.span < MARKER && !second.is_short();
            !is_list && rows > ROWS && 5 * spread >= 4 * bands.len()
        }
        _ if short.contains(&true) => {
            let is_filled = |it: &&Column| it.is_short() && 3 * it.entries >= rows;
            columns.iter().any(|it| is_filled(&it))
        }
        _ => {
            let steps = bands.windows(2).map(|pair| pair[1].y - pair[0].y);
            let widths = || columns.windows(2).map(|pair| pair[1].start - pair[0].start);
            let ruled = bands[1..].iter().filter(|band| band.rule.is_some()).count();
            let is_uneven = |band: &Band| band.entries.len() < columns.len();
            let are_wrapped =
                rows < bands.len() && bands.iter().filter(|it| is_uneven(it)).count() > 1;
            let is_shown = median(steps) > Some(LOOSE * height)
                || widths().any(|a| widths().any(|b| a > ALIKE * b))
                || ruled + 1 == rows
                || are_wrapped && bands[1..].iter().filter(|it| it.follows_gap).count() + 1 == rows;
            is_shown && 10 * spread >= 9 * rows
        }
    }
}

impl Table {
    pub fn block(&self) -> Block {
        let outer = |rules: &[Rule]| [rules[0], rules[rules.len() - 1]];
        let row = |row: &Rule| outer(&self.columns).map(|column| row.crossing(&column));
        let column = |column: &Rule| outer(&self.rows).map(|row| row.crossing(column));
        Block {
            kind: Kind::Table,
            lines: self.lines.clone(),
            grid: Some(Grid {
                rows: self.rows.iter().map(row).collect(),
                columns: self.columns.iter().map(column).collect(),
            }),
        }
    }

    fn new(bands: &[Band], starts: &[bool], edges: &[Edge], extent: Extent, height: f32) -> Self {
        let middles = |band: &Band| band.entries.values().map(|it| it.y).collect::<Vec<_>>();
        let level = |y: f32| Rule::through([0.0, y], 0.0);
        let (mut lines, mut rows) = (Vec::new(), vec![level(extent.top)]);
        for (at, band) in bands.iter().enumerate() {
            if at > 0 && starts[at] {
                let above = middles(&bands[at - 1]).into_iter().fold(f32::MIN, f32::max);
                let below = middles(band).into_iter().fold(f32::MAX, f32::min);
                rows.push(band.rule.unwrap_or(level((above + below) / 2.0)));
            }
            let entries = band.entries.iter();
            lines.extend(entries.map(|(&column, entry)| ((rows.len(), column), entry.strip)));
        }
        rows.push(level(extent.bottom));
        lines.sort_by_key(|&(cell, _)| cell);
        let stand_in = |band: &Band| {
            let (left, length) = (
                extent.left - height / 4.0,
                extent.right - extent.left + height / 2.0,
            );
            Piece::new(Strip::upright(left, band.y - height / 2.0, length, height))
        };
        Self {
            lines: lines.into_iter().map(|(_, line)| line).collect(),
            stand_ins: bands.iter().map(stand_in).collect(),
            rows,
            columns: edges.iter().map(|edge| edge.rule).collect(),
        }
    }
}
