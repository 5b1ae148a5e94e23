//! Which item a row is about.

use std::collections::{BTreeMap, HashMap};

use scribe_domain::{Described, ItemId};
use unicode_normalization::UnicodeNormalization;

use super::{Preview, Row, Sheet, SheetError, at, column::Column};

#[derive(Default)]
pub struct Matched {
    /// In the order of their ids, in which items are locked.
    pub changes: BTreeMap<ItemId, Row>,
    pub unchanged: usize,
    /// A sentence for each row that names no item.
    pub unmatched: Vec<String>,
    pub preview: Preview,
}

impl Sheet {
    pub fn match_with(self, items: &[Described]) -> Result<Matched, SheetError> {
        let (index, mut matched, mut lines) =
            (Index::of(items), Matched::default(), HashMap::new());
        for row in self.rows {
            let item = match index.find(&row)? {
                Ok(item) => item,
                Err(sentence) => {
                    matched
                        .unmatched
                        .push(format!("line {}: {sentence}", row.line));
                    continue;
                }
            };
            if let Some(earlier) = lines.insert(item.id, row.line) {
                return Err(at(
                    row.line,
                    format!("line {earlier} is about the same item, {:?}", item.title),
                ));
            }
            let has_foreign_id = row
                .get(&Column::Id)
                .is_some_and(|id| id.parse::<ItemId>().is_err());
            matched.preview.foreign_ids += usize::from(has_foreign_id);
            let new = row.applied_to(item)?;
            if new == *item {
                matched.unchanged += 1;
            } else {
                matched.preview.add(item, &new);
                matched.changes.insert(item.id, row);
            }
        }
        Ok(matched)
    }
}

/// Items by each thing that can name them. A folder is also filed under every ending of its path.
struct Index<'a>(HashMap<(Column, String), Vec<&'a Described>>);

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

impl<'a> Index<'a> {
    fn of(items: &'a [Described]) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for item in items {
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
                    index.entry(name).or_default().push(item);
                }
            }
        }
        Self(index)
    }

    fn under(&self, column: Column, text: &str) -> &[&'a Described] {
        self.0.get(&(column, key(text))).map_or(&[], Vec::as_slice)
    }

    /// The first key that the row has decides, so that a row for one box never lands on another's item.
    fn find(&self, row: &Row) -> Result<Result<&'a Described, String>, SheetError> {
        // People's own numbering is often headed `id` too.
        let id = row
            .get(&Column::Id)
            .filter(|id| id.parse::<ItemId>().is_ok())
            .map(|id| (Column::Id, id));
        let others = [
            Column::Folder,
            Column::ExternalReference,
            Column::Identifier,
        ];
        let Some((column, text)) = id.or_else(|| {
            others
                .into_iter()
                .find_map(|it| row.get(&it).map(|text| (it, text)))
        }) else {
            return Ok(Err(
                "the row has no folder, identifier or external reference, and no id of Scribe's"
                    .into(),
            ));
        };
        let mut found = self.under(column.clone(), text).to_vec();
        if found.is_empty() && column == Column::Identifier {
            found = self.under(Column::Folder, text).to_vec();
        } else if found.len() > 1 && found.iter().any(|item| key(&item.folder) == key(text)) {
            found.retain(|item| key(&item.folder) == key(text));
        }
        let name = column.header();
        match found[..] {
            [] => Ok(Err(format!("no item has the {name} {text:?}"))),
            [item] => Ok(Ok(item)),
            _ => Err(at(
                row.line,
                format!(
                    "{} items have the {name} {text:?}; give more of the path, or the id",
                    found.len()
                ),
            )),
        }
    }
}
