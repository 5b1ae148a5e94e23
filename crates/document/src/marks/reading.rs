//! A line as its writer meant it to be read.

use super::{Kind, Mark};
use crate::text;

/// Without what was deleted, with abbreviations expanded and errors corrected.
pub fn reading_text(written: &str, marks: &[Mark]) -> String {
    let letters: Vec<char> = written.chars().collect();
    let places = |mark: &Mark| mark.start.min(letters.len())..mark.end.min(letters.len());
    let mut dropped = vec![false; letters.len()];
    for mark in marks.iter().filter(|mark| mark.kind == Kind::Deleted) {
        dropped[places(mark)].fill(true);
    }
    let mut replacements = vec![""; letters.len()];
    for mark in marks {
        if let Some(replacement) = mark.replacement()
            && let Some(first) = places(mark).find(|&at| !dropped[at])
        {
            replacements[first] = if mark.continues { "" } else { replacement };
            dropped[places(mark)].fill(true);
        }
    }
    if !dropped.contains(&true) {
        return written.to_owned();
    }
    let mut read = text::indentation(written).to_owned();
    // A dropped word leaves one of the spaces around it.
    let mut follows_drop = false;
    for (at, &letter) in letters.iter().enumerate().skip(read.chars().count()) {
        let is_spare = follows_drop
            && letter.is_whitespace()
            && read.chars().next_back().is_none_or(char::is_whitespace);
        read.push_str(replacements[at]);
        follows_drop = dropped[at] || is_spare;
        read.extend((!follows_drop).then_some(letter));
    }
    read.truncate(read.trim_end().len());
    read
}
