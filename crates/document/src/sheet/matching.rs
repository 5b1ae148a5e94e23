//! Which item a row is about.

use std::collections::{BTreeMap, HashMap};

use scribe_domain::{Described, ItemId};

use super::{Preview, Row, Sheet, SheetError, at, column::Column, index::Index};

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
        let (index, mut matched, mut lines) = (
            Index::of(items, &self.rows),
            Matched::default(),
            HashMap::new(),
        );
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
                .is_some_and(|id| id.text.parse::<ItemId>().is_err());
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
