//! From the bytes of an `.xlsx` or `.ods` file to rows.

mod grid;
mod ods;
mod package;
mod xlsx;

use grid::Grid;

use super::{Row, SheetError, header::Header};

pub fn read(bytes: &[u8]) -> Result<Vec<Row>, SheetError> {
    let grids = match package::measure(bytes)? {
        Some(content) => ods::read(bytes, &content)?,
        None => xlsx::read(bytes)?,
    };
    let headed = |grid: Grid| Some((Header::find(grid.records())?, grid));
    let mut headed = grids.into_iter().filter_map(headed);
    let (header, mut grid) = headed.next().ok_or(SheetError::NoHeader)?;
    if let Some((_, other)) = headed.next() {
        return Err(SheetError::SeveralSheets(grid.name, other.name));
    }
    grid.repeat_merged(header.record.line)?;
    header.rows(grid.records().skip(header.place + 1).map(Ok), "clear it")
}
