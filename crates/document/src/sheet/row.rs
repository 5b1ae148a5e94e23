//! What one row says of its item.

use std::sync::Arc;

use indexmap::IndexMap;
use scribe_domain::{Described, ItemRecord, RecordField};

use super::{SheetError, at, cell::Cell, column::Column};

const MAX_FIELDS: usize = 100;

pub struct Row {
    pub(super) line: u64,
    /// A row that ends early says nothing of the remaining columns.
    pub(super) cells: Vec<(Arc<Column>, Cell)>,
}

impl Row {
    /// `None` for an empty cell.
    pub(super) fn get(&self, wanted: &Column) -> Option<&Cell> {
        let mut cells = self.cells.iter();
        let found = cells.find(|(column, cell)| **column == *wanted && !cell.text.is_empty());
        found.map(|(_, cell)| cell)
    }

    /// A value of the item that the row lacks, and has in the form that a spreadsheet gives it.
    fn check(&self, column: &Column, cell: &Cell, item: &Described) -> Result<(), SheetError> {
        let values = column.values(item);
        let is_kept = |stored: &str| {
            let mut cells = self.cells.iter();
            values.len() > 1 && cells.any(|(_, cell)| cell.text == stored)
        };
        match values
            .iter()
            .find(|it| cell.is_rewriting_of(it) && !is_kept(it))
        {
            None => Ok(()),
            Some(stored) => Err(at(
                self.line,
                format!(
                    "a spreadsheet rewrote {}: it made {text} of {stored}. Edit the .xlsx export, whose cells are text; \
                 or, if you mean the change, write =\"{text}\" in a CSV file",
                    column.header(),
                    text = cell.text
                ),
            )),
        }
    }

    /// An empty cell clears its field, but leaves the title and the collection.
    pub fn applied_to(&self, item: &Described) -> Result<Described, SheetError> {
        let mut item = item.clone();
        let mut fields = IndexMap::<String, Vec<&str>>::new();
        for (column, cell) in &self.cells {
            let column = match &**column {
                Column::Field(label) => {
                    let known = item.record.fields.iter().map(|it| &it.label);
                    &Column::Field(spelling(label, known.chain(fields.keys())))
                }
                own => own,
            };
            if *column != Column::Folder {
                self.check(column, cell, &item)?;
            }
            let text = &cell.text;
            match column {
                Column::Id | Column::Folder => {}
                Column::Title | Column::Collection if text.is_empty() => {}
                Column::Title => item.title = text.replace(char::is_control, " "),
                Column::Collection => {
                    item.collection = text.parse().map_err(|error| at(self.line, error))?
                }
                Column::ExternalReference => item.external_reference_id.clone_from(text),
                Column::Identifier => item.record.identifier.clone_from(text),
                Column::Rights => item.record.rights.clone_from(text),
                Column::Language => item.record.language.clone_from(text),
                Column::Field(label) => fields
                    .entry(label.clone())
                    .or_default()
                    .extend(Some(&**text).filter(|it| !it.is_empty())),
            }
        }
        for (label, values) in fields {
            set(&mut item.record.fields, &label, &values);
        }
        if item.record.fields.len() > MAX_FIELDS || item.record.bytes() > ItemRecord::MAX_BYTES {
            let kib = ItemRecord::MAX_BYTES >> 10;
            return Err(at(
                self.line,
                format!("an item has at most {MAX_FIELDS} free fields, and {kib} KiB in all"),
            ));
        }
        Ok(item)
    }
}

/// A field's label as the item spells it, so that `creator` does not become a second field beside `Creator`.
fn spelling<'a>(label: &str, known: impl Iterator<Item = &'a String> + Clone) -> String {
    let lowercase = label.to_lowercase();
    let found = known
        .clone()
        .find(|it| *it == label)
        .or_else(|| known.clone().find(|it| it.to_lowercase() == lowercase));
    found.map_or(label, String::as_str).to_owned()
}

/// Replaces the fields with this label, where the first of them stood.
fn set(fields: &mut Vec<RecordField>, label: &str, values: &[&str]) {
    if fields
        .iter()
        .filter(|field| field.label == label)
        .map(|field| &field.value)
        .eq(values)
    {
        return;
    }
    let place = fields
        .iter()
        .position(|field| field.label == label)
        .unwrap_or(fields.len());
    fields.retain(|field| field.label != label);
    fields.splice(
        place..place,
        values.iter().map(|&value| RecordField {
            label: label.into(),
            value: value.into(),
        }),
    );
}
