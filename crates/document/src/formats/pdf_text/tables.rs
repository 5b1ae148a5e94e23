//! Finds tables, which Poppler lists column by column as it does prose.
//!
//! Blocks of short lines, one below another, make a column. Columns whose lines stand level make a table. It also takes
//! the blocks of longer lines among and beside them, unless those run on regardless of its rows.

use std::collections::BTreeMap;

use super::{
    level::Level,
    listing::{Block, Run},
    rows::{self, Cell, are_level, are_stacked},
};
use crate::{
    geometry::{FileSpace, Rect},
    text,
};

/// In heights of a line: how far apart the cells of a column may be, and how far the last row may reach down.
const ROW_GAP: u32 = 8;
const OVERHANG: u32 = 5;

/// A block, on the level page.
struct Placed {
    bounds: Rect<FileSpace>,
    cells: Vec<Cell>,
    is_prose: bool,
}

/// Each table becomes one block, in the place of its first.
pub fn arrange(blocks: Vec<Block>, level: Level) -> Vec<Block> {
    let placed = Vec::from_iter(
        blocks
            .iter()
            .enumerate()
            .map(|(at, it)| place(at, it, level)),
    );
    let mut is_taken = vec![false; blocks.len()];
    let mut order = BTreeMap::new();
    for mut members in grids(&placed) {
        members.retain(|&member| !is_taken[member]);
        members.extend(long_cells(&members, &placed, &is_taken));
        let cells = cells_of(&members, &placed);
        let rows = rows::side_by_side(cells.clone());
        let shared = rows.iter().map(Vec::len).filter(|&count| count > 1);
        if shared.clone().count() >= 2 && shared.sum::<usize>() >= 6 {
            members.iter().for_each(|&member| is_taken[member] = true);
            order.insert(
                members.into_iter().min(),
                rows::in_reading_order(cells).into_iter().unzip(),
            );
        }
    }
    for (at, block) in placed
        .into_iter()
        .enumerate()
        .filter(|&(at, _)| !is_taken[at])
    {
        order.insert(Some(at), (block.cells, Vec::new()));
    }
    let mut runs = Vec::from_iter(
        blocks
            .into_iter()
            .map(|it| Vec::from_iter(it.runs.into_iter().map(Some))),
    );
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

fn cells_of(members: &[usize], placed: &[Placed]) -> Vec<Cell> {
    members
        .iter()
        .flat_map(|&member| placed[member].cells.clone())
        .collect()
}

/// Groups of the blocks of short lines, the largest first.
fn grids(placed: &[Placed]) -> Vec<Vec<usize>> {
    let short = || (0..placed.len()).filter(|&at| !placed[at].is_prose);
    let mut groups = Groups(Vec::from_iter(0..placed.len()));
    for at in short() {
        let (own, line) = (placed[at].bounds, placed[at].cells[0].bounds.height);
        let below = placed
            .iter()
            .enumerate()
            .filter(|(_, other)| other.bounds.y > own.y && are_stacked(own, other.bounds));
        if let Some((next, other)) = below.min_by_key(|(_, other)| other.bounds.y)
            && !other.is_prose
            && other.bounds.y.saturating_sub(own.bottom()) / ROW_GAP <= line
        {
            groups.join(at, next);
        }
    }
    // One level line is chance, as with two headings.
    let mut level_lines = BTreeMap::new();
    for row in rows::side_by_side(cells_of(&Vec::from_iter(short()), placed)) {
        let columns = Vec::from_iter(row.iter().map(|cell| groups.root(cell.place.0)));
        for pair in columns.windows(2) {
            *level_lines.entry((pair[0], pair[1])).or_insert(0) += 1;
        }
    }
    for ((one, other), _) in level_lines.into_iter().filter(|&(_, count)| count >= 2) {
        groups.join(one, other);
    }
    let mut grids = BTreeMap::<_, Vec<_>>::new();
    short().for_each(|at| grids.entry(groups.root(at)).or_default().push(at));
    let mut grids = Vec::from_iter(grids.into_values());
    grids.retain(|members| members.len() > 1 || placed[members[0]].cells.len() > 1);
    grids.sort_by_key(|members| usize::MAX - members.len());
    grids
}

/// The other blocks that belong to the table of these: those among them, and those of each side that keeps to its rows.
fn long_cells(members: &[usize], placed: &[Placed], is_taken: &[bool]) -> Vec<usize> {
    let Some(table) = members
        .iter()
        .map(|&it| placed[it].bounds)
        .reduce(Rect::union)
    else {
        return Vec::new();
    };
    let rows = rows::side_by_side(cells_of(members, placed));
    let starts = Vec::from_iter(
        rows.iter()
            .filter(|row| !row[0].runs_on)
            .map(|row| row[0].bounds),
    );
    let line = rows[0][0].bounds.height;
    let keeps_to_rows = |&at: &usize| {
        let Placed { bounds, cells, .. } = &placed[at];
        let crosses_a_row =
            |cell: &Cell| cell.runs_on && starts.iter().any(|&start| are_level(start, cell.bounds));
        table.y.saturating_sub(bounds.y) / 2 < line
            && bounds.bottom().saturating_sub(table.bottom()) / OVERHANG < line
            && (cells.iter().all(|cell| cell.runs_on) && cells.len() <= rows.len()
                || !cells[1..].iter().any(crosses_a_row))
    };
    let mut zones = [const { Vec::new() }; 3];
    for (at, Placed { bounds, .. }) in placed.iter().enumerate() {
        let is_level = bounds.y < table.bottom() && table.y < bounds.bottom();
        if is_level && !is_taken[at] && members.binary_search(&at).is_err() {
            zones[usize::from(bounds.right() > table.x) + usize::from(bounds.x >= table.right())]
                .push(at);
        }
    }
    zones
        .into_iter()
        .filter(|zone| zone.iter().all(keeps_to_rows))
        .flatten()
        .collect()
}

/// Each block's parent in its group.
struct Groups(Vec<usize>);

impl Groups {
    fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one] = other;
    }
}
