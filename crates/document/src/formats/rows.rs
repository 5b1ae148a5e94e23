//! The rows of an item's tables, for a spreadsheet.

use super::spelling::Written;
use crate::{
    geometry::Space,
    layout::Layout,
    sheet::{self, TableError, TableFormat},
    text,
};

/// A workbook is made in memory.
const MAX_CELLS: usize = 2_000_000;
const MAX_TEXT_BYTES: usize = 64 << 20;
const PAGE_COLUMN: &str = "page";

#[derive(Debug, thiserror::Error)]
pub enum RowsError {
    #[error("the tables have more than {MAX_CELLS} cells or {} MiB of text, which is too much for one file", MAX_TEXT_BYTES >> 20)]
    TooMany,
    #[error("the tables cannot be written: {0}")]
    Table(#[from] TableError),
}

/// A row for each row of each table, led by its page. The columns' names stand above it whenever they are new.
#[derive(Default)]
pub struct Rows {
    rows: Vec<Vec<String>>,
    names: Vec<String>,
    width: usize,
    text_bytes: usize,
}

impl Rows {
    /// A cell's lines are joined, and one that spans stands in its first row and column.
    pub fn add<S: Space>(&mut self, page: &str, layout: &Layout<S>) -> Result<(), RowsError> {
        for region in &layout.regions {
            let Some(table) = &region.table else { continue };
            if table.names != self.names && table.names.iter().any(|name| !name.is_empty()) {
                self.names.clone_from(&table.names);
                self.rows
                    .push([&[PAGE_COLUMN.into()], &table.names[..]].concat());
            }
            let mut rows = vec![vec![String::new(); 1 + table.column_count()]; table.row_count()];
            rows.iter_mut().for_each(|row| row[0] = page.into());
            for (span, lines) in region.cells() {
                let texts: Vec<_> = lines.iter().map(|line| Written::of(line).text).collect();
                rows[span.row][1 + span.column] = text::join(texts.iter().map(String::as_str));
            }
            self.text_bytes += rows
                .iter()
                .flatten()
                .chain(&table.names)
                .map(String::len)
                .sum::<usize>();
            self.width = self.width.max(1 + table.column_count());
            self.rows.extend(rows);
            if self.rows.len() * self.width > MAX_CELLS || self.text_bytes > MAX_TEXT_BYTES {
                return Err(RowsError::TooMany);
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn write(self, format: TableFormat) -> Result<Vec<u8>, RowsError> {
        let mut rows = self.finish().into_iter();
        Ok(match (format, rows.next()) {
            (TableFormat::Csv, None) => Vec::new(),
            (TableFormat::Csv, Some(first)) => {
                sheet::table(first, rows).map_err(TableError::Csv)?
            }
            (TableFormat::Xlsx, first) => sheet::xlsx(first.unwrap_or_default(), rows)?,
        })
    }

    /// All of one width.
    pub(super) fn finish(mut self) -> Vec<Vec<String>> {
        for row in &mut self.rows {
            row.resize(self.width, String::new());
        }
        self.rows
    }
}
