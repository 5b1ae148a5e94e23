//! Takes replacements back out of a page that people may have changed since.

use std::{collections::HashMap, iter::once, ops::Range};

use super::{Page, PageError, Substitution, annotation::Item, replace::changed, rewrite::Rewrite};
use crate::{marks, subsequence::common, text};

impl Page {
    /// `made` turned `before` into `after`. Answers how many of them were still there to take back.
    pub fn without_replaced(
        &self,
        [before, after]: [&Self; 2],
        made: &[Substitution],
    ) -> Result<(Self, usize), PageError> {
        let (mut rewrite, mut restored) = (Rewrite::of(self), 0);
        for made in made.chunk_by(|a, b| a.line == b.line) {
            let key = made[0].line;
            let (Some(line), Some(old), Some(new)) =
                (self.get(key), before.get(key), after.get(key))
            else {
                continue;
            };
            let is_free = |word: &Item| self.get(word.key).is_none_or(|it| it.parent == Some(key));
            if self.spelt(line).eq(after.spelt(new)) && before.words(key).iter().all(is_free) {
                rewrite.replace_line(key, once(old).chain(before.words(key)).cloned())?;
                restored += made.len();
                continue;
            }
            let kept = KeptWords::new(new.text(), line.text());
            let back = |it: &Substitution| {
                Some((
                    kept.place_of(&it.after)?,
                    old.text().get(it.before.clone())?,
                ))
            };
            let (in_marks, in_text): (Vec<_>, Vec<_>) = made.iter().partition(|it| it.in_mark);
            let changes: Vec<_> = in_text.into_iter().filter_map(back).collect();
            let text = changed(line.text(), &changes);
            // Unless somebody has marked it since, it gets back its marks as they were, with their values.
            let (marks, count) = match line.marks() {
                now if now == marks::follow(&new.marks(), new.text(), line.text()) => (
                    marks::follow(&old.marks(), old.text(), &text),
                    changes.len() + in_marks.len(),
                ),
                now => (marks::through(&now, line.text(), &changes), changes.len()),
            };
            if count > 0 {
                self.substitute(line, &text, &marks, &mut rewrite)?;
                restored += count;
            }
        }
        Ok((rewrite.finish()?, restored))
    }

    fn spelt<'a>(&'a self, line: &'a Item) -> impl Iterator<Item = &'a str> {
        once(line).chain(self.words(line.key)).map(|it| &*it.json)
    }
}

/// The words that two versions of a line share.
struct KeptWords<'a> {
    old: &'a str,
    new: &'a str,
    spans: Vec<Range<usize>>,
    /// By their places in `spans`.
    moved_to: HashMap<usize, Range<usize>>,
}

impl<'a> KeptWords<'a> {
    fn new(old: &'a str, new: &'a str) -> Self {
        let [spans, new_spans] = [old, new].map(|it| text::word_spans(it).collect::<Vec<_>>());
        let shared = common(&text::words(old), &text::words(new)).into_iter();
        Self {
            old,
            new,
            spans,
            moved_to: shared.map(|(a, b)| (a, new_spans[b].clone())).collect(),
        }
    }

    /// Where a stretch stands now, if nobody has touched the words that hold it or, where it is blank, stand round it.
    fn place_of(&self, range: &Range<usize>) -> Option<Range<usize>> {
        if self.old == self.new {
            return self.old.get(range.clone()).map(|_| range.clone());
        }
        let started = self.spans.partition_point(|it| it.start <= range.start);
        let first = started.saturating_sub(1);
        let last = self.spans.partition_point(|it| it.end < range.end);
        let last = last.min(self.spans.len().checked_sub(1)?).max(first);
        let then = self.spans[first].start..self.spans[last].end;
        let now = self.moved_to.get(&first)?.start..self.moved_to.get(&last)?.end;
        let is_inside = then.start <= range.start && range.end <= then.end;
        (is_inside && self.old[then.clone()] == self.new[now.clone()])
            .then(|| range.start - then.start + now.start..range.end - then.start + now.start)
    }
}
