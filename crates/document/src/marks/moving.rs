//! Keeps marks on their letters when a line's text is changed.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Mark, sorted};
use crate::subsequence::common;

/// The marks of `old`, moved to `new`. One whose letters are gone goes too, unless just those were retyped.
pub fn follow(marks: &[Mark], old: &str, new: &str) -> Vec<Mark> {
    if marks.is_empty() || old == new {
        return marks.to_vec();
    }
    let [old_letters, new_letters] = [old, new].map(|text| text.chars().collect::<Vec<_>>());
    let rewordings: Vec<_> = changed_words(old, new)
        .into_iter()
        .map(|change| Rewording::of(change, &old_letters, &new_letters))
        .collect();
    let moved = |mark: &Mark| {
        let mut from_the_end = rewordings.iter().rev();
        from_the_end.try_fold(mark.clone(), |mark, rewording| rewording.move_mark(mark))
    };
    sorted(marks.iter().filter_map(moved).collect())
}

/// Some characters of a text, and those of its next version that took their place.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

impl Change {
    fn move_mark(&self, mark: Mark) -> Option<Mark> {
        let Range { start, end } = self.old;
        let shifted = |at: usize| at - self.old.len() + self.new.len();
        let range = if mark.end <= start {
            mark.start..mark.end
        } else if mark.start >= end {
            shifted(mark.start)..shifted(mark.end)
        } else if mark.start <= start && end <= mark.end {
            mark.start..shifted(mark.end)
        } else if mark.end > end {
            shifted(end)..shifted(mark.end)
        } else {
            mark.start.min(start)..start
        };
        (mark.is_empty() || !range.is_empty()).then_some(Mark {
            start: range.start,
            end: range.end,
            ..mark
        })
    }

    /// What lies between the matches, which are in order and inside this change.
    fn around(&self, matches: impl Iterator<Item = Self>) -> Vec<Self> {
        let end = Self {
            old: self.old.end..self.old.end,
            new: self.new.end..self.new.end,
        };
        let (mut old, mut new) = (self.old.start, self.new.start);
        let before = |same: Self| Self {
            old: std::mem::replace(&mut old, same.old.end)..same.old.start,
            new: std::mem::replace(&mut new, same.new.end)..same.new.start,
        };
        let between = matches.chain([end]).map(before);
        between
            .filter(|change| !change.old.is_empty() || !change.new.is_empty())
            .collect()
    }
}

/// The change between two words that stayed.
struct Rewording {
    whole: Change,
    is_word_for_word: bool,
    /// Letter by letter where most letters stayed. Otherwise those that the two share are chance, and it is one change.
    parts: Vec<Change>,
}

impl Rewording {
    fn of(mut whole: Change, old: &[char], new: &[char]) -> Self {
        let is_same_space = |a: Option<usize>, b: Option<usize>| {
            a.zip(b)
                .is_some_and(|(a, b)| old[a] == new[b] && old[a].is_whitespace())
        };
        while is_same_space(whole.old.clone().next(), whole.new.clone().next()) {
            (whole.old.start, whole.new.start) = (whole.old.start + 1, whole.new.start + 1);
        }
        while is_same_space(whole.old.clone().next_back(), whole.new.clone().next_back()) {
            (whole.old.end, whole.new.end) = (whole.old.end - 1, whole.new.end - 1);
        }
        let (old, new) = (&old[whole.old.clone()], &new[whole.new.clone()]);
        let mut shared = common(old, new);
        if 2 * shared.len() <= old.len().max(new.len()) {
            shared.clear();
        }
        let spaces = |text: &[char]| text.iter().filter(|it| it.is_whitespace()).count();
        Self {
            is_word_for_word: spaces(old) == spaces(new),
            parts: whole.around(shared.into_iter().map(|(a, b)| Change {
                old: whole.old.start + a..whole.old.start + a + 1,
                new: whole.new.start + b..whole.new.start + b + 1,
            })),
            whole,
        }
    }

    /// Words that were marked whole stay so when they are respelled.
    fn move_mark(&self, mark: Mark) -> Option<Mark> {
        let Range { start, end } = self.whole.old;
        if self.is_word_for_word && mark.start <= start && end <= mark.end {
            return self.whole.move_mark(mark);
        }
        let mut from_the_end = self.parts.iter().rev();
        from_the_end.try_fold(mark, |mark, part| part.move_mark(mark))
    }
}

fn changed_words(old: &str, new: &str) -> Vec<Change> {
    let [(old_words, old_places), (new_words, new_places)] = [old, new].map(words);
    let whole = Change {
        old: 0..old.chars().count(),
        new: 0..new.chars().count(),
    };
    let same = common(&old_words, &new_words).into_iter();
    whole.around(same.map(|(a, b)| Change {
        old: old_places[a].clone(),
        new: new_places[b].clone(),
    }))
}

/// Words and signs, and the characters that each takes.
fn words(text: &str) -> (Vec<&str>, Vec<Range<usize>>) {
    let mut at = 0;
    let placed = text.split_word_bounds().map(|word| {
        let start = at;
        at += word.chars().count();
        (word, start..at)
    });
    placed.filter(|(word, _)| !word.trim().is_empty()).unzip()
}
