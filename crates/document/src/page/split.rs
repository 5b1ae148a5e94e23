//! Splits lines into words, and one line into two.

use std::{iter::once, ops::Range};

use super::{
    AnnotationKey, Granularity, Page, PageError, align,
    annotation::{Edit, Item},
    flow::Flow,
    marked, outline,
    reconcile::texts,
    rewrite::Rewrite,
};
use crate::{
    geometry::{CanvasSpace, Rect},
    layout::Shape,
    text,
};

/// A line's words: where they stand in its text and on the page, and their annotations if it has any.
struct Parts {
    spans: Vec<Range<usize>>,
    boxes: Vec<Rect<CanvasSpace>>,
    words: Vec<Item>,
    blank: Vec<Item>,
}

impl Page {
    /// Gives a line these words, keeping the boxes of those that it has. With none given, a line that has none either
    /// gets the words of its text.
    pub fn split_line_into_words(
        &self,
        key: AnnotationKey,
        words: &[String],
    ) -> Result<Self, PageError> {
        let mut line = self.selected(key, Granularity::Line)?.clone();
        let given: Vec<_> = words
            .iter()
            .map(|word| word.trim())
            .filter(|word| !word.is_empty())
            .collect();
        let spans = if given.is_empty() {
            if texts(self.words(key)).next().is_some() {
                return Ok(self.clone());
            }
            align::cut(&self.canvas, &line, &[])?
        } else {
            if !text::spells(given.iter().copied(), line.text()) {
                line = line
                    .edit()
                    .text(&text::join(given.iter().copied()))
                    .confidence(None)
                    .finish();
            }
            text::locate(given, line.text()).unwrap_or_default()
        };
        if spans.is_empty() {
            return Err(PageError::Impossible(
                "the line has no text to split; type its text or give its words",
            ));
        }
        let words = align::fit(&self.canvas, &line, self.words(key), &spans, false);
        let mut rewrite = Rewrite::of(self);
        rewrite.replace_line(key, once(line).chain(words))?;
        rewrite.finish()
    }

    /// Gives words to every line that has text and none.
    pub fn split_page_into_words(&self) -> Result<Self, PageError> {
        let mut rewrite = Rewrite::of(self);
        for line in self
            .all(Granularity::Line)
            .filter(|line| texts(self.words(line.key)).next().is_none())
        {
            let words = align::follow_text(&self.canvas, line, self.words(line.key))?;
            rewrite.replace_line(line.key, once(line.clone()).chain(words))?;
        }
        rewrite.finish()
    }

    /// Leaves `at` words in the line, or half if that is 0, and moves the rest to a new line after it.
    pub fn split_line_in_two(&self, key: AnnotationKey, at: usize) -> Result<Self, PageError> {
        let line = self.selected(key, Granularity::Line)?;
        let parts = self.parts(line)?;
        let at = if at == 0 { parts.spans.len() / 2 } else { at };
        self.split(line, parts, at)
    }

    /// Splits a line after this many characters. A word that they end in is cut too.
    pub fn split_line_at(&self, key: AnnotationKey, characters: usize) -> Result<Self, PageError> {
        let line = self.selected(key, Granularity::Line)?;
        let (text, mut parts) = (line.text(), self.parts(line)?);
        let offset = text
            .char_indices()
            .nth(characters)
            .map_or(text.len(), |(offset, _)| offset);
        let at = parts.spans.partition_point(|span| span.start < offset);
        if let Some(n) = at.checked_sub(1).filter(|&n| offset < parts.spans[n].end) {
            let Range { start, end } = parts.spans[n];
            let halves = [
                start..start + text[start..offset].trim_end().len(),
                end - text[offset..end].trim_start().len()..end,
            ];
            let boxes = Flow::of(line).divide(parts.boxes[n], text, &halves);
            if let Some(word) = parts.words.get(n).cloned() {
                let half = |side: usize| {
                    let edit = word.edit().shape(&self.canvas, &boxes[side].into(), &[]);
                    edit.text(&text[halves[side].clone()]).confidence(None)
                };
                let second = half(1).key(&self.canvas, AnnotationKey::generate());
                parts
                    .words
                    .splice(n..at, [half(0).finish(), second.finish()]);
            }
            parts.spans.splice(n..at, halves);
            parts.boxes.splice(n..at, boxes);
        }
        self.split(line, parts, at)
    }

    fn parts(&self, line: &Item) -> Result<Parts, PageError> {
        let (words, blank): (Vec<_>, Vec<_>) = self
            .words(line.key)
            .iter()
            .cloned()
            .partition(|word| !word.is_blank());
        let (spans, boxes) = match text::locate(texts(&words), line.text()) {
            Some(spans) => (spans, words.iter().map(|word| word.bounds).collect()),
            None => {
                let spans = align::cut(&self.canvas, line, &[])?;
                let boxes = Flow::of(line).divide(line.bounds, line.text(), &spans);
                (spans, boxes)
            }
        };
        Ok(Parts {
            spans,
            boxes,
            words,
            blank,
        })
    }

    fn split(&self, line: &Item, parts: Parts, at: usize) -> Result<Self, PageError> {
        let Parts {
            spans,
            boxes,
            words,
            blank,
        } = parts;
        if at == 0 || at >= spans.len() {
            return Err(PageError::Impossible(
                "a split must leave at least one word in each line",
            ));
        }

        let half = |text: &str, boxes: &[Rect<CanvasSpace>]| {
            self.narrowed(line, boxes.iter().copied()).text(text)
        };
        let (end, start) = (spans[at - 1].end, spans[at].start);
        let marks = marked::of_halves(line, end, start);
        let first = half(&line.text()[..end], &boxes[..at])
            .marks(&marks[0])
            .finish();
        let second = half(&line.text()[start..], &boxes[at..])
            .marks(&marks[1])
            .without_notes()
            .key(&self.canvas, AnnotationKey::generate());
        let second = second.finish();
        let (staying, moving) = words.split_at(at.min(words.len()));
        let moved: Vec<_> = moving
            .iter()
            .map(|word| word.edit().parent(Some(second.key)).finish())
            .collect();
        let mut rewrite = Rewrite::of(self);
        rewrite.replace_line(
            line.key,
            once(first)
                .chain(staying.to_vec())
                .chain(blank)
                .chain([second])
                .chain(moved),
        )?;
        rewrite.finish()
    }

    pub(super) fn selected(
        &self,
        key: AnnotationKey,
        granularity: Granularity,
    ) -> Result<&Item, PageError> {
        self.get(key)
            .filter(|item| item.is(granularity))
            .ok_or(PageError::NotSelectable(granularity))
    }

    /// A line cut down to the room of some of its words. Its confidence was about the whole.
    pub(super) fn narrowed<'a>(
        &self,
        line: &'a Item,
        words: impl Iterator<Item = Rect<CanvasSpace>>,
    ) -> Edit<'a> {
        let bounds = words.reduce(Rect::union).unwrap_or(line.bounds);
        let (shape, baseline) = line.drawing(&self.canvas);
        let shape = Shape {
            bounds,
            outline: outline::clip_outline(&shape.outline, bounds),
        };
        // A baseline often runs just under the words' boxes, so it is cut only along the line.
        let flow = Flow::of(line);
        let reach = Rect::around(&baseline).map_or(line.bounds, |rect| rect.union(line.bounds));
        let baseline = outline::clip_baseline(&baseline, flow.slice(reach, flow.extent(bounds)));
        line.edit()
            .shape(&self.canvas, &shape, &baseline)
            .confidence(None)
    }
}
