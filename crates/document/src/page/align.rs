//! Fits a line's words to its text, keeping the measured box of every word that is still there.

use std::{collections::HashSet, ops::Range};

use scribe_domain::limits::MAX_ANNOTATIONS;

use super::{
    Canvas, Granularity, PageError,
    annotation::{Edit, Item},
    flow::Flow,
};
use crate::{
    geometry::{CanvasSpace, Rect},
    subsequence::common,
    text,
};

type Span = Range<usize>;

/// The most pieces that one existing word is looked for in.
const LONGEST_WORD: usize = 8;
/// Letters take at least the line's height divided by this.
const NARROWEST_LETTER: usize = 6;

/// Words that spell the line's text.
pub fn follow_text(canvas: &Canvas, line: &Item, words: &[Item]) -> Result<Vec<Item>, PageError> {
    Ok(fit(canvas, line, words, &cut(canvas, line, words)?, true))
}

/// Where the line's words stand in its text. An existing word stays whole, though it hold a space or several ideographs.
pub fn cut(canvas: &Canvas, line: &Item, words: &[Item]) -> Result<Vec<Span>, PageError> {
    let pieces: Vec<_> = text::word_spans(line.text())
        .take(MAX_ANNOTATIONS + 1)
        .collect();
    if pieces.len() > MAX_ANNOTATIONS {
        return Err(PageError::TooManyAnnotations {
            limit: canvas.site().max_annotations,
        });
    }
    let known: HashSet<_> = words.iter().map(|word| word.text()).collect();
    let (mut spans, mut rest) = (Vec::new(), &pieces[..]);
    while let Some(first) = rest.first() {
        let is_known =
            |count: &usize| known.contains(&line.text()[first.start..rest[count - 1].end]);
        let count = (2..=LONGEST_WORD.min(rest.len()))
            .rev()
            .find(is_known)
            .unwrap_or(1);
        spans.push(first.start..rest[count - 1].end);
        rest = &rest[count..];
    }
    Ok(spans)
}

/// One word for each span of the line's text. With `may_merge`, unspaced text that replaces one word stays one word.
pub fn fit(
    canvas: &Canvas,
    line: &Item,
    words: &[Item],
    spans: &[Span],
    may_merge: bool,
) -> Vec<Item> {
    let (blank, mut words): (Vec<_>, Vec<_>) = words.iter().partition(|word| word.is_blank());
    let new: Vec<_> = spans
        .iter()
        .map(|span| &line.text()[span.clone()])
        .collect();
    let fitter = Fitter {
        canvas,
        line,
        flow: Flow::of(line),
    };
    let mut old: Vec<_> = words.iter().map(|word| word.text()).collect();
    // Text of the other direction was typed over the words, so its first word stands on the last one's ink.
    if let [first, .., last] = words[..]
        && fitter.flow.opposes(first.bounds, last.bounds)
        && 2 * common(&old, &new).len() < new.len()
    {
        words.reverse();
        old.reverse();
    }

    let (mut fitted, mut from) = (Vec::with_capacity(spans.len()), (0, 0));
    for (o, n) in common(&old, &new)
        .into_iter()
        .chain([(old.len(), new.len())])
    {
        let (replaced, mut wanted) = (&words[from.0..o], spans[from.1..n].to_vec());
        if may_merge
            && replaced.len() == 1
            && wanted.windows(2).all(|pair| pair[0].end == pair[1].start)
        {
            wanted = wanted
                .into_iter()
                .reduce(|all, next| all.start..next.end)
                .into_iter()
                .collect();
        }
        let neighbours = [from.0.checked_sub(1), Some(o)].map(|at| Some(words.get(at?)?.bounds));
        fitted.extend(fitter.replace(replaced, &wanted, neighbours));
        fitted.extend(words.get(o).copied().cloned());
        from = (o + 1, n + 1);
    }
    // A box that is drawn but not yet filled in is somebody's work.
    fitted.extend(blank.into_iter().cloned());
    fitted
}

struct Fitter<'a> {
    canvas: &'a Canvas,
    line: &'a Item,
    flow: Flow,
}

impl Fitter<'_> {
    fn replace(
        &self,
        old: &[&Item],
        spans: &[Span],
        neighbours: [Option<Rect<CanvasSpace>>; 2],
    ) -> Vec<Item> {
        let text = self.line.text();
        let retext =
            |edit: Edit<'_>, span: &Span| edit.text(&text[span.clone()]).confidence(None).finish();
        let room = old.iter().map(|word| word.bounds).reduce(Rect::union);
        let cramped = room.is_some_and(|room| self.is_cramped(room, old, spans));
        if old.len() == spans.len() && !cramped || spans.is_empty() {
            return old
                .iter()
                .zip(spans)
                .map(|(word, span)| retext(word.edit(), span))
                .collect();
        }
        let room = match room {
            Some(room) if cramped => room.union(self.room_between(neighbours, spans)),
            Some(room) => room,
            None => self.room_between(neighbours, spans),
        };
        let word = |(n, (span, bounds)): (usize, (&Span, Rect<CanvasSpace>))| match old.get(n) {
            Some(word) => retext(word.edit().shape(self.canvas, &bounds.into(), &[]), span),
            None => retext(
                Edit::new(self.canvas, Granularity::Word, &bounds.into(), &[])
                    .parent(Some(self.line.key)),
                span,
            ),
        };
        spans
            .iter()
            .zip(self.flow.divide(room, text, spans))
            .enumerate()
            .map(word)
            .collect()
    }

    fn characters(&self, spans: &[Span]) -> usize {
        let count = |span: &Span| self.line.text()[span.clone()].chars().count();
        spans.iter().map(count).sum()
    }

    /// Whether much more text replaces words whose ink cannot hold it, as when an engine saw only a speck of the line.
    fn is_cramped(&self, room: Rect<CanvasSpace>, old: &[&Item], spans: &[Span]) -> bool {
        let before: usize = old.iter().map(|word| word.text().chars().count()).sum();
        let (now, thickness) = (
            self.characters(spans),
            self.flow.thickness(self.line.bounds),
        );
        now > 2 * before
            && self.flow.extent(room).len() * NARROWEST_LETTER < now * thickness as usize
    }

    /// The gap for inserted words. If it is too narrow for their share of the line, they overlap their neighbours.
    fn room_between(
        &self,
        mut neighbours: [Option<Rect<CanvasSpace>>; 2],
        spans: &[Span],
    ) -> Rect<CanvasSpace> {
        if self.flow == Flow::Leftward {
            neighbours.reverse();
        }
        let whole = self.flow.extent(self.line.bounds);
        let start = neighbours[0].map_or(whole.start, |before| self.flow.extent(before).end);
        let end = neighbours[1].map_or(whole.end, |after| self.flow.extent(after).start);
        let share =
            (whole.len() * self.characters(spans) / self.line.text().chars().count().max(1)) as u32;
        let lacking = (share / 2).saturating_sub(end.saturating_sub(start)) / 2;
        self.flow.slice(
            self.line.bounds,
            start.min(end).saturating_sub(lacking)..end.max(start).saturating_add(lacking),
        )
    }
}
