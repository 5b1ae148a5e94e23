//! Puts the text of an imported file on a page that may have lines already, and addresses that people have cited.

use std::collections::{HashMap, HashSet};

use super::{
    AnnotationKey, Granularity, Page, PageError, Writer, annotation::Item, merge::SAME_LINE,
};
use crate::nearby::Nearby;

impl Page {
    /// Marks every line that has text as a person's.
    pub fn written_by_people(&self) -> Self {
        let marked = |item: &Item| match item.written_by() {
            Some(_) => item.edit().written_by(Some(Writer::Person)).finish(),
            None => item.clone(),
        };
        self.with_items(self.items.iter().map(marked))
    }

    /// Like [`Self::with_ocr_of`], but a region or a line in the same place keeps its id, as does a word of that line.
    pub fn updated_from(&self, file: &Self) -> Result<Self, PageError> {
        let mut kept = self.counterparts(file, Granularity::Block);
        for (line, old) in self.counterparts(file, Granularity::Line) {
            kept.insert(line, old);
            kept.extend(pair_by_place(file.words(line), self.words(old)));
        }
        let renamed = |item: &Item| {
            let key = |key| kept.get(&key).copied().unwrap_or(key);
            item.edit()
                .key(&self.canvas, key(item.key))
                .parent(item.parent.map(key))
                .finish()
        };
        match kept.is_empty() {
            true => self.with_ocr_of(file),
            false => self.with_ocr_of(&file.with_items(file.items.iter().map(renamed))),
        }
    }

    /// How many of the file's lines lie where this page has one.
    pub fn lines_in_common(&self, file: &Self) -> usize {
        self.counterparts(file, Granularity::Line).len()
    }

    fn counterparts(
        &self,
        file: &Self,
        granularity: Granularity,
    ) -> HashMap<AnnotationKey, AnnotationKey> {
        let all = |page: &Self| page.all(granularity).cloned().collect::<Vec<_>>();
        pair_by_place(&all(file), &all(self))
    }
}

/// From the keys of `new` to those of `old`. The closest pairs are made first.
fn pair_by_place(new: &[Item], old: &[Item]) -> HashMap<AnnotationKey, AnnotationKey> {
    let nearby = Nearby::new(old.iter().map(|item| item.bounds));
    let closest = |item: &Item| {
        let alike = nearby
            .overlapping(item.bounds)
            .map(|(at, rect)| (rect.iou(item.bounds), item.key, old[at].key));
        alike
            .filter(|&(likeness, ..)| likeness >= SAME_LINE)
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut pairs: Vec<_> = new.iter().filter_map(closest).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut taken = HashSet::new();
    pairs
        .into_iter()
        .filter(|&(.., old)| taken.insert(old))
        .map(|(_, new, old)| (new, old))
        .collect()
}
