//! From the bytes of a CSV file to rows.

use csv::ReaderBuilder;

use super::{
    Row, SheetError, at,
    cell::{Cell, Kind},
    header::{Header, Record},
};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Put after the text. If it is not read as a row of its own, a quotation mark was left open.
const END: &str = "\u{0}";

pub fn read(bytes: &[u8]) -> Result<Vec<Row>, SheetError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains(END) {
        return Err(SheetError::Encoding);
    }
    let text = text.trim_end_matches('\u{1a}').replace("\r\n", "\n");
    let text = format!("{}\n{END}", text.replace('\r', "\n"));
    // The header also tells the delimiter.
    let headers = DELIMITERS
        .into_iter()
        .filter_map(|it| Some((it, Header::find(records(&text, it))?)));
    let (delimiter, header) = headers
        .min_by_key(|(_, it)| it.rank())
        .ok_or(SheetError::NoHeader)?;
    checked(header.record.clone())?;
    header.rows(
        records(&text, delimiter)
            .skip(header.place + 1)
            .map(checked),
        &format!(
            "put a value with {:?} in quotation marks",
            char::from(delimiter)
        ),
    )
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let records = reader.into_records().flatten();
    records
        .take_while(|record| !record.iter().eq([END]))
        .map(|record| Record {
            line: record.position().map_or(0, csv::Position::line),
            cells: record
                .iter()
                .map(|text| Cell::new(text, Kind::Unknown))
                .collect(),
        })
}

fn checked(record: Record) -> Result<Record, SheetError> {
    let any = |test: fn(&str) -> bool| record.cells.iter().any(|cell| test(&cell.text));
    if any(|text| text.contains(END)) {
        return Err(at(
            record.line,
            "a quotation mark is opened here and never closed",
        ));
    }
    // The reader takes it for part of the text, and would split the value at a delimiter inside.
    if any(|text| text.starts_with(' ') && text.trim_start().starts_with('"')) {
        return Err(at(
            record.line,
            "a space stands between a delimiter and a quotation mark; remove it",
        ));
    }
    Ok(record)
}
