//! A line's marks in its JSON. `markedText` says which text their offsets count in, so a client that knows nothing of
//! marks cannot leave them on the wrong letters.

use std::collections::HashMap;

use super::{
    AnnotationKey, Granularity, Page, PageError,
    annotation::{Annotation, Edit, Item, text_of, without_nul},
    json::Json,
    reconcile::texts,
};
use crate::{
    marks::{self, Mark, Piece, characters},
    text,
};

const MARKS: &str = "marks";
const MARKED_TEXT: &str = "markedText";

/// `None` where there are no marks. A client's own property of that name, in another shape, is none of Scribe's.
fn stated(tree: &Json<'_>) -> Option<Result<Vec<Mark>, String>> {
    let marks = tree.get(MARKS)?;
    let is_ours = |mark: &Json<'_>| mark.get("type").and(mark.get("start")).is_some();
    let marked_text = tree.text(MARKED_TEXT);
    (marked_text.is_some() || marks.list().iter().any(is_ours)).then(|| {
        let mut marks: Vec<Mark> = marks.decode(MARKS)?;
        for mark in &mut marks {
            let values = mark.value.iter_mut().chain(mark.properties.values_mut());
            values.for_each(|value| *value = without_nul(value));
        }
        let text = text_of(tree).unwrap_or_default();
        let marked_text = marked_text.unwrap_or(text);
        marks::check(&marks, marked_text)?;
        Ok(marks::follow(&marks::sorted(marks), marked_text, text))
    })
}

impl Annotation {
    pub fn marks(&self) -> Vec<Mark> {
        let may_have = self.is(Granularity::Line) && self.json.contains(MARKED_TEXT);
        let marks = may_have.then(|| stated(&self.tree())?.ok());
        marks.flatten().unwrap_or_default()
    }
}

impl Edit<'_> {
    pub fn marks(mut self, marks: &[Mark]) -> Self {
        if !marks.is_empty() {
            let text = text_of(&self.tree).unwrap_or_default().to_owned();
            self.tree.set(MARKED_TEXT, text.into());
            self.tree.set(MARKS, Json::encode(&marks));
        } else if self.tree.remove(MARKED_TEXT).is_some() {
            self.tree.remove(MARKS);
        }
        self
    }

    /// Checks a client's marks, and moves them to the line's text.
    pub fn with_checked_marks(mut self) -> Result<Self, String> {
        let Some(marks) = stated(&self.tree).transpose()? else {
            self.tree.remove(MARKED_TEXT);
            return Ok(self);
        };
        if marks.is_empty() {
            self.tree.remove(MARKS);
        }
        Ok(self.marks(&marks))
    }

    /// For after a change of the text.
    pub(super) fn with_moved_marks(self) -> Self {
        let is_behind = |marked| Some(marked) != text_of(&self.tree);
        let is_line = self.header.granularity == Some(Granularity::Line);
        let is_behind = is_line && self.tree.text(MARKED_TEXT).is_some_and(is_behind);
        match is_behind.then(|| stated(&self.tree)) {
            Some(Some(Ok(marks))) => self.marks(&marks),
            _ => self,
        }
    }
}

/// The marks of the two lines that keep the text before the byte `end`, and from `start` on.
pub fn of_halves(line: &Item, end: usize, start: usize) -> [Vec<Mark>; 2] {
    let (marks, text) = (&line.marks(), line.text());
    let (gap, length) = (characters(text, end..start), text.chars().count());
    let first = Piece {
        marks,
        from: 0..gap.start,
        previous_end: None,
        next_start: Some(gap.end),
        to: 0..gap.start,
    };
    let second = Piece {
        marks,
        from: gap.end..length,
        previous_end: Some(gap.start),
        next_start: None,
        to: 0..length - gap.end,
    };
    [first, second].map(|piece| marks::gathered([piece]))
}

/// The marks of `joined`, which is the text of these lines.
pub fn of_joined(lines: &[&Item], joined: &str) -> Result<Vec<Mark>, PageError> {
    let all: Vec<_> = lines.iter().map(|line| line.marks()).collect();
    let (mut rest, mut at) = (joined, 0);
    let pieces = lines.iter().zip(&all).map(|(line, marks)| {
        let (text, own) = (line.text(), line.text().trim());
        let indent = text.len() - text.trim_start().len();
        let skipped = if own.is_empty() {
            0
        } else {
            rest.len() - rest.trim_start().len()
        };
        let to = characters(rest, skipped..skipped + own.len());
        let to = at + to.start..at + to.end;
        (rest, at) = (&rest[skipped + own.len()..], to.end);
        Piece {
            marks,
            from: characters(text, indent..indent + own.len()),
            previous_end: None,
            next_start: None,
            to,
        }
    });
    within_limits(marks::gathered(pieces), joined)
}

impl Page {
    /// The marks of `text`, which these words spell: each takes along its part of its line's.
    pub(super) fn marks_of_words(
        &self,
        words: &[Item],
        text: &str,
    ) -> Result<Vec<Mark>, PageError> {
        let mut lines: Vec<_> = words.iter().filter_map(|word| word.parent).collect();
        lines.dedup();
        let lines = lines.into_iter().filter_map(|key| self.line(key));
        let lines: Vec<_> = lines.map(|line| (line, line.marks())).collect();
        if lines.iter().all(|(_, marks)| marks.is_empty()) {
            return Ok(Vec::new());
        }
        let mut pieces = HashMap::new();
        for (line, marks) in &lines {
            let places = places(self.words(line.key), line.text());
            for (at, (key, from)) in places.iter().enumerate() {
                let piece = Piece {
                    marks,
                    from: from.clone(),
                    previous_end: at.checked_sub(1).map(|at| places[at].1.end),
                    next_start: places.get(at + 1).map(|(_, next)| next.start),
                    to: 0..0,
                };
                pieces.insert(*key, piece);
            }
        }
        let placed = places(words, text)
            .into_iter()
            .map(|(key, to)| match pieces.remove(&key) {
                Some(piece) => Piece { to, ..piece },
                None => Piece::unmarked(to),
            });
        within_limits(marks::gathered(placed), text)
    }
}

/// The characters that each word takes in the text that they spell.
fn places(words: &[Item], text: &str) -> Vec<(AnnotationKey, std::ops::Range<usize>)> {
    let keys = words.iter().filter(|word| !word.is_blank());
    let spans = text::locate(texts(words), text).unwrap_or_default();
    let (mut byte, mut at) = (0, 0);
    let place = |span: std::ops::Range<usize>| {
        let place = characters(&text[byte..], span.start - byte..span.end - byte);
        let place = at + place.start..at + place.end;
        (byte, at) = (span.end, place.end);
        place
    };
    keys.map(|word| word.key)
        .zip(spans.into_iter().map(place))
        .collect()
}

fn within_limits(marks: Vec<Mark>, text: &str) -> Result<Vec<Mark>, PageError> {
    match marks::check(&marks, text) {
        Ok(()) => Ok(marks),
        Err(_) => Err(PageError::Impossible(
            "the line would have more marks than one line can hold",
        )),
    }
}
