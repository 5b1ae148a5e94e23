//! Finds tables, which Poppler lists column by column as it does prose.
//!
//! The page is cut into strips wherever no block lies across, and each strip into columns. A strip is tabular if it has a
//! column of short lines, and no paragraph runs on past those. Tabular strips in a row are a table. The columns of any
//! other strip may hold tables of their own.

use std::collections::BTreeMap;

use super::{
    cuts::{self, Column, Placed, Strip, columns},
    level::Level,
    listing::{Block, Run},
    rows::{self, Cell, are_level},
};
use crate::{geometry::Rotation, table, text};

/// How deep columns may lie within columns.
const DEPTH: usize = 3;
/// In two rows or more. Fewer are a letterhead, or the headings of two columns.
const FEWEST_CELLS: usize = 6;

/// Each table becomes one block, in the place of its first.
pub fn arrange(blocks: Vec<Block>, level: Level) -> Vec<Block> {
    let placed = Vec::from_iter(
        blocks
            .iter()
            .enumerate()
            .map(|(at, it)| place(at, it, level)),
    );
    // Poppler's order is right only on a page that is upright.
    let mut places = Vec::from_iter(0..placed.len());
    if level.turn != Rotation::NONE {
        for (place, block) in cuts::in_reading_order(placed.iter().collect(), DEPTH)
            .into_iter()
            .enumerate()
        {
            places[block.cells[0].place.0] = place;
        }
    }
    let mut order = BTreeMap::from_iter(
        placed
            .iter()
            .zip(&places)
            .map(|(it, &place)| (place, (it.cells.clone(), Vec::new()))),
    );
    for table in tables(placed.iter().collect(), DEPTH) {
        let (lines, cells): (Vec<_>, Vec<_>) = table.into_iter().unzip();
        let members = lines.iter().map(|cell| places[cell.place.0]);
        members
            .clone()
            .for_each(|member| drop(order.remove(&member)));
        order.extend(members.min().map(|first| (first, (lines, cells))));
    }
    let runs = |block: Block| Vec::from_iter(block.runs.into_iter().map(Some));
    let mut runs = Vec::from_iter(blocks.into_iter().map(runs));
    let block = |(lines, cells): (Vec<Cell>, Vec<_>)| Block {
        runs: lines
            .iter()
            .filter_map(|it| runs[it.place.0][it.place.1].take())
            .collect(),
        cells,
    };
    order.into_values().map(block).collect()
}

fn place(at: usize, block: &Block, level: Level) -> Placed {
    let cell = |(line, run): (usize, &Run)| Cell {
        bounds: level.rect(run.bounds),
        runs_on: run.pieces[0].text.starts_with(char::is_lowercase),
        place: (at, line),
    };
    let cells = Vec::from_iter(block.runs.iter().enumerate().map(cell));
    let mut lengths = Vec::from_iter(block.runs.iter().map(words));
    lengths.sort_unstable();
    let has_case = |it: char| it.is_lowercase() || it.is_uppercase();
    let fewest_words = if 3 * cells.iter().filter(|cell| cell.runs_on).count() >= cells.len() {
        3
    } else if block.pieces().any(|piece| piece.text.contains(has_case)) {
        5
    } else {
        4
    };
    Placed {
        bounds: level.rect(block.bounds()),
        is_prose: lengths[lengths.len() / 2] >= fewest_words,
        cells,
    }
}

/// Figures are not counted, and two characters of unspaced writing are one word.
fn words(run: &Run) -> usize {
    let texts = run.pieces.iter().map(|piece| &piece.text);
    let halves = |text: &String| match text.matches(text::is_unspaced).count() {
        0 => 2 * usize::from(text.contains(char::is_alphabetic)),
        characters => characters,
    };
    texts.map(halves).sum::<usize>() / 2
}

/// The cells of each, in reading order.
fn tables(blocks: Column<'_>, depth: usize) -> Vec<Vec<(Cell, table::Cell)>> {
    let (mut found, mut run) = (Vec::new(), Vec::new());
    for strip in cuts::strips(blocks) {
        // A line across a table, or a row with one entry, does not end it.
        if is_tabular(&strip) || !run.is_empty() && strip.iter().all(|it| cells(it).len() == 1) {
            run.push(strip);
            continue;
        }
        found.extend(table(std::mem::take(&mut run)));
        if depth > 0 && strip.len() > 1 {
            for part in strip.chunk_by(|one, next| is_short(one) && is_short(next)) {
                found.extend(tables(part.concat(), depth - 1));
            }
        }
    }
    found.extend(table(run));
    found
}

/// From the top.
fn cells(column: &[&Placed]) -> Vec<Cell> {
    let cells = column.iter().flat_map(|block| block.cells.iter().copied());
    rows::side_by_side(cells.collect()).concat()
}

fn is_short(column: &Column<'_>) -> bool {
    let lines = |is_prose: bool| -> usize {
        let blocks = column.iter().filter(|block| block.is_prose == is_prose);
        blocks.map(|block| block.cells.len()).sum()
    };
    lines(false) > 2 * lines(true)
}

fn is_tabular(strip: &Strip<'_>) -> bool {
    let Some(first) = strip.iter().find(|column| is_short(column)) else {
        return false;
    };
    let starts = cells(first);
    let runs_past_rows = |block: &&Placed| {
        let Placed { bounds, cells, .. } = block;
        let beside = starts
            .iter()
            .filter(|start| are_level(start.bounds, *bounds));
        let running_on = cells.iter().filter(|cell| cell.runs_on).count();
        // Entries may all be written small.
        let is_one_a_row = running_on == cells.len()
            && beside.clone().count() == cells.len()
            && beside
                .clone()
                .zip(cells)
                .all(|(start, cell)| are_level(start.bounds, cell.bounds));
        block.is_prose && running_on >= 2 && beside.count() > 2 && !is_one_a_row
    };
    strip.len() > 1 && !strip.iter().flatten().any(runs_past_rows)
}

fn table(mut strips: Vec<Strip<'_>>) -> Option<Vec<(Cell, table::Cell)>> {
    // What ends it must keep to its columns, or is the start of something else.
    while let [.., before, last] = &strips[..]
        && (!is_tabular(last)
            || columns([before.concat(), last.concat()].concat()).len() < before.len())
    {
        strips.pop();
    }
    let rows = rows::side_by_side(cells(&strips.concat().concat()));
    let shared = Vec::from_iter(rows.iter().map(Vec::len).filter(|&count| count > 1));
    // Two columns of prose have short lines too, but now on one side and now on the other.
    let pairs = || strips.iter().filter(|strip| strip.len() == 2);
    let has_short_side = strips.iter().any(|strip| strip.len() > 2)
        || (0..2).any(|side| pairs().all(|strip| is_short(&strip[side])));
    let is_table =
        has_short_side && shared.len() >= 2 && shared.iter().sum::<usize>() >= FEWEST_CELLS;
    is_table.then(|| rows::numbered(&Vec::from_iter(strips.iter().flat_map(read))))
}

/// A strip is one row if some of its cells have several lines, and many rows if those are close together.
fn read(strip: &Strip<'_>) -> Vec<rows::Row> {
    let columns = Vec::from_iter(strip.iter().map(|column| cells(column)));
    let single = columns.iter().filter(|column| column.len() == 1).count();
    if columns[0].len() == 1 || 2 * single >= columns.len() {
        vec![columns]
    } else {
        rows::in_reading_order(columns.concat())
    }
}
