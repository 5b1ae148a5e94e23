//! The word boxes that an engine measured or a person drew, kept while typing has replaced them with estimates.
//!
//! Each autosave during the retyping of a line fits words to unfinished text. Fitting the next save against those would
//! add up their errors, so every save is fitted against the same measured boxes.

use std::{iter::once, sync::Arc};

use super::{Granularity, Page, PageError, align, annotation::Item};

/// Lines are retyped one after another, so the oldest can be forgotten.
const ANNOTATIONS_KEPT: usize = 400;

/// Lines, the latest last, each followed by its measured words.
pub struct Measured(Vec<Item>);

impl Measured {
    pub fn of(page: &Page) -> Self {
        Self(page.measured.to_vec())
    }

    /// The words for `line`, whose text differs from that of `stored`. `words` are those that the draft came with.
    pub fn fit(
        &mut self,
        stored: &Page,
        draft: &Page,
        line: &Item,
        words: &[Item],
    ) -> Result<Vec<Item>, PageError> {
        let canvas = &stored.canvas;
        let remembered = self.take(line);
        let is_free = |word: &Item| {
            draft
                .get(word.key)
                .is_none_or(|item| item.parent == Some(line.key))
        };
        // If the words are not what fitting made of the measured ones, someone has measured or drawn them since.
        let source = match stored.line(line.key) {
            Some(old)
                if !remembered.is_empty()
                    && remembered.iter().all(is_free)
                    && alike(&align::follow_text(canvas, old, &remembered)?, words) =>
            {
                &remembered[..]
            }
            _ if words.iter().all(|word| word.is_blank()) => return Ok(words.to_vec()),
            _ => words,
        };
        let mut fitted = align::follow_text(canvas, line, source)?;
        if [source, words, &fitted]
            .iter()
            .all(|words| words.len() < ANNOTATIONS_KEPT)
        {
            keep_unchanged(&mut fitted, words);
            let boxes = |words: &[Item]| words.iter().map(|word| word.bounds).collect::<Vec<_>>();
            if boxes(source) != boxes(&fitted) {
                self.0.extend(once(line).chain(source).cloned());
            }
        }
        Ok(fitted)
    }

    pub fn finish(self) -> Arc<[Item]> {
        let latest = &self.0[self.0.len().saturating_sub(ANNOTATIONS_KEPT)..];
        let from_a_line = latest.iter().skip_while(|item| !item.is(Granularity::Line));
        from_a_line.cloned().collect()
    }

    /// Nothing if the line has been moved or resized since.
    fn take(&mut self, line: &Item) -> Vec<Item> {
        let is_own = |item: &mut Item| item.key == line.key || item.parent == Some(line.key);
        let mut own = self
            .0
            .extract_if(.., is_own)
            .collect::<Vec<_>>()
            .into_iter();
        match own.next() {
            Some(then) if then.bounds == line.bounds => own.collect(),
            _ => Vec::new(),
        }
    }
}

fn alike(one: &[Item], other: &[Item]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.reads_as(b))
}

/// A word that comes out as the draft has it stays that annotation, with its id.
fn keep_unchanged(fitted: &mut [Item], words: &[Item]) {
    for at in 0..fitted.len() {
        let same = words.iter().find(|word| word.reads_as(&fitted[at]));
        let is_taken = |same: &Item| {
            let mut others = fitted.iter().enumerate().filter(|&(n, _)| n != at);
            others.any(|(_, other)| other.key == same.key)
        };
        if let Some(same) = same.filter(|same| !is_taken(same)) {
            fitted[at] = same.clone();
        }
    }
}
