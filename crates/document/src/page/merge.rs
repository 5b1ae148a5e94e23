//! Puts a model's results on a page without undoing what people did.

use std::{collections::HashSet, iter::once};

use super::{
    AnnotationKey, Granularity, Page, PageError, Writer, align, annotation::Item, convert,
    reconcile::texts, rewrite::Rewrite,
};
use crate::{
    geometry::{CanvasSpace, Rect},
    layout::Word,
    nearby::Nearby,
};

/// Boxes this alike show the same line.
pub(super) const SAME_LINE: f64 = 0.5;
/// A box that was only nudged this little still shows what the model read.
const NUDGED: f64 = 0.8;

/// Which of the lines that no person wrote a job may fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    Drafts,
    /// People may have checked the others, and found nothing to retype.
    OnlyEmpty,
}

/// What a model read in one line.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub text: String,
    pub confidence: Option<f32>,
    /// When these are missing or do not spell the text, the words that the line has are fitted to it.
    pub words: Vec<Word<CanvasSpace>>,
}

impl Page {
    /// Gives lines a model's text, whoever wrote them. A key that names no line is ignored.
    pub fn with_readings(
        &self,
        readings: impl IntoIterator<Item = (AnnotationKey, Reading)>,
    ) -> Result<Self, PageError> {
        let mut rewrite = Rewrite::of(self);
        for (key, reading) in readings {
            let Some(line) = self
                .line(key)
                .map(|line| as_read(line, &reading.text, reading.confidence))
            else {
                continue;
            };
            let mut words = convert::word_items(&self.canvas, &line, &reading.words);
            if words.is_empty() && texts(self.words(key)).next().is_some() {
                words = align::follow_text(&self.canvas, &line, self.words(key))?;
            }
            rewrite.replace_line(key, once(line).chain(words))?;
        }
        rewrite.unchecked().shrunk_to(self.room())
    }

    /// The JSON that a line would have with this reading, in stored form: see [`super::Canvas::expand_annotation`].
    pub fn stored_line_with(&self, key: AnnotationKey, reading: &Reading) -> Option<String> {
        let line = as_read(self.line(key)?, &reading.text, reading.confidence);
        Some(line.edit().without_notes().tree.to_text())
    }

    /// This page's comments, notes and properties, with another page's regions, lines and words.
    pub fn with_ocr_of(&self, fresh: &Self) -> Result<Self, PageError> {
        let comments = self.items.iter().filter(|item| item.granularity.is_none());
        let items = fresh
            .items
            .iter()
            .filter(|item| item.granularity.is_some())
            .chain(comments);
        Self {
            deleted: [].into(),
            ..self.with_items(items.cloned())
        }
        .with_notes_of(self)
        .shrunk_to(self.room())
    }

    /// Merges a job's `result` into this page, the newest revision. The job started from `input`: a line that both have
    /// was read again, and one that only `result` has was detected. `None` means that people left nothing to fill.
    pub fn merge_job(
        &self,
        input: &Self,
        result: &Self,
        overwrite: Overwrite,
    ) -> Result<Option<Self>, PageError> {
        let (read, detected): (Vec<_>, Vec<_>) = result
            .all(Granularity::Line)
            .partition(|line| input.line(line.key).is_some());
        let mut rewrite = Rewrite::of(self);
        let mut filled = false;
        let is_open = |line: &&Item| {
            (overwrite == Overwrite::Drafts || line.is_blank()) && self.is_untouched(line, input)
        };
        for line in read {
            if let Some(current) = self.line(line.key).filter(is_open) {
                rewrite.replace_line(line.key, result.reading_for(current, line))?;
                filled = true;
            }
        }
        let mut page = rewrite.unchecked();
        if !detected.is_empty()
            && let Some(merged) = page.with_detections(input, result, &detected)?
        {
            (page, filled) = (merged.with_detections_in_tables(self), true);
        }
        if filled || !result.has_lines() {
            page.shrunk_to(self.room()).map(Some)
        } else {
            Ok(None)
        }
    }

    fn is_untouched(&self, line: &Item, input: &Self) -> bool {
        let (words, words_before) = (self.words(line.key), input.words(line.key));
        let as_before = |before: &Item| {
            before.text() == line.text() && before.bounds.iou(line.bounds) >= NUDGED
        };
        line.written_by() != Some(Writer::Person)
            && input.line(line.key).is_some_and(as_before)
            && words.len() == words_before.len()
            && words
                .iter()
                .zip(words_before)
                .all(|(word, before)| word.reads_as(before))
    }

    /// `line` with the text and words that `source` has on this page.
    fn reading_for(&self, line: &Item, source: &Item) -> Vec<Item> {
        let adopt = |word: &Item| match word.parent == Some(line.key) {
            true => word.clone(),
            false => word.edit().parent(Some(line.key)).finish(),
        };
        once(as_read(line, source.text(), source.confidence()))
            .chain(self.words(source.key).iter().map(adopt))
            .collect()
    }

    /// Keeps the detections' reading order, and sets each existing line where it belongs among them.
    fn with_detections(
        &self,
        input: &Self,
        result: &Self,
        detected: &[&Item],
    ) -> Result<Option<Self>, PageError> {
        let nearby = Nearby::new(detected.iter().map(|line| line.bounds));
        // Task events name detected lines, so a client may have saved one, or its words, and moved it anywhere.
        let is_taken = |item: &Item| self.get(item.key).is_some();
        let mut dropped: HashSet<_> = (0..detected.len())
            .filter(|&at| {
                is_taken(detected[at]) || result.words(detected[at].key).iter().any(is_taken)
            })
            .collect();
        let forgotten = (0..=input.deleted.len())
            .find(|&n| self.deleted.starts_with(&input.deleted[n..]))
            .unwrap_or(0);
        for &rect in &self.deleted[input.deleted.len() - forgotten..] {
            dropped.extend(
                nearby
                    .overlapping(rect)
                    .filter(|(_, other)| rect.iou(*other) >= SAME_LINE)
                    .map(|(at, _)| at),
            );
        }

        let mut before = vec![Vec::new(); detected.len() + 1];
        let mut lent = HashSet::new();
        let is_free = |at: usize, line: &Item| {
            (detected[at].key == line.key || !is_taken(detected[at]))
                && !result.words(detected[at].key).iter().any(is_taken)
        };
        for line in self.all(Granularity::Line) {
            let collides = |rect: Rect<CanvasSpace>| {
                rect.overlap(line.bounds) >= rect.area().min(line.bounds.area()).div_ceil(2)
            };
            let colliding: Vec<_> = nearby
                .overlapping(line.bounds)
                .filter(|&(_, rect)| collides(rect))
                .collect();
            dropped.extend(colliding.iter().map(|&(at, _)| at));
            let is_open =
                line.is_blank() && line.written_by().is_none() && self.words(line.key).is_empty();
            let twin = colliding.iter().find(|&&(at, rect)| {
                is_open
                    && rect.iou(line.bounds) >= SAME_LINE
                    && is_free(at, line)
                    && lent.insert(at)
            });
            let items = match twin {
                Some(&(at, _)) => result.reading_for(line, detected[at]),
                None => once(line).chain(self.words(line.key)).cloned().collect(),
            };
            let Rect { x, y, width, .. } = line.bounds;
            let below = || {
                nearby
                    .overlapping(Rect::new(x, y, width, u32::MAX))
                    .filter(|(_, rect)| rect.y >= y)
                    .map(|(at, _)| at)
                    .min()
            };
            let place = colliding.iter().map(|&(at, _)| at).min().or_else(below);
            before[place.unwrap_or(detected.len())].extend(items);
        }
        if dropped.len() == detected.len() && lent.is_empty() {
            return Ok(None);
        }

        let mut rewrite = Rewrite::of(result);
        for (at, &line) in detected.iter().enumerate() {
            let kept = once(line)
                .chain(result.words(line.key))
                .filter(|_| !dropped.contains(&at))
                .cloned();
            rewrite.replace_line(
                line.key,
                std::mem::take(&mut before[at]).into_iter().chain(kept),
            )?;
        }
        for region in result
            .all(Granularity::Block)
            .filter(|region| is_taken(region))
        {
            rewrite.replace(region.key, Vec::new())?;
        }
        for old in input.items.iter() {
            if old.is(Granularity::Line) {
                rewrite.replace_line(old.key, [])?
            } else {
                rewrite.replace(old.key, Vec::new())?
            }
        }
        let in_a_line = |item: &Item| {
            item.is(Granularity::Line) || item.is(Granularity::Word) && item.parent.is_some()
        };
        let rest = before
            .pop()
            .into_iter()
            .flatten()
            .chain(self.items.iter().filter(|item| !in_a_line(item)).cloned());
        Ok(Some(self.with_items(
            rewrite.unchecked().items.iter().cloned().chain(rest),
        )))
    }

    /// A page over a limit keeps its lines, and loses the word boxes of those that no person wrote.
    pub(super) fn shrunk_to(self, room: usize) -> Result<Self, PageError> {
        if self.check(room).is_ok() {
            return Ok(self);
        }
        let by_model = |key| {
            self.line(key)
                .is_some_and(|line| line.written_by() != Some(Writer::Person))
        };
        let kept = self
            .items
            .iter()
            .filter(|item| !(item.is(Granularity::Word) && item.parent.is_some_and(by_model)));
        let page = self.with_items(kept.cloned());
        page.check(room).map(|()| page)
    }
}

fn as_read(line: &Item, text: &str, confidence: Option<f32>) -> Item {
    line.edit()
        .text(text)
        .confidence(confidence)
        .written_by((!text.is_empty()).then_some(Writer::Model))
        .finish()
}
