//! Finding the header among a table's records, and reading the rows under it.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use super::{Row, SheetError, at, cell::Cell, column::Column};

/// A title or notes may stand above the header.
pub const HEADER_WITHIN: usize = 20;
pub const MAX_COLUMNS: usize = 1000;
const MAX_ROWS: usize = 100_000;
const MAX_LABEL_CHARS: usize = 255;

/// A line of a CSV file, or a row of a workbook.
#[derive(Clone)]
pub struct Record {
    pub line: u64,
    pub cells: Vec<Cell>,
}

pub struct Header {
    /// How many records come before it.
    pub place: usize,
    pub record: Record,
    columns: Vec<Option<Arc<Column>>>,
}

impl Header {
    /// The record that names the most of Scribe's own columns, with a key among them.
    pub fn find(records: impl Iterator<Item = Record>) -> Option<Self> {
        let column = |cell: &Cell| Column::named(&cell.cleaned().ok()?.text).map(Arc::new);
        let records = records.take(HEADER_WITHIN).enumerate();
        records
            .filter(|(_, record)| record.cells.len() <= MAX_COLUMNS)
            .map(|(place, record)| Self {
                place,
                columns: record.cells.iter().map(column).collect(),
                record,
            })
            .filter(|it| it.named().count() > 1 && it.named().any(Column::is_key))
            .min_by_key(Self::rank)
    }

    /// The least is the likeliest.
    pub fn rank(&self) -> (Reverse<usize>, usize) {
        (Reverse(self.own().count()), self.place)
    }

    /// `advice` is for a cell that has no header.
    pub fn rows(
        &self,
        records: impl Iterator<Item = Result<Record, SheetError>>,
        advice: &str,
    ) -> Result<Vec<Row>, SheetError> {
        self.check().map_err(|fault| at(self.record.line, fault))?;
        let mut rows = Vec::new();
        for record in records {
            let record = record?;
            if record.cells != self.record.cells {
                rows.extend(
                    self.row(&record, advice)
                        .map_err(|fault| at(record.line, fault))?,
                );
            }
            if rows.len() > MAX_ROWS {
                return Err(at(
                    record.line,
                    format!("a sheet has at most {MAX_ROWS} rows"),
                ));
            }
        }
        if rows.is_empty() {
            Err(SheetError::NoRows)
        } else {
            Ok(rows)
        }
    }

    fn named(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().flatten().map(|column| &**column)
    }

    fn own(&self) -> impl Iterator<Item = &Column> {
        self.named()
            .filter(|column| !matches!(column, Column::Field(_)))
    }

    fn check(&self) -> Result<(), String> {
        let mut seen = HashSet::new();
        if let Some(column) = self.own().find(|&column| !seen.insert(column)) {
            return Err(format!("two columns are named {}", column.header()));
        }
        let is_long = |it: &Column| matches!(it, Column::Field(label) if label.chars().count() > MAX_LABEL_CHARS);
        if self.named().any(is_long) {
            return Err(format!(
                "the name of a column has at most {MAX_LABEL_CHARS} characters"
            ));
        }
        Ok(())
    }

    /// `None` for an empty row.
    fn row(&self, record: &Record, advice: &str) -> Result<Option<Row>, String> {
        let mut cells = Vec::new();
        for (place, cell) in record.cells.iter().enumerate() {
            let cell = cell.cleaned()?;
            let Some(Some(column)) = self.columns.get(place) else {
                if cell.text.is_empty() {
                    continue;
                }
                return Err(format!(
                    "cell {} has no header; name its column, or {advice}",
                    place + 1
                ));
            };
            if cell.text.chars().count() > column.max_chars() {
                return Err(format!(
                    "{} has more than {} characters",
                    column.header(),
                    column.max_chars()
                ));
            } else if cell.is_rounded() {
                return Err(format!(
                    "a spreadsheet has rounded {} to {}; format the column as text",
                    column.header(),
                    cell.text
                ));
            }
            cells.push((column.clone(), cell));
        }
        let has_text = cells.iter().any(|(_, cell)| !cell.text.is_empty());
        Ok(has_text.then_some(Row {
            line: record.line,
            cells,
        }))
    }
}
