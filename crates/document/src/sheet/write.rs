//! Items as the sheet that would leave them unchanged.

use std::collections::HashMap;

use indexmap::IndexMap;
use scribe_domain::Described;

use super::{column::Column, text_cell};

/// It starts with a byte order mark, without which Excel misreads UTF-8.
pub fn write(items: &[Described]) -> Result<Vec<u8>, csv::Error> {
    // A label gets as many columns as any item has values for it.
    let mut widths = IndexMap::<&str, usize>::new();
    for item in items {
        for (label, values) in fields(item) {
            let width = widths.entry(label).or_default();
            *width = values.len().max(*width);
        }
    }
    let free = widths
        .iter()
        .flat_map(|(&label, &width)| std::iter::repeat_n(Column::Field(label.into()), width));
    let columns: Vec<_> = Column::OWN.into_iter().chain(free).collect();

    let mut table = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    table.write_record(
        columns
            .iter()
            .map(|column| text_cell(&column.header()).into_owned()),
    )?;
    for item in items {
        let id = item.id.to_string();
        let mut free: HashMap<_, _> = fields(item)
            .into_iter()
            .map(|(label, all)| (label, all.into_iter()))
            .collect();
        for column in &columns {
            let text = match column {
                Column::Id => &id,
                Column::Folder => &item.folder,
                Column::Collection => item.collection.as_str(),
                Column::Title => &item.title,
                Column::Identifier => &item.record.identifier,
                Column::Rights => &item.record.rights,
                Column::Language => &item.record.language,
                Column::ExternalReference => &item.external_reference_id,
                Column::Field(label) => free
                    .get_mut(&**label)
                    .and_then(Iterator::next)
                    .unwrap_or_default(),
            };
            table.write_field(&*text_cell(text))?;
        }
        table.write_record(None::<&str>)?;
    }
    Ok(table
        .into_inner()
        .map_err(csv::IntoInnerError::into_error)?)
}

fn fields(item: &Described) -> IndexMap<&str, Vec<&str>> {
    let mut fields = IndexMap::<_, Vec<_>>::new();
    item.record
        .fields
        .iter()
        .for_each(|field| fields.entry(&*field.label).or_default().push(&*field.value));
    fields
}
