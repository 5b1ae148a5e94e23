//! Fits the grid that a person set on one page to another page of the same form. It sees only where text stands.
//!
//! The other page is brought into the table's own [`frame`] by [`matching`] where writing starts, ends and lies thick,
//! and the words that the form prints on both. Its [`columns`] then move a little to keep clear of words, and its
//! [`rows`] are found anew, by what starts a row on the first page.

mod bands;
mod columns;
mod frame;
mod matching;
mod rows;
mod sheet;
#[cfg(test)]
mod tests;

use frame::{At, Frame, Rule, slot};
use sheet::{Sheet, spelling};

use crate::{
    geometry::{CanvasSpace, Size},
    page::{AnnotationKey, Page, PlacedLine},
    table::Table,
};

/// More would cost time, and say nothing new.
const HEADING_WORDS: usize = 100;

/// A table with the page that it was set on.
#[derive(Clone, Debug)]
pub struct Form {
    table: Table<CanvasSpace>,
    size: Size<CanvasSpace>,
    frame: Frame,
    rows: Vec<Rule>,
    columns: Vec<Rule>,
    /// The table's text.
    inside: Sheet,
    /// The words above it and in its first or header rows, which the form may print on every page.
    heading: Vec<(String, At)>,
}

impl Form {
    /// `None` if the table holds no text to go by.
    pub fn new(
        table: Table<CanvasSpace>,
        size: Size<CanvasSpace>,
        lines: &[PlacedLine],
    ) -> Option<Self> {
        let frame = Frame::of(&table)?;
        let [rows, columns] = frame.rules(&table)?;
        let inside = Sheet::new(lines, &frame).only(|word| {
            slot(&rows, word.y, word.x()).is_some() && slot(&columns, word.x(), word.y).is_some()
        });
        let words = lines.iter().flat_map(|line| {
            let words = line.words.iter();
            words.filter_map(|it| Some((spelling(&line.text[it.range.clone()])?, it.bounds)))
        });
        let placed = words.map(|(spelling, bounds)| (spelling, frame.measure(bounds).0));
        let heading = placed.filter(|(_, [x, y])| *y < rows[table.header_rows.max(1)].at(*x));
        let heading = heading.take(HEADING_WORDS).collect();
        (!inside.runs.is_empty()).then_some(Self {
            table,
            size,
            frame,
            rows,
            columns,
            inside,
            heading,
        })
    }

    /// `None` if the text does not stand in the form's columns. `found` are the tables that the page has: where their
    /// rulings are near, they are taken to be those of the scan.
    pub fn fit(
        &self,
        size: Size<CanvasSpace>,
        lines: &[PlacedLine],
        found: &[Table<CanvasSpace>],
    ) -> Option<Table<CanvasSpace>> {
        let matched = matching::find(self, size, lines)?;
        let (frame, sheet) = (matched.frame, Sheet::new(lines, &matched.frame));
        let (mut found_rows, mut found_columns) = (Vec::new(), Vec::new());
        for [rows, columns] in found.iter().filter_map(|table| frame.rules(table)) {
            found_rows.extend(rows);
            found_columns.extend(columns);
        }
        let rows_between =
            |columns: &[Rule]| rows::find(self, &sheet, columns, &found_rows, matched.has_heading);
        let body = rows_between(&self.columns)?.body;
        let columns = columns::settle(&self.columns, &body, &found_columns);
        let rows = rows_between(&columns)?;
        if !columns::hold(self, &columns, &rows.body) {
            return None;
        }

        let mut table = frame.table(&rows.rules, &columns, size);
        table.names = self.table.names.clone();
        table.header_rows = rows.header_rows;
        let spans = self.table.spans.iter().copied();
        table.spans = spans
            .filter(|span| span.row + span.rows <= rows.header_rows)
            .collect();
        Some(table)
    }

    fn width(&self) -> f32 {
        let middle = self.rows[self.rows.len() / 2].at(0.0);
        self.columns[self.columns.len() - 1].at(middle) - self.columns[0].at(middle)
    }
}

impl Page {
    /// `None` unless the annotation is a table, with text in it.
    pub fn form(&self, table: AnnotationKey) -> Option<Form> {
        Form::new(
            self.table(table)?,
            self.canvas().size(),
            &self.placed_lines(),
        )
    }

    /// The form's grid as it lies on this page, if it fits.
    pub fn fitted(&self, form: &Form) -> Option<Table<CanvasSpace>> {
        let table = form.fit(self.canvas().size(), &self.placed_lines(), &self.grids())?;
        table.check().is_ok().then_some(table)
    }
}
