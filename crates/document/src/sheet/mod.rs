//! The metadata sheet: a CSV file or a workbook with a row for each item. docs/archivist/project.md gives its rules.

mod cell;
mod column;
mod date;
mod delimited;
mod header;
mod index;
mod matching;
mod preview;
mod rewritten;
mod row;
mod table;
#[cfg(test)]
mod tests;
mod workbook;
mod write;

pub use cell::text_cell;
pub use matching::Matched;
pub use preview::Preview;
pub use row::Row;
pub use table::{TableError, TableFormat, table, xlsx};
pub use write::write;

pub struct Sheet {
    rows: Vec<Row>,
}

impl Sheet {
    pub fn read(bytes: &[u8]) -> Result<Self, SheetError> {
        let rows = match bytes {
            [b'P', b'K', 3, 4, ..] => workbook::read(bytes),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(SheetError::Unreadable),
            _ => delimited::read(bytes),
        };
        Ok(Self { rows: rows? })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error(
        "it is a workbook that is damaged, has a password or is of another kind; save it as .xlsx or .ods"
    )]
    Unreadable,
    #[error("a workbook has at most {0}; copy the rows that you need into a new one")]
    TooLarge(String),
    #[error("its sheets {0:?} and {1:?} both have a header; hide or delete all but one")]
    SeveralSheets(String, String),
    #[error("it is not in UTF-8; save it as .xlsx or \"CSV UTF-8\"")]
    Encoding,
    #[error(
        "no header was found; one column must be named folder, identifier, external reference or id"
    )]
    NoHeader,
    #[error("it has a header and no rows")]
    NoRows,
    #[error("line {line}: {fault}")]
    Line { line: u64, fault: String },
}

fn at(line: u64, fault: impl ToString) -> SheetError {
    SheetError::Line {
        line,
        fault: fault.to_string(),
    }
}
