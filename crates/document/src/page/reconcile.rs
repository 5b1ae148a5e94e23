//! What a save does to a draft: gives words their lines, makes both agree, and records what people wrote and deleted.

use std::{collections::HashMap, iter::once, sync::Arc};

use super::{
    Changes, Granularity, Page, PageError, Writer,
    annotation::{Edit, Item},
    draft::Draft,
    intake,
    json::Json,
    measured::Measured,
    rewrite::Rewrite,
};
use crate::{nearby::Nearby, text};

/// Only deletions made during one job matter, so the oldest can be forgotten.
const DELETIONS_KEPT: usize = 500;

impl Page {
    /// The next revision: a client's draft, reconciled with this page. Only annotations that differ are parsed.
    pub fn revise(&self, draft_json: &str) -> Result<Self, PageError> {
        self.reconcile(Draft::whole(self, draft_json)?)
    }

    /// The same, for the draft that these changes make of this page.
    pub fn revise_by(&self, changes: &Changes) -> Result<Self, PageError> {
        let revised = Draft::changed(self, changes).and_then(|draft| self.reconcile(draft));
        revised.map_err(|error| match error {
            PageError::Annotation { index, problem } => PageError::Change { index, problem },
            other => other,
        })
    }

    fn reconcile(&self, draft: Draft<'_>) -> Result<Self, PageError> {
        let draft = self.place_words(&intake::read(self, draft)?)?;
        let mut rewrite = Rewrite::of(&draft);
        let mut measured = Measured::of(self);
        for line in draft.all(Granularity::Line) {
            self.agree(&draft, line, &mut measured, &mut rewrite)?;
        }
        let gone = self
            .all(Granularity::Line)
            .filter(|line| draft.line(line.key).is_none())
            .map(|line| line.bounds);
        let deleted: Vec<_> = self.deleted.iter().copied().chain(gone).collect();
        let page = Self {
            deleted: deleted[deleted.len().saturating_sub(DELETIONS_KEPT)..].into(),
            measured: measured.finish(),
            ..rewrite.unchecked().arranged()
        };
        page.check(self.room()).map(|()| page)
    }

    /// Finds a line for each word that names none of the draft's.
    fn place_words(&self, draft: &Self) -> Result<Self, PageError> {
        let lines: Vec<_> = draft.all(Granularity::Line).collect();
        let mut nearby = None;
        let mut rewrite = Rewrite::of(draft);
        let mut preceding = None;
        for item in draft.items.iter() {
            if item.is(Granularity::Line) {
                preceding = Some(item.key);
            }
            let placed = || {
                item.parent
                    .is_some_and(|key| Some(key) == preceding || draft.line(key).is_some())
            };
            if !item.is(Granularity::Word) || placed() {
                continue;
            }
            let former = self
                .get(item.key)
                .filter(|old| old.is(Granularity::Word))
                .and_then(|old| old.parent);
            let parent = former.filter(|&key| draft.line(key).is_some()).or_else(|| {
                // A neighbour that merely overlaps a deleted line must not inherit its words.
                let may_take = |line: &Item| {
                    former.is_none() || !self.line(line.key).is_some_and(|old| old.reads_as(line))
                };
                let nearby =
                    nearby.get_or_insert_with(|| Nearby::new(lines.iter().map(|line| line.bounds)));
                let covering = nearby
                    .overlapping(item.bounds)
                    .map(|(at, rect)| (rect.overlap(item.bounds), lines[at]));
                let fitting = covering.filter(|&(shared, line)| {
                    shared >= item.bounds.area().div_ceil(2) && may_take(line)
                });
                fitting
                    .max_by_key(|&(shared, line)| (shared, Some(line.key) == preceding))
                    .map(|(_, line)| line.key)
            });
            if parent.is_none() && former.is_some() {
                rewrite.replace(item.key, Vec::new())?;
            } else if parent != item.parent {
                rewrite.replace(item.key, vec![item.edit().parent(parent).finish()])?;
            }
        }
        Ok(rewrite.unchecked())
    }

    fn agree(
        &self,
        draft: &Self,
        line: &Item,
        measured: &mut Measured,
        rewrite: &mut Rewrite<'_>,
    ) -> Result<(), PageError> {
        let words = draft.words(line.key);
        let (old, old_words) = (self.line(line.key), self.words(line.key));
        let same_words = words.len() == old_words.len()
            && words.iter().zip(old_words).all(|(a, b)| Arc::ptr_eq(a, b));
        if same_words && old.is_some_and(|old| Arc::ptr_eq(old, line)) {
            return Ok(());
        }
        let old_text = old.map_or("", |old| old.text());
        let line_changed = line.text() != old_text;
        let words_changed = !texts(words).eq(texts(old_words));
        let agreed = text::spells(texts(words), line.text());

        let only_divided = agreed && old_words.is_empty();
        let respell = !line_changed && words_changed && !words.is_empty() && !only_divided;
        let text = if respell {
            text::indentation(old_text).to_owned() + &respelled(words, old_text, old_words)
        } else {
            line.text().to_owned()
        };
        let mut edit = self
            .without_stale_confidence(line, &text)
            .unwrap_or_else(|| line.edit());
        let reading = edit.tree.remove("modelReading");
        let marks = line.marks();
        let writer = if text == old_text && marks == old.map_or_else(Vec::new, |old| old.marks()) {
            old.and_then(|old| old.written_by())
        } else if marks.is_empty() && reading.as_ref().and_then(Json::as_str) == Some(&text) {
            Some(Writer::Model)
        } else {
            Some(Writer::Person)
        };
        let line = edit.text(&text).written_by(writer).finish();

        let current = |word: &Item| {
            self.without_stale_confidence(word, word.text())
                .map(Edit::finish)
        };
        let are_given = words_changed && (agreed || texts(words).next().is_none());
        if line_changed && !are_given {
            let words: Vec<_> = words
                .iter()
                .map(|word| current(word).unwrap_or_else(|| word.clone()))
                .collect();
            let words = measured.fit(self, draft, &line, &words)?;
            return rewrite.replace_line(line.key, once(line.clone()).chain(words));
        }
        words
            .iter()
            .filter_map(current)
            .try_for_each(|word| rewrite.replace(word.key, vec![word]))?;
        rewrite.replace(line.key, vec![line])
    }

    /// A confidence that stayed the same while the text changed was about the other text.
    fn without_stale_confidence<'a>(&self, item: &'a Item, text: &str) -> Option<Edit<'a>> {
        let old = self.get(item.key)?;
        let stale = old.text() != text
            && old.confidence().is_some()
            && old.confidence() == item.confidence();
        stale.then(|| item.edit().confidence(None))
    }
}

pub fn texts(words: &[Item]) -> impl Iterator<Item = &str> {
    words
        .iter()
        .filter(|word| !word.is_blank())
        .map(|word| word.text())
}

/// The text of a line with these words. Words that were neighbours before keep the spacing that they had.
pub fn respelled(words: &[Item], old_text: &str, old_words: &[Item]) -> String {
    let old_keys: Vec<_> = old_words
        .iter()
        .filter(|word| !word.is_blank())
        .map(|word| word.key)
        .collect();
    let spans = text::locate(texts(old_words), old_text).unwrap_or_default();
    let gaps = spans
        .windows(2)
        .map(|pair| &old_text[pair[0].end..pair[1].start]);
    let gaps: HashMap<_, _> = old_keys
        .windows(2)
        .map(|pair| (pair[0], pair[1]))
        .zip(gaps)
        .collect();
    let (mut line, mut previous) = (String::new(), None);
    for word in words.iter().filter(|word| !word.is_blank()) {
        let known = previous
            .replace(word.key)
            .and_then(|previous| gaps.get(&(previous, word.key)).copied());
        line.push_str(known.unwrap_or_else(|| text::separator(&line, word.text().trim())));
        line.push_str(word.text().trim());
    }
    line
}
