//! The text of one line, and where its words stand in it.

use super::markup::is_unprintable;
use crate::layout::Word;

/// Text for one line: trimmed, without control characters, and with a space for each line break and its indentation.
/// Other white space stays, because transcribers use it to set out columns.
pub(super) fn tidy(text: &str) -> String {
    let is_break = |character| matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let kept = text.replace(|character| is_unprintable(character) && !char::is_whitespace(character), "");
    kept.split(is_break).map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// What stands between two words when the file does not say.
pub(super) fn usual_gap(before: &str, after: &str) -> &'static str {
    use unicode_script::{Script, UnicodeScript};
    let unspaced = |letter: char| matches!(letter.script(), Script::Han | Script::Hiragana | Script::Katakana);
    if before.ends_with(unspaced) || after.starts_with(unspaced) { "" } else { " " }
}

pub(super) fn is_right_to_left(text: &str) -> bool {
    unicode_bidi::get_base_direction(text) == unicode_bidi::Direction::Rtl
}

/// Adds a word to a line, after the usual gap unless either brings white space of its own.
pub(super) fn append(line: &mut String, word: &str) {
    if !(line.is_empty() || line.ends_with(char::is_whitespace) || word.starts_with(char::is_whitespace)) {
        line.push_str(usual_gap(line, word));
    }
    line.push_str(word);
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
    let mut rest = line;
    let mut spelled = Vec::with_capacity(words.len());
    for word in words {
        let start = rest;
        for letter in word.text.chars().filter(|&letter| !letter.is_whitespace() && !is_unprintable(letter)) {
            let Some(after) = rest.trim_start().strip_prefix(letter) else { return Vec::new() };
            rest = after;
        }
        let text = &start[..start.len() - rest.len()];
        let (gap, next) = rest.split_at(rest.len() - rest.trim_start().len());
        rest = next;
        if !text.is_empty() {
            spelled.push(Spelled { word, text, gap });
        }
    }
    if rest.is_empty() { spelled } else { Vec::new() }
}
