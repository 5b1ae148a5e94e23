//! Finds text in a page's lines and in the values of their marks, and replaces it.

use std::{
    collections::{HashMap, HashSet},
    iter::once,
    ops::Range,
};

use serde::{Deserialize, Serialize};

use super::{
    AnnotationKey, Granularity, Page, PageError, Writer, align, annotation::Item, reconcile::texts,
    rewrite::Rewrite,
};
use crate::{
    geometry::{CanvasSpace, Rect},
    marks::{self, Kind, Mark},
    search::Literal,
};

/// A line's text or a value of its marks as somebody saw it, and stretches of that: in bytes, in order and apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretches {
    pub line: AnnotationKey,
    pub text: String,
    pub ranges: Vec<Range<usize>>,
}

pub struct Matches {
    pub stretches: Stretches,
    /// Of the mark whose value it is.
    pub mark: Option<Kind>,
    /// For each stretch, that of the words which it or its mark touches.
    pub boxes: Vec<Rect<CanvasSpace>>,
}

/// Where one replacement stood in its line or value before and afterwards, in bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Substitution {
    pub line: AnnotationKey,
    pub before: Range<usize>,
    pub after: Range<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_mark: bool,
}

type Change<'a> = (Range<usize>, &'a str);

impl Page {
    /// The first `limit` matches, in reading order. A text that a line has twice, as in two marks, counts once.
    pub fn matches(&self, literal: &Literal, mut limit: usize) -> Vec<Matches> {
        let mut found = Vec::new();
        for line in self.rows() {
            let (marks, mut seen, mut placed) = (line.marks(), HashSet::new(), None);
            let values = marks
                .iter()
                .flat_map(|mark| mark.values().map(move |it| (it.as_str(), Some(mark))));
            for (text, mark) in once((line.text(), None)).chain(values) {
                let mut ranges = literal.find(text);
                ranges.truncate(limit);
                if ranges.is_empty() || !seen.insert(text) {
                    continue;
                }
                limit -= ranges.len();
                let (words, _) = &*placed.get_or_insert_with(|| self.placed_words(line));
                let marked = mark.map(|mark| marks::bytes(line.text(), mark.start..mark.end));
                let box_of = |range: &Range<usize>| {
                    let range = marked.as_ref().unwrap_or(range);
                    let first = words.partition_point(|word| word.range.end <= range.start);
                    let touched = words[first..].iter();
                    let touched = touched.take_while(|word| word.range.start < range.end);
                    let bounds = touched.map(|word| word.bounds).reduce(Rect::union);
                    bounds.unwrap_or(line.bounds)
                };
                found.push(Matches {
                    mark: mark.map(|mark| mark.kind.clone()),
                    boxes: ranges.iter().map(box_of).collect(),
                    stretches: Stretches {
                        line: line.key,
                        text: text.to_owned(),
                        ranges,
                    },
                });
            }
        }
        found
    }

    /// Puts `new` in place of the stretches, in the lines and values that still read as they were seen. Those lines
    /// become a person's.
    pub fn with_replaced(
        &self,
        chosen: &[Stretches],
        new: &str,
    ) -> Result<(Self, Vec<Substitution>), PageError> {
        let lines: HashSet<_> = chosen.iter().map(|it| it.line).collect();
        let chosen: HashMap<_, _> = chosen.iter().map(|it| ((it.line, &*it.text), it)).collect();
        let (mut rewrite, mut made) = (Rewrite::of(self), Vec::new());
        for line in self.rows().filter(|line| lines.contains(&line.key)) {
            let changes_in = |text: &str| {
                let seen = chosen.get(&(line.key, text));
                seen.map(|it| it.changes(new)).unwrap_or_default()
            };
            let (changes, before) = (changes_in(line.text()), made.len());
            made.extend(substitutions(line.key, &changes, false));
            let (mut marks, mut seen) = (line.marks(), HashSet::from([line.text().to_owned()]));
            for mark in &mut marks {
                let mut stays = |value: &mut String| {
                    let changes = changes_in(value);
                    if seen.insert(value.clone()) {
                        made.extend(substitutions(line.key, &changes, true));
                    }
                    *value = changed(value, &changes);
                    changes.is_empty() || !value.is_empty()
                };
                mark.value.take_if(|value| !stays(value));
                mark.properties.retain(|_, value| stays(value));
            }
            if made.len() > before {
                let marks = marks::through(&marks, line.text(), &changes);
                self.substitute(line, &changed(line.text(), &changes), &marks, &mut rewrite)?;
            }
        }
        Ok((rewrite.finish()?, made))
    }

    pub(super) fn substitute(
        &self,
        line: &Item,
        text: &str,
        marks: &[Mark],
        rewrite: &mut Rewrite<'_>,
    ) -> Result<(), PageError> {
        marks::check(marks, text).or(Err(PageError::Impossible(
            "the line's marks would pass their limits",
        )))?;
        let edit = line.edit().text(text).marks(marks).confidence(None);
        let line = match line.is(Granularity::Line) {
            true => edit.written_by(Some(Writer::Person)).finish(),
            false => edit.finish(),
        };
        let words = match self.words(line.key) {
            words if texts(words).next().is_none() => words.to_vec(),
            words => align::follow_text(&self.canvas, &line, words)?,
        };
        rewrite.replace_line(line.key, once(line).chain(words))
    }
}

impl Stretches {
    fn changes<'a>(&self, new: &'a str) -> Vec<Change<'a>> {
        let mut changes: Vec<Change<'_>> = Vec::new();
        for range in self
            .ranges
            .iter()
            .filter(|&it| self.text[it.clone()] != *new)
        {
            let free = changes.last().map_or(0, |(last, _)| last.end);
            let range = match new {
                "" => with_spare_space(&self.text, range.clone(), free),
                _ => range.clone(),
            };
            changes.push((range.start.max(free)..range.end, new));
        }
        changes
    }
}

/// `changes` are in order and apart.
pub(super) fn changed(old: &str, changes: &[Change<'_>]) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for (range, new) in changes {
        text.extend([&old[done..range.start], new]);
        done = range.end;
    }
    text + &old[done..]
}

fn substitutions(line: AnnotationKey, changes: &[Change<'_>], in_mark: bool) -> Vec<Substitution> {
    let (mut old_end, mut new_end) = (0, 0);
    let substitution = |(range, new): &Change<'_>| {
        let start = new_end + range.start - old_end;
        (old_end, new_end) = (range.end, start + new.len());
        Substitution {
            line,
            before: range.clone(),
            after: start..new_end,
            in_mark,
        }
    };
    changes.iter().map(substitution).collect()
}

/// A word that is removed takes one of the spaces around it along. Nothing before `free` is left to take.
fn with_spare_space(text: &str, range: Range<usize>, free: usize) -> Range<usize> {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    if after.starts_with(' ') && (before.is_empty() || before.ends_with(' ')) {
        range.start..range.end + 1
    } else if after.is_empty() && before.ends_with(' ') && range.start > free {
        range.start - 1..range.end
    } else {
        range
    }
}
