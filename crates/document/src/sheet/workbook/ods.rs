//! The cells of an `.ods` file.

use std::{collections::HashMap, io::Cursor};

use calamine::{Data, Dimensions, Ods, Reader};
use quick_xml::events::{BytesStart, Event};

use super::grid::{self, Budget, Grid, MAX_SHEETS, shown_names};
use crate::sheet::{
    SheetError,
    cell::{Cell, Kind},
};

pub fn read(bytes: &[u8], content: &[u8]) -> Result<Vec<Grid>, SheetError> {
    let mut survey = Survey::of(content)?;
    let mut workbook = Ods::new(Cursor::new(bytes)).or(Err(SheetError::Unreadable))?;
    let (mut grids, mut budget) = (Vec::new(), Budget::default());
    let (sheets, shown) = (
        workbook.sheet_names(),
        shown_names(workbook.sheets_metadata()),
    );
    if sheets.len() != survey.sheets {
        return Err(SheetError::Unreadable);
    }
    for (sheet, name) in (1..).zip(sheets).filter(|(_, name)| shown.contains(name)) {
        let range = workbook
            .worksheet_range(&name)
            .or(Err(SheetError::Unreadable))?;
        let mut grid = Grid::new(name, survey.merged.remove(&sheet).unwrap_or_default());
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let (row, column) = (top as usize + row, left as usize + column);
            let cell = match (value, survey.numbers.get(&(sheet, row, column))) {
                (Data::String(text), _) => Cell::new(text, Kind::Text),
                (Data::Error(error), _) => Cell::new(error.to_string(), Kind::Error),
                (Data::DateTimeIso(iso), _) => Cell::new(grid::date(iso), Kind::Value),
                (_, Some(shown)) => Cell::new(shown, Kind::Value),
                (value, None) => Cell::new(value.to_string(), Kind::Value),
            };
            grid.set((row as u32, column as u32), cell, &mut budget)?;
        }
        grids.push(grid);
    }
    Ok(grids)
}

/// A first pass. The library writes out every repeated row and cell, so they are counted here; and it gives only a
/// number's value, where the sheet may show `007`.
#[derive(Default)]
struct Survey {
    sheets: usize,
    /// By sheet, row and column.
    numbers: HashMap<(usize, usize, usize), String>,
    /// By sheet.
    merged: HashMap<usize, Vec<Dimensions>>,
    budget: Budget,
    /// The row and the cell at hand: the first, and how often it stands.
    row: (usize, usize),
    column: (usize, usize),
    /// From the sheet's corner to its last row and column with a value.
    extent: (usize, usize),
}

impl Survey {
    fn of(content: &[u8]) -> Result<Self, SheetError> {
        let (mut survey, mut reader) = (Self::default(), quick_xml::Reader::from_reader(content));
        reader.config_mut().expand_empty_elements = true;
        loop {
            let tag = match reader.read_event().or(Err(SheetError::Unreadable))? {
                Event::Start(tag) => tag,
                Event::Eof => return Ok(survey),
                _ => continue,
            };
            match tag.name().as_ref() {
                "table:table" if survey.sheets == MAX_SHEETS => {
                    return Err(SheetError::TooLarge(format!("{MAX_SHEETS} sheets")));
                }
                "table:table" => {
                    (survey.sheets, survey.row, survey.extent) = (survey.sheets + 1, (0, 0), (0, 0))
                }
                "table:table-row" => {
                    survey.row = (
                        survey.row.0 + survey.row.1,
                        count(&tag, "table:number-rows-repeated"),
                    );
                    survey.column = (0, 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    survey.cell(&tag, &mut reader)?
                }
                _ => {}
            }
        }
    }

    fn cell(
        &mut self,
        tag: &BytesStart<'_>,
        reader: &mut quick_xml::Reader<&[u8]>,
    ) -> Result<(), SheetError> {
        self.column = (
            self.column.0 + self.column.1,
            count(tag, "table:number-columns-repeated"),
        );
        let (mut shown, mut bytes, mut depth) = (String::new(), tag.len(), 1);
        while depth > 0 {
            match reader.read_event().or(Err(SheetError::Unreadable))? {
                Event::Start(inner) => {
                    depth += 1;
                    bytes += count(&inner, "text:c");
                }
                Event::End(_) => depth -= 1,
                Event::Text(text) => {
                    bytes += text.len();
                    // A comment's paragraphs lie deeper.
                    shown.push_str(if depth == 2 { &text } else { "" });
                }
                Event::Eof => return Err(SheetError::Unreadable),
                other => bytes += other.len(),
            }
        }
        let mut names = tag.attributes().flatten().map(|it| it.key.0);
        if !names.any(|name| name.contains("value") || name == "table:formula") {
            return Ok(());
        }
        let (rows, columns) = (
            self.row.0..self.row.0 + self.row.1,
            self.column.0..self.column.0 + self.column.1,
        );
        let area = self.extent.0.saturating_mul(self.extent.1);
        self.extent = (rows.end, columns.end.max(self.extent.1));
        self.budget.spend(
            self.extent
                .0
                .saturating_mul(self.extent.1)
                .saturating_sub(area),
            bytes
                .saturating_mul(rows.len())
                .saturating_mul(columns.len()),
        )?;
        let spanned = count(tag, "table:number-rows-spanned") as u32;
        if spanned > 1 {
            let (top, left) = (rows.start as u32, columns.start as u32);
            let cell = Dimensions::new((top, left), (top.saturating_add(spanned - 1), left));
            self.merged.entry(self.sheets).or_default().push(cell);
        }
        let is_value = |name| tag.try_get_attribute(name).is_ok_and(|it| it.is_some());
        if ["office:value", "office:time-value", "office:boolean-value"]
            .into_iter()
            .any(is_value)
            && !shown.trim().is_empty()
        {
            for (row, column) in
                rows.flat_map(|row| columns.clone().map(move |column| (row, column)))
            {
                self.numbers
                    .insert((self.sheets, row, column), shown.clone());
            }
        }
        Ok(())
    }
}

/// What cannot be read as a count is taken for the largest.
fn count(tag: &BytesStart<'_>, name: &str) -> usize {
    let given = tag
        .try_get_attribute(name)
        .map(|it| it.map(|it| it.value.parse::<u32>()));
    match given {
        Ok(None) => 1,
        Ok(Some(Ok(count))) => count.max(1) as usize,
        _ => u32::MAX as usize,
    }
}
