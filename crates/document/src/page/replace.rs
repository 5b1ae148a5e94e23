//! Finds text in a page's lines, and replaces it.

use std::{collections::HashMap, iter::once, ops::Range};

use serde::{Deserialize, Serialize};

use super::{
    AnnotationKey, Granularity, Page, PageError, Writer, align, annotation::Item, reconcile::texts,
    rewrite::Rewrite,
};
use crate::{
    geometry::{CanvasSpace, Rect},
    marks,
    search::Literal,
};

/// A line as somebody saw it, and stretches of its text: in bytes, in order and apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretches {
    pub line: AnnotationKey,
    pub text: String,
    pub ranges: Vec<Range<usize>>,
}

pub struct Matches {
    pub stretches: Stretches,
    /// For each stretch, that of the words which it touches.
    pub boxes: Vec<Rect<CanvasSpace>>,
}

/// Where one replacement stood in its line before and afterwards, in bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Substitution {
    pub line: AnnotationKey,
    pub before: Range<usize>,
    pub after: Range<usize>,
}

impl Page {
    /// The first `limit` matches, in reading order.
    pub fn matches(&self, literal: &Literal, mut limit: usize) -> Vec<Matches> {
        let of_line = |line: &Item| {
            let mut ranges = literal.find(line.text());
            ranges.truncate(limit);
            limit -= ranges.len();
            let (words, _) = (!ranges.is_empty()).then(|| self.placed_words(line))?;
            let box_of = |range: &Range<usize>| {
                let first = words.partition_point(|word| word.range.end <= range.start);
                let touched = words[first..].iter();
                let touched = touched.take_while(|word| word.range.start < range.end);
                let bounds = touched.map(|word| word.bounds).reduce(Rect::union);
                bounds.unwrap_or(line.bounds)
            };
            Some(Matches {
                boxes: ranges.iter().map(box_of).collect(),
                stretches: Stretches {
                    line: line.key,
                    text: line.text().to_owned(),
                    ranges,
                },
            })
        };
        self.rows().filter_map(of_line).collect()
    }

    /// Puts `new` in place of the stretches, in the lines that still read as they were seen. Those become a person's.
    pub fn with_replaced(
        &self,
        chosen: &[Stretches],
        new: &str,
    ) -> Result<(Self, Vec<Substitution>), PageError> {
        let chosen: HashMap<_, _> = chosen.iter().map(|it| (it.line, it)).collect();
        let (mut rewrite, mut made) = (Rewrite::of(self), Vec::new());
        for line in self.rows() {
            let Some(Stretches { text, ranges, .. }) =
                chosen.get(&line.key).filter(|it| it.text == line.text())
            else {
                continue;
            };
            let mut changes: Vec<(Range<usize>, &str)> = Vec::new();
            for range in ranges.iter().filter(|&it| text[it.clone()] != *new) {
                let free = changes.last().map_or(0, |(last, _)| last.end);
                let range = match new {
                    "" => with_spare_space(text, range.clone(), free),
                    _ => range.clone(),
                };
                changes.push((range.start.max(free)..range.end, new));
            }
            if !changes.is_empty() {
                made.extend(self.substitute(line, &changes, None, &mut rewrite)?);
            }
        }
        Ok((rewrite.finish()?, made))
    }

    /// `changes` are in order and apart. Marks keep their letters, or take those that replace them. With `marked_as`, the
    /// marks are those of that version of the line.
    pub(super) fn substitute(
        &self,
        line: &Item,
        changes: &[(Range<usize>, &str)],
        marked_as: Option<&Item>,
        rewrite: &mut Rewrite<'_>,
    ) -> Result<Vec<Substitution>, PageError> {
        let (old, mut text, mut made, mut done) = (line.text(), String::new(), Vec::new(), 0);
        for (range, new) in changes {
            text += &old[done..range.start];
            made.push(Substitution {
                line: line.key,
                before: range.clone(),
                after: text.len()..text.len() + new.len(),
            });
            text += new;
            done = range.end;
        }
        text += &old[done..];

        let marks = match marked_as {
            Some(earlier) => marks::follow(&earlier.marks(), earlier.text(), &text),
            None => marks::through(&line.marks(), old, changes),
        };
        let edit = line.edit().text(&text).marks(&marks).confidence(None);
        let line = match line.is(Granularity::Line) {
            true => edit.written_by(Some(Writer::Person)).finish(),
            false => edit.finish(),
        };
        let words = match self.words(line.key) {
            words if texts(words).next().is_none() => words.to_vec(),
            words => align::follow_text(&self.canvas, &line, words)?,
        };
        rewrite.replace_line(line.key, once(line).chain(words))?;
        Ok(made)
    }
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
