//! What a sheet changes, in words that its author can check.

use indexmap::IndexSet;
use scribe_domain::{Described, ItemId};
use sha2::{Digest, Sha256};

use super::column::Column;

const MAX_CHANGES: usize = 1000;
const MAX_CHARS: usize = 200;

pub struct Change {
    pub item: ItemId,
    pub title: String,
    pub column: String,
    pub before: String,
    pub after: String,
}

#[derive(Default)]
pub struct Preview {
    /// Only the first thousand.
    pub changes: Vec<Change>,
    digest: Sha256,
    moved: usize,
    cleared: usize,
    pub(super) foreign_ids: usize,
}

impl Preview {
    pub(super) fn add(&mut self, old: &Described, new: &Described) {
        let fields = old.record.fields.iter().chain(&new.record.fields);
        let free: IndexSet<_> = fields.map(|it| Column::Field(it.label.clone())).collect();
        for column in Column::OWN.into_iter().chain(free) {
            let [before, after] = [old, new].map(|item| column.values(item).join(" | "));
            if before == after {
                continue;
            }
            self.digest
                .update(format!("{:?}", (old.id, &column, &before, &after)));
            self.moved += usize::from(column == Column::Collection);
            self.cleared += usize::from(after.is_empty());
            if self.changes.len() < MAX_CHANGES {
                let [before, after] =
                    [before, after].map(|it| it.chars().take(MAX_CHARS).collect());
                self.changes.push(Change {
                    item: old.id,
                    title: old.title.clone(),
                    column: column.header(),
                    before,
                    after,
                });
            }
        }
    }

    pub fn digest(&self) -> String {
        hex::encode(self.digest.clone().finalize())
    }

    pub fn notices(&self) -> Vec<String> {
        [
            ("Items that the column \"collection\" moves to another collection, whose guidelines and hand then apply", self.moved),
            ("Values that an empty cell clears", self.cleared),
            ("Rows whose \"id\" is not one of Scribe's, and is left out; name the column \"identifier\" to keep it", self.foreign_ids),
        ]
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(what, count)| format!("{what}: {count}"))
        .collect()
    }
}
