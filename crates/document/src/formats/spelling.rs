//! The text of one line, and where its words stand in it.

use super::markup::is_unprintable;
use crate::{
    layout::{Line, Word},
    marks::{self, Mark},
    text::{self, Direction},
};

/// Text for one line: trimmed, without control characters, and with a space for each line break and its indentation.
/// Other white space stays, because transcribers use it to set out columns.
pub(super) fn tidy(text: &str) -> String {
    let is_break =
        |character| matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let kept = text.replace(
        |character| is_unprintable(character) && !char::is_whitespace(character),
        "",
    );
    kept.split(is_break)
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A line as a file holds it.
pub(super) struct Written {
    /// [`tidy`], but with its indentation, and without the mark of its direction.
    pub text: String,
    /// Absent for left-to-right text that starts as such, which is what a reader assumes.
    pub direction: Option<Direction>,
    pub marks: Vec<Mark>,
}

impl Written {
    pub fn of<S>(line: &Line<S>) -> Self {
        let direction = Direction::of(&line.text);
        let is_typed = |word: &Word<S>| word.text.starts_with(direction.mark());
        let unmarked = line
            .text
            .strip_prefix(direction.mark())
            .filter(|_| !line.words.first().is_some_and(is_typed));
        let text = unmarked.unwrap_or(&line.text);
        let tidied = tidy(text);
        let text = if tidied.is_empty() {
            tidied
        } else {
            text::indentation(text).to_owned() + &tidied
        };
        Self {
            marks: marks::follow(&line.marks, &line.text, &text),
            text,
            direction: (unmarked.is_some() || direction == Direction::RightToLeft)
                .then_some(direction),
        }
    }

    /// For a format that can say a direction only with a mark.
    pub fn marked(self) -> String {
        match self.direction {
            Some(direction) if !self.text.is_empty() => direction.imposed_on(&self.text),
            _ => self.text,
        }
    }
}

/// What stands before the hyphen, if `text` ends in the first half of a word that `next` goes on with.
pub(super) fn broken_stem<'a>(text: &'a str, next: &str) -> Option<&'a str> {
    let stem = text.strip_suffix(['-', '¬', '⸗'])?;
    (stem.ends_with(char::is_alphabetic) && next.starts_with(char::is_lowercase)).then_some(stem)
}

/// A word as its line spells it.
pub(super) struct Spelled<'a, S> {
    pub word: &'a Word<S>,
    pub text: &'a str,
    /// The white space that follows.
    pub gap: &'a str,
}

/// Finds each word in a [`tidy`] line. Empty when the words spell something else, for then only the line is right.
pub(super) fn spell<'a, S>(line: &'a str, words: &'a [Word<S>]) -> Vec<Spelled<'a, S>> {
    let words: Vec<_> = words
        .iter()
        .map(|word| (word, tidy(&word.text)))
        .filter(|(_, text)| !text.is_empty())
        .collect();
    let spans = text::locate(words.iter().map(|(_, text)| text.as_str()), line).unwrap_or_default();
    let next_starts = spans
        .iter()
        .skip(1)
        .map(|span| span.start)
        .chain([line.len()]);
    (words.iter().zip(&spans).zip(next_starts))
        .map(|(((word, _), span), next)| Spelled {
            word,
            text: &line[span.clone()],
            gap: &line[span.end..next],
        })
        .collect()
}
