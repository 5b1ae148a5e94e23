//! From a file's bytes to rows.

use std::{collections::HashSet, sync::Arc};

use csv::{Reader, ReaderBuilder, StringRecord};

use super::{Row, Sheet, SheetError, at, cell, column::Column};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title or notes may stand above the header.
const HEADER_WITHIN: usize = 20;
const MAX_ROWS: usize = 100_000;
const MAX_COLUMNS: usize = 1000;
const MAX_LABEL_CHARS: usize = 255;
/// Put after the text. If it is not read as a row of its own, a quotation mark was left open.
const END: &str = "\u{0}";

struct Header {
    delimiter: u8,
    /// How many records come before it.
    place: usize,
    record: StringRecord,
    columns: Vec<Option<Arc<Column>>>,
}

impl Sheet {
    pub fn read(bytes: &[u8]) -> Result<Self, SheetError> {
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Err(SheetError::Workbook);
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed || text.contains(END) {
            return Err(SheetError::Encoding);
        }
        let text = format!(
            "{}\n{END}",
            text.trim_end_matches('\u{1a}')
                .replace("\r\n", "\n")
                .replace('\r', "\n")
        );
        let header = Header::find(&text)?;
        let mut rows = Vec::new();
        for record in reader(&text, header.delimiter)
            .into_records()
            .skip(header.place + 1)
            .flatten()
        {
            if record.len() == 1 && &record[0] == END {
                break;
            } else if rows.len() == MAX_ROWS {
                return Err(at(
                    line_of(&record),
                    format!("a sheet has at most {MAX_ROWS} rows"),
                ));
            } else if record != header.record {
                rows.extend(
                    header
                        .row(&record)
                        .map_err(|fault| at(line_of(&record), fault))?,
                );
            }
        }
        if rows.is_empty() {
            Err(SheetError::NoRows)
        } else {
            Ok(Self { rows })
        }
    }
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn line_of(record: &StringRecord) -> u64 {
    record.position().map_or(0, csv::Position::line)
}

impl Header {
    /// The record that names the most of Scribe's own columns, with a key among them. That also tells the delimiter.
    fn find(text: &str) -> Result<Self, SheetError> {
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            let records = reader(text, delimiter)
                .into_records()
                .flatten()
                .take(HEADER_WITHIN)
                .enumerate();
            records
                .filter(|(_, record)| record.len() <= MAX_COLUMNS)
                .map(move |(place, record)| {
                    let column = |name| Column::named(&cell::text_of(name).ok()?).map(Arc::new);
                    Self {
                        delimiter,
                        place,
                        columns: record.iter().map(column).collect(),
                        record,
                    }
                })
        });
        let candidates =
            candidates.filter(|it| it.named().count() > 1 && it.named().any(Column::is_key));
        let header = candidates.min_by_key(|it| (std::cmp::Reverse(it.own().count()), it.place));
        let header = header.ok_or(SheetError::NoHeader)?;
        header
            .check()
            .map_err(|fault| at(line_of(&header.record), fault))?;
        Ok(header)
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
        if self.named().any(|column| matches!(column, Column::Field(label) if label.chars().count() > MAX_LABEL_CHARS))
        {
            return Err(format!("the name of a column has at most {MAX_LABEL_CHARS} characters"));
        }
        check_quotes(&self.record)
    }

    /// `None` for an empty row.
    fn row(&self, record: &StringRecord) -> Result<Option<Row>, String> {
        check_quotes(record)?;
        let mut cells = Vec::new();
        for (place, cell) in record.iter().enumerate() {
            let text = cell::text_of(cell)?;
            let Some(Some(column)) = self.columns.get(place) else {
                if text.is_empty() {
                    continue;
                }
                let (number, delimiter) = (place + 1, char::from(self.delimiter));
                return Err(format!(
                    "cell {number} has no header; name its column, or put a value with {delimiter:?} in quotation marks"
                ));
            };
            if text.chars().count() > column.max_chars() {
                return Err(format!(
                    "{} has more than {} characters",
                    column.header(),
                    column.max_chars()
                ));
            } else if cell::is_rounded(&text) {
                return Err(format!(
                    "a spreadsheet has rounded {} to {text}; format the column as text",
                    column.header()
                ));
            }
            cells.push((column.clone(), text));
        }
        Ok(cells.iter().any(|(_, text)| !text.is_empty()).then(|| Row {
            line: line_of(record),
            cells,
        }))
    }
}

fn check_quotes(record: &StringRecord) -> Result<(), String> {
    if record.iter().any(|cell| cell.contains(END)) {
        return Err("a quotation mark is opened here and never closed".into());
    }
    // The reader takes it for part of the text, and would split the value at a delimiter inside.
    if record
        .iter()
        .any(|cell| cell.starts_with(' ') && cell.trim_start().starts_with('"'))
    {
        return Err("a space stands between a delimiter and a quotation mark; remove it".into());
    }
    Ok(())
}
