//! The cells of one sheet of a workbook, and the limits on them.

use std::{collections::BTreeMap, ops::Bound};

use calamine::{Dimensions, Sheet, SheetType, SheetVisible};
use scribe_domain::limits::MIB;

use crate::sheet::{
    SheetError,
    cell::Cell,
    header::{MAX_COLUMNS, Record},
};

pub const MAX_SHEETS: usize = 50;
const MAX_CELLS: usize = 2_000_000;
const MAX_TEXT_BYTES: usize = 64 * MIB;

/// What the sheets of one workbook have used. A small file can repeat a cell or a text without end.
#[derive(Default)]
pub struct Budget {
    cells: usize,
    text_bytes: usize,
}

impl Budget {
    pub fn spend(&mut self, cells: usize, text_bytes: usize) -> Result<(), SheetError> {
        self.cells = self.cells.saturating_add(cells);
        self.text_bytes = self.text_bytes.saturating_add(text_bytes);
        if self.cells > MAX_CELLS {
            Err(SheetError::TooLarge(format!(
                "{MAX_CELLS} cells, with the empty ones between them"
            )))
        } else if self.text_bytes > MAX_TEXT_BYTES {
            Err(SheetError::TooLarge(format!(
                "{} MiB of text",
                MAX_TEXT_BYTES / MIB
            )))
        } else {
            Ok(())
        }
    }
}

#[derive(Default)]
pub struct Grid {
    pub name: String,
    merged: Vec<Dimensions>,
    /// Only those that have text.
    rows: BTreeMap<u32, Vec<Cell>>,
    width: usize,
}

impl Grid {
    pub fn new(name: String, merged: Vec<Dimensions>) -> Self {
        Self {
            name,
            merged,
            ..Self::default()
        }
    }

    /// `row` and `column` count from 0.
    pub fn set(
        &mut self,
        (row, column): (u32, u32),
        cell: Cell,
        budget: &mut Budget,
    ) -> Result<(), SheetError> {
        let column = column as usize;
        if cell.text.is_empty() {
            return Ok(());
        } else if column >= MAX_COLUMNS {
            return Err(SheetError::TooLarge(format!("{MAX_COLUMNS} columns")));
        }
        let area = self.rows.len() * self.width;
        self.width = self.width.max(column + 1);
        let cells = self.rows.entry(row).or_default();
        let text_bytes = cell.text.len();
        cells.resize(cells.len().max(column + 1), Cell::default());
        cells[column] = cell;
        budget.spend(self.rows.len() * self.width - area, text_bytes)
    }

    /// A merged cell below the header is said of each row that it reaches, unless that has nothing else to say.
    pub fn repeat_merged(&mut self, header_line: u64) -> Result<(), SheetError> {
        let mut budget = Budget::default();
        for &Dimensions {
            start: (top, column),
            end: (bottom, _),
        } in &self.merged
        {
            let column = column as usize;
            let first = self.rows.get(&top).and_then(|cells| cells.get(column));
            let is_repeated = top < bottom && u64::from(top) >= header_line;
            let Some(first) = first.filter(|_| is_repeated).cloned() else {
                continue;
            };
            for (_, cells) in self
                .rows
                .range_mut((Bound::Excluded(top), Bound::Included(bottom)))
            {
                budget.spend(1, first.text.len())?;
                cells.resize(cells.len().max(column + 1), Cell::default());
                cells[column] = first.clone();
            }
        }
        Ok(())
    }

    /// All of one width, since a workbook leaves out the empty cells at the end of a row.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.rows.iter().map(|(&row, cells)| {
            let mut cells = cells.clone();
            cells.resize(self.width, Cell::default());
            Record {
                line: u64::from(row) + 1,
                cells,
            }
        })
    }
}

/// In ISO form, without a time of midnight.
pub fn date(iso: &str) -> String {
    iso.trim_end_matches("T00:00:00").replace('T', " ")
}

pub fn shown_names(sheets: &[Sheet]) -> Vec<String> {
    let is_shown =
        |it: &&Sheet| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible;
    sheets
        .iter()
        .filter(is_shown)
        .map(|it| it.name.clone())
        .collect()
}
