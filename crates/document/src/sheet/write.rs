//! Items as the sheet that would leave them unchanged.

use std::collections::HashMap;

use indexmap::IndexMap;
use scribe_domain::Described;

use super::{
    column::Column,
    table::{TableError, TableFormat, table, xlsx},
};

pub fn write(items: &[Described], format: TableFormat) -> Result<Vec<u8>, TableError> {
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
    let header = columns.iter().map(Column::header);
    match format {
        TableFormat::Csv => Ok(table(header, rows)?),
        TableFormat::Xlsx => xlsx(header, rows),
    }
}

fn fields(item: &Described) -> IndexMap<&str, Vec<&str>> {
    let mut fields = IndexMap::<_, Vec<_>>::new();
    item.record
        .fields
        .iter()
        .for_each(|field| fields.entry(&*field.label).or_default().push(&*field.value));
    fields
}
