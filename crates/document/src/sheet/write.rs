//! Items as the sheet that would leave them unchanged.

use std::collections::HashMap;

use indexmap::IndexMap;
use scribe_domain::Described;

use super::{column::Column, text_cell};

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

    let rows = items.iter().map(|item| {
        let mut free: HashMap<_, _> = fields(item)
            .into_iter()
            .map(|(label, all)| (label, all.into_iter()))
            .collect();
        columns.iter().map(move |column| match column {
            Column::Field(label) => free
                .get_mut(&**label)
                .and_then(Iterator::next)
                .unwrap_or_default()
                .to_owned(),
            own => own.values(item).concat(),
        })
    });
    table(columns.iter().map(Column::header), rows)
}

/// Any table, with every cell as text. It starts with a byte order mark, without which Excel misreads UTF-8.
pub fn table<Row: IntoIterator<Item: AsRef<str>>>(
    header: impl IntoIterator<Item: AsRef<str>>,
    rows: impl IntoIterator<Item = Row>,
) -> Result<Vec<u8>, csv::Error> {
    let mut table = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
    table.write_record(
        header
            .into_iter()
            .map(|cell| text_cell(cell.as_ref()).into_owned()),
    )?;
    for row in rows {
        table.write_record(
            row.into_iter()
                .map(|cell| text_cell(cell.as_ref()).into_owned()),
        )?;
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
