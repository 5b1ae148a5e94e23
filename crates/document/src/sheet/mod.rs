//! The metadata sheet: a CSV file with a row for each item. docs/projects.md gives its rules.

mod cell;
mod column;
mod matching;
mod preview;
mod read;
mod row;
#[cfg(test)]
mod tests;
mod write;

pub use cell::text_cell;
pub use matching::Matched;
pub use preview::Preview;
pub use row::Row;
pub use write::{table, write};

pub struct Sheet {
    rows: Vec<Row>,
}

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("it is a workbook; save it as \"CSV UTF-8\"")]
    Workbook,
    #[error("it is not in UTF-8; save it as \"CSV UTF-8\"")]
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
