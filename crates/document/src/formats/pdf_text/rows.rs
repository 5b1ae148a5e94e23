//! The cells of a table, row by row.

use crate::{
    geometry::{FileSpace, Rect},
    table,
};

/// A line of text, on the level page.
#[derive(Clone, Copy)]
pub struct Cell {
    pub bounds: Rect<FileSpace>,
    /// It starts with a small letter, as most lines of a paragraph do.
    pub runs_on: bool,
    /// Its block, and its place in that.
    pub place: (usize, usize),
}

pub fn are_level(one: Rect<FileSpace>, other: Rect<FileSpace>) -> bool {
    let shared = one
        .bottom()
        .min(other.bottom())
        .saturating_sub(one.y.max(other.y));
    shared > one.height.min(other.height) / 2
}

fn are_stacked(one: Rect<FileSpace>, other: Rect<FileSpace>) -> bool {
    one.x < other.right() && other.x < one.right()
}

/// The cells that stand side by side, from the top.
pub fn side_by_side(mut cells: Vec<Cell>) -> Vec<Vec<Cell>> {
    cells.sort_by_key(|cell| cell.bounds.y + cell.bounds.height / 2);
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    for cell in cells {
        match rows.last_mut() {
            Some(row) if are_level(row[0].bounds, cell.bounds) => row.push(cell),
            _ => rows.push(vec![cell]),
        }
    }
    rows.iter_mut()
        .for_each(|row| row.sort_by_key(|cell| cell.bounds.x));
    rows
}

/// Its columns, and each column's lines.
pub type Row = Vec<Vec<Cell>>;

/// The further lines of a cell come before the next cell.
pub fn in_reading_order(cells: Vec<Cell>) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for line in side_by_side(cells) {
        match rows
            .last_mut()
            .and_then(|row| Some((continued(row, &line)?, row)))
        {
            Some((columns, row)) => {
                for (column, cell) in columns.into_iter().zip(line) {
                    row[column].push(cell);
                }
            }
            None => rows.push(line.into_iter().map(|cell| vec![cell]).collect()),
        }
    }
    rows
}

/// Each line with its row and column, in the same order.
pub fn numbered(rows: &[Row]) -> Vec<(Cell, table::Cell)> {
    let fullest = rows.iter().max_by_key(|row| row.len());
    let columns = Vec::from_iter(fullest.into_iter().flatten().map(|lines| lines[0].bounds));
    let mut placed = Vec::new();
    for (row, cells) in rows.iter().enumerate() {
        let mut free = 0;
        for (at, lines) in cells.iter().enumerate() {
            // The nearest of the columns that leave room for the cells after it.
            let own = lines[0].bounds;
            let apart = |&column: &usize| {
                let other = columns[column];
                i64::from(own.x.max(other.x)) - i64::from(own.right().min(other.right()))
            };
            let last = columns.len() - (cells.len() - at);
            let column = (free..=last).min_by_key(apart).unwrap_or(free);
            free = column + 1;
            placed.extend(
                lines
                    .iter()
                    .map(|&line| (line, table::Cell { row, column })),
            );
        }
    }
    placed
}

/// The column of `row` that each of these cells goes on with, unless they are a row of their own.
fn continued(row: &[Vec<Cell>], line: &[Cell]) -> Option<Vec<usize>> {
    let column = |cell: &Cell| {
        row.iter().position(|column| {
            let above = column[column.len() - 1].bounds;
            are_stacked(above, cell.bounds)
                && cell.bounds.y.saturating_sub(above.bottom()) < above.height * 2 / 3
        })
    };
    let is_rest = 2 * line.len() <= row.len()
        || (line.len() < row.len() && line.iter().all(|cell| cell.runs_on));
    is_rest.then(|| line.iter().map(column).collect())?
}
