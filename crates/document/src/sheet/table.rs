//! Any table as a file in which every cell is text, whatever a spreadsheet would take it for.

use rust_xlsxwriter::{ColNum, Format, Workbook, XlsxError};
use serde::{Deserialize, Serialize};

use super::cell::text_cell;

/// So many columns after the last are text too, for what people add.
const SPARE_COLUMNS: ColNum = 50;
const COLUMN_WIDTH: f64 = 22.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TableFormat {
    Csv,
    Xlsx,
}

impl TableFormat {
    /// Whether a file of Scribe's that ends so has no row. A workbook's directory then lists no strings.
    pub fn is_empty(self, end: &[u8]) -> bool {
        match self {
            Self::Csv => end.is_empty(),
            Self::Xlsx => memchr::memmem::rfind(end, b"xl/sharedStrings.xml").is_none(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error(transparent)]
    Csv(#[from] csv::Error),
    /// Such as a cell of more than 32,767 characters.
    #[error("it does not fit a workbook: {0}")]
    Xlsx(#[from] XlsxError),
}

/// CSV. It starts with a byte order mark, without which Excel misreads UTF-8.
pub fn table<Row: IntoIterator<Item: AsRef<str>>>(
    header: impl IntoIterator<Item: AsRef<str>>,
    rows: impl IntoIterator<Item = Row>,
) -> Result<Vec<u8>, csv::Error> {
    let mut table = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    table.write_record(
        header
            .into_iter()
            .map(|cell| text_cell(cell.as_ref()).into_owned()),
    )?;
    for row in rows {
        table.write_record(
            row.into_iter()
                .map(|cell| text_cell(cell.as_ref()).into_owned()),
        )?;
    }
    Ok(table
        .into_inner()
        .map_err(csv::IntoInnerError::into_error)?)
}

/// A workbook of one sheet. Its columns are formatted as text, so what is typed into them stays as it is too.
pub fn xlsx<Row: IntoIterator<Item: AsRef<str>>>(
    header: impl IntoIterator<Item: AsRef<str>>,
    rows: impl IntoIterator<Item = Row>,
) -> Result<Vec<u8>, TableError> {
    let (mut workbook, text) = (Workbook::new(), Format::new().set_num_format("@"));
    let (sheet, heading) = (workbook.add_worksheet(), text.clone().set_bold());
    let mut last = 0;
    for (column, cell) in (0..).zip(header) {
        sheet.write_string_with_format(0, column, cell.as_ref(), &heading)?;
        last = column;
    }
    for (row, cells) in (1..).zip(rows) {
        for (column, cell) in (0..).zip(cells) {
            sheet.write_string_with_format(row, column, cell.as_ref(), &text)?;
        }
    }
    sheet
        .set_column_range_format(0, last + SPARE_COLUMNS, &text)?
        .set_column_range_width(0, last + SPARE_COLUMNS, COLUMN_WIDTH)?
        .set_freeze_panes(1, 0)?;
    Ok(workbook.save_to_buffer()?)
}
