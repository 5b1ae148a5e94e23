//! The grid of a table. Cells are not listed: they are what the rulings enclose, and a line is in the one where it stands.

mod enclosing;
mod ruling;

use std::collections::HashMap;

pub use enclosing::DrawnCell;
pub use ruling::Ruling;
use ruling::passed;
use serde::{Deserialize, Serialize};

use crate::geometry::{Point, Rect, Space};

pub const MAX_ROWS: usize = 1000;
pub const MAX_COLUMNS: usize = 200;
/// In all the tables of a page. Exports write empty cells too.
pub const MAX_CELLS: usize = 20_000;
pub const MAX_NAME_CHARACTERS: usize = 200;

/// Rulings include the outer edges, and are in reading order: a right-to-left table lists its columns from the right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(bound = "S: Space", rename_all = "camelCase", deny_unknown_fields)]
pub struct Table<S> {
    pub rows: Vec<Ruling<S>>,
    pub columns: Vec<Ruling<S>>,
    /// Of the first columns. One without a name has an empty one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// How many of the first rows are headings on the scan.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub header_rows: usize,
    /// The cells that are larger than one row by one column.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Span>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Both count from 0. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
}

/// A cell, with how many rows and columns it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Span {
    pub row: usize,
    pub column: usize,
    pub rows: usize,
    pub columns: usize,
}

impl<S: Space> Table<S> {
    pub fn new(rows: Vec<Ruling<S>>, columns: Vec<Ruling<S>>) -> Self {
        Self {
            rows,
            columns,
            names: Vec::new(),
            header_rows: 0,
            spans: Vec::new(),
        }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len().saturating_sub(1)
    }

    pub fn column_count(&self) -> usize {
        self.columns.len().saturating_sub(1)
    }

    pub fn cell_count(&self) -> usize {
        self.row_count() * self.column_count()
    }

    /// The other methods expect a table that passes.
    pub fn check(&self) -> Result<(), String> {
        let (rows, columns) = (self.row_count(), self.column_count());
        if !(1..=MAX_ROWS).contains(&rows)
            || !(1..=MAX_COLUMNS).contains(&columns)
            || self.cell_count() > MAX_CELLS
        {
            return Err(format!(
                "a table has 1 to {MAX_ROWS} rows, 1 to {MAX_COLUMNS} columns and at most {MAX_CELLS} cells, \
                 and its rulings include its outer edges"
            ));
        }
        let is_long = |name: &String| name.chars().count() > MAX_NAME_CHARACTERS;
        if self.names.len() > columns || self.names.iter().any(is_long) {
            return Err(format!(
                "a table has at most one name a column, of up to {MAX_NAME_CHARACTERS} characters"
            ));
        }
        if self.header_rows > rows {
            return Err("a table has more header rows than rows".into());
        }
        let mut taken = vec![false; self.cell_count()];
        for span in &self.spans {
            let fits = |start: usize, count: usize, all: usize| {
                start < all && (1..=all - start).contains(&count)
            };
            let mut take =
                |cell: Cell| !std::mem::replace(&mut taken[cell.row * columns + cell.column], true);
            if !(fits(span.row, span.rows, rows)
                && fits(span.column, span.columns, columns)
                && span.covered().all(&mut take))
            {
                return Err("a table's spans must lie inside it, and not overlap".into());
            }
        }
        Ok(())
    }

    /// The cell that holds the centre of the box, or else the nearest. A span goes by its first row and column.
    pub fn cell_at(&self, bounds: Rect<S>) -> Cell {
        self.holder(Cell {
            row: passed(&self.rows, bounds),
            column: passed(&self.columns, bounds),
        })
    }

    /// The column that holds the centre of the box, whatever spans there are.
    pub fn column_at(&self, bounds: Rect<S>) -> usize {
        passed(&self.columns, bounds)
    }

    /// The cell that takes this row and column.
    pub fn holder(&self, cell: Cell) -> Cell {
        let span = self.spans.iter().find(|span| span.holds(cell));
        span.map_or(cell, |span| span.first())
    }

    /// Every cell, row by row. A span comes once.
    pub fn cells(&self) -> Vec<Span> {
        let spanned: HashMap<_, _> = self
            .spans
            .iter()
            .flat_map(|&span| span.covered().map(move |cell| (cell, span)))
            .collect();
        let whole = Span {
            row: 0,
            column: 0,
            rows: self.row_count(),
            columns: self.column_count(),
        };
        let starting = |cell| match spanned.get(&cell) {
            Some(&span) => (span.first() == cell).then_some(span),
            None => Some(cell.into()),
        };
        whole.covered().filter_map(starting).collect()
    }

    /// From the corner where reading starts, along the row and round.
    pub fn corners(&self, span: Span) -> [Point<S>; 4] {
        let (top, bottom) = (span.row, span.row + span.rows);
        let (start, end) = (span.column, span.column + span.columns);
        [(top, start), (top, end), (bottom, end), (bottom, start)]
            .map(|(row, column)| self.rows[row].crossing(self.columns[column]))
    }

    /// The middle of one row and column.
    pub fn centre(&self, cell: Cell) -> Point<S> {
        let corners = self.corners(cell.into());
        let mean = |values: [u32; 4]| (values.map(u64::from).iter().sum::<u64>() / 4) as u32;
        Point::new(
            mean(corners.map(|corner| corner.x)),
            mean(corners.map(|corner| corner.y)),
        )
    }

    /// The same grid with every point moved.
    pub fn map<T: Space>(self, point: impl Fn(Point<S>) -> Point<T>) -> Table<T> {
        let ruling = |Ruling { from, to }| Ruling {
            from: point(from),
            to: point(to),
        };
        Table {
            rows: self.rows.into_iter().map(ruling).collect(),
            columns: self.columns.into_iter().map(ruling).collect(),
            names: self.names,
            header_rows: self.header_rows,
            spans: self.spans,
        }
    }
}

impl Span {
    pub fn first(self) -> Cell {
        Cell {
            row: self.row,
            column: self.column,
        }
    }

    fn holds(self, cell: Cell) -> bool {
        (self.row..self.row + self.rows).contains(&cell.row)
            && (self.column..self.column + self.columns).contains(&cell.column)
    }

    /// Row by row.
    pub fn covered(self) -> impl Iterator<Item = Cell> {
        (self.row..self.row + self.rows).flat_map(move |row| {
            (self.column..self.column + self.columns).map(move |column| Cell { row, column })
        })
    }
}

impl From<Cell> for Span {
    fn from(Cell { row, column }: Cell) -> Self {
        Self {
            row,
            column,
            rows: 1,
            columns: 1,
        }
    }
}
