//! The cells of an `.xlsx` file.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, Xlsx};

use super::grid::{self, Budget, Grid, MAX_SHEETS, shown_names};
use crate::sheet::{
    SheetError, at,
    cell::{Cell, Kind},
    rewritten::DIGITS,
};

const MAX_FORMAT_BYTES: usize = 255;

pub fn read(bytes: &[u8]) -> Result<Vec<Grid>, SheetError> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).or(Err(SheetError::Unreadable))?;
    let names = shown_names(workbook.sheets_metadata());
    if names.len() > MAX_SHEETS {
        return Err(SheetError::TooLarge(format!("{MAX_SHEETS} sheets")));
    }
    let (mut grids, mut budget) = (Vec::new(), Budget::default());
    for name in names {
        check_results(&mut workbook, &name)?;
        let merged = workbook.merge_cells_by_sheet_name(&name);
        let mut cells = workbook
            .worksheet_cells_reader(&name)
            .or(Err(SheetError::Unreadable))?;
        let mut grid = Grid::new(name, merged.or(Err(SheetError::Unreadable))?);
        while let Some((cell, style)) = cells
            .next_cell_with_style_id()
            .or(Err(SheetError::Unreadable))?
        {
            let format = cells
                .styles()
                .get(style)
                .and_then(|it| it.number_format.as_ref());
            let format = format
                .map(|it| &*it.format_code)
                .filter(|it| it.len() <= MAX_FORMAT_BYTES);
            let place = cell.get_position();
            let shown = shown(cell.get_value(), format.unwrap_or_default());
            grid.set(
                place,
                shown.map_err(|fault| at(u64::from(place.0) + 1, fault))?,
                &mut budget,
            )?;
        }
        grids.push(grid);
    }
    Ok(grids)
}

/// A program that writes formulas may leave them to be worked out, and such a cell would read as empty.
fn check_results(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<(), SheetError> {
    let mut cells = workbook
        .worksheet_cells_reader(sheet)
        .or(Err(SheetError::Unreadable))?;
    while let Some(cell) = cells
        .next_cell_with_formula_metadata()
        .or(Err(SheetError::Unreadable))?
    {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            let fault = "a formula has no result; open the file in a spreadsheet and save it again";
            return Err(at(u64::from(cell.pos.0) + 1, fault));
        }
    }
    Ok(())
}

fn shown(value: &DataRef<'_>, format: &str) -> Result<Cell, String> {
    Ok(match value {
        DataRef::Empty => Cell::default(),
        DataRef::String(text) => Cell::new(text, Kind::Text),
        DataRef::SharedString(text) => Cell::new(*text, Kind::Text),
        DataRef::Int(value) => Cell::new(value.to_string(), Kind::Value),
        DataRef::Float(value) => Cell::new(number(*value, format), Kind::Value),
        DataRef::Bool(value) => Cell::new(value.to_string().to_uppercase(), Kind::Value),
        DataRef::DateTime(value) => Cell::new(date(value, format)?, Kind::Value),
        DataRef::DateTimeIso(iso) => Cell::new(grid::date(iso), Kind::Value),
        DataRef::DurationIso(iso) => Cell::new(iso, Kind::Value),
        DataRef::Error(error) => Cell::new(error.to_string(), Kind::Error),
    })
}

/// With the zeros that a format such as `000`, `0.00` or `0%` shows, and never with fewer digits than it has.
fn number(value: f64, format: &str) -> String {
    let (format, factor, unit) = format
        .strip_suffix('%')
        .map_or((format, 1.0, ""), |it| (it, 100.0, "%"));
    let value: f64 = format!("{:.*e}", DIGITS - 1, value * factor)
        .parse()
        .unwrap_or(value);
    let plain = value.abs().to_string();
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    if whole.len() > DIGITS {
        return format!("{value:E}").replace('E', "E+");
    }
    if let Some(shown) = in_pattern(whole, format).filter(|_| fraction.is_empty() && value >= 0.0) {
        return shown + unit;
    }
    let zeros = Some(format)
        .filter(|it| it.chars().all(|it| "0.#,".contains(it)))
        .unwrap_or_default();
    let (before, after) = zeros.split_once('.').unwrap_or((zeros, ""));
    let [width, places] = [before, after].map(|it| it.matches('0').count());
    let (sign, fraction) = (
        if value < 0.0 { "-" } else { "" },
        format!("{fraction:0<places$}"),
    );
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{whole:0>width$}{point}{fraction}{unit}")
}

/// For a format of zeros and fixed text, such as `"MS "0000` or `00\-000`, which is how shelfmarks are often kept.
fn in_pattern(digits: &str, format: &str) -> Option<String> {
    // `None` stands for a digit.
    let (mut places, mut format, mut is_quoted) = (Vec::new(), format.chars(), false);
    while let Some(character) = format.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => places.push(Some(character)),
            '\\' => places.push(Some(format.next()?)),
            '0' => places.push(None),
            ' ' | '-' | '(' | ')' => places.push(Some(character)),
            _ => return None,
        }
    }
    let width = places.iter().filter(|place| place.is_none()).count();
    let digits = format!("{digits:0>width$}");
    let (mut rest, mut take, mut shown) = (&*digits, digits.len() - width + 1, String::new());
    for place in places {
        shown.extend(place);
        if place.is_none() {
            shown += &rest[..take];
            (rest, take) = (&rest[take..], 1);
        }
    }
    (width > 0).then_some(shown)
}

fn date(value: &ExcelDateTime, format: &str) -> Result<String, String> {
    // The last day of 9999.
    if !(0.0..2_958_466.0).contains(&value.as_f64()) {
        return Err("a cell is formatted as a date, and holds none".into());
    }
    let (year, month, day, hour, minute, second, _) = value.to_ymd_hms_milli();
    if value.is_duration() || value.as_f64() < 1.0 {
        let hours = value.as_f64() as u32 * 24 + u32::from(hour);
        return Ok(format!("{hours}:{minute:02}:{second:02}"));
    }
    let iso = grid::date(&format!(
        "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"
    ));
    // Without what stands in brackets or quotation marks.
    let fields: String = format
        .to_lowercase()
        .split(['[', ']', '"'])
        .step_by(2)
        .collect();
    match ['d', 'm', 'y'].map(|field| fields.contains(field)) {
        [true, true, false] => Err(format!(
            "a spreadsheet has made the date {iso} of a cell that shows no year; format the column as text, and type it again"
        )),
        [false, true, true] if day == 1 => Ok(format!("{year:04}-{month:02}")),
        _ => Ok(iso),
    }
}
