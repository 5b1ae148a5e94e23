//! Items by each thing that can name them.

use std::collections::{HashMap, HashSet};

use scribe_domain::{Described, ItemId};
use unicode_normalization::UnicodeNormalization;

use super::{Row, SheetError, at, cell::Cell, column::Column, rewritten::Gist};

type Name = (Column, String);

/// A folder is also filed under every ending of its path.
pub struct Index<'a> {
    items: HashMap<Name, Vec<&'a Described>>,
    /// Names that a spreadsheet may rewrite. One that a row has as it is was not rewritten, and is left out.
    fragile: HashMap<(Column, Gist), Vec<String>>,
}

/// Without regard to case, to the kind of slash, and to how accents are stored.
fn key(text: &str) -> String {
    let names = text
        .split(['/', '\\'])
        .map(str::trim)
        .filter(|name| !name.is_empty() && *name != ".");
    names
        .collect::<Vec<_>>()
        .join("/")
        .nfc()
        .flat_map(char::to_lowercase)
        .collect()
}

/// The first key that the row has decides, so that a row for one box never lands on another's item.
fn naming_cell(row: &Row) -> Option<(Column, &Cell)> {
    // People's own numbering is often headed `id` too.
    let id = row
        .get(&Column::Id)
        .filter(|id| id.text.parse::<ItemId>().is_ok());
    let mut others = [
        Column::Folder,
        Column::ExternalReference,
        Column::Identifier,
    ]
    .into_iter();
    id.map(|id| (Column::Id, id))
        .or_else(|| others.find_map(|it| row.get(&it).map(|cell| (it, cell))))
}

impl<'a> Index<'a> {
    pub fn of(described: &'a [Described], rows: &[Row]) -> Self {
        let mut items = HashMap::<_, Vec<_>>::new();
        for item in described {
            let folder = key(&item.folder);
            let endings = folder
                .match_indices('/')
                .map(|(slash, _)| &folder[slash + 1..])
                .chain([&*folder]);
            let names = [
                (Column::Id, item.id.to_string()),
                (Column::ExternalReference, key(&item.external_reference_id)),
                (Column::Identifier, key(&item.record.identifier)),
            ];
            for name in endings
                .map(|ending| (Column::Folder, ending.to_owned()))
                .chain(names)
            {
                if !name.1.is_empty() {
                    items.entry(name).or_default().push(item);
                }
            }
        }
        let given: HashSet<_> = rows
            .iter()
            .filter_map(naming_cell)
            .map(|(_, cell)| key(&cell.text))
            .collect();
        let mut fragile = HashMap::<_, Vec<_>>::new();
        for (column, name) in items.keys().filter(|(_, name)| !given.contains(name)) {
            for gist in Gist::all_of(name) {
                fragile
                    .entry((column.clone(), gist))
                    .or_default()
                    .push(name.clone());
            }
        }
        Self { items, fragile }
    }

    fn under(&self, column: &Column, text: &str) -> &[&'a Described] {
        self.items
            .get(&(column.clone(), key(text)))
            .map_or(&[], Vec::as_slice)
    }

    /// A name that a spreadsheet may have made this cell of, and that another item than `found` has.
    fn original(&self, column: &Column, cell: &Cell, found: &[&Described]) -> Option<String> {
        if !cell.may_be_rewritten() {
            return None;
        }
        let columns = [column]
            .into_iter()
            .chain((*column == Column::Identifier).then_some(&Column::Folder));
        let mut originals = Vec::new();
        for column in columns {
            let alike = Gist::all_of(&cell.text)
                .into_iter()
                .filter_map(|it| self.fragile.get(&(column.clone(), it)));
            for name in alike.flatten().filter(|name| cell.is_rewriting_of(name)) {
                let others = self
                    .under(column, name)
                    .iter()
                    .filter(|it| found.iter().all(|own| own.id != it.id));
                originals.extend(others.take(1).map(|item| as_stored(item, column, name)));
            }
        }
        originals.into_iter().min()
    }

    /// A sentence, for a row that names no item.
    pub fn find(&self, row: &Row) -> Result<Result<&'a Described, String>, SheetError> {
        let Some((column, cell)) = naming_cell(row) else {
            return Ok(Err(
                "the row has no folder, identifier or external reference, and no id of Scribe's"
                    .into(),
            ));
        };
        let (name, text) = (column.header(), &cell.text);
        let mut found = self.under(&column, text).to_vec();
        if found.is_empty() && column == Column::Identifier {
            found = self.under(&Column::Folder, text).to_vec();
        } else if found.len() > 1 && found.iter().any(|item| key(&item.folder) == key(text)) {
            found.retain(|item| key(&item.folder) == key(text));
        }
        let fault = match (&found[..], self.original(&column, cell, &found)) {
            ([item], None) => return Ok(Ok(item)),
            ([], None) => return Ok(Err(format!("no item has the {name} {text:?}"))),
            ([], Some(original)) => {
                return Ok(Err(format!(
                    "no item has the {name} {text:?}; a spreadsheet may have made that of {original:?}"
                )));
            }
            ([_], Some(original)) => format!(
                "the {name} {text:?} fits the items {text:?} and {original:?}, since a spreadsheet saves both so; \
                 the column id settles it, as does a cell that is text in an .xlsx file"
            ),
            (all, _) => format!(
                "{} items have the {name} {text:?}; give more of the path, or the id",
                all.len()
            ),
        };
        Err(at(row.line, fault))
    }
}

/// With its capitals.
fn as_stored(item: &Described, column: &Column, name: &str) -> String {
    let stored = column.values(item).concat();
    let ending = stored.get(stored.len().saturating_sub(name.len())..);
    ending
        .filter(|it| key(it) == name)
        .unwrap_or(name)
        .to_owned()
}
