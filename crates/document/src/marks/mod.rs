//! What an editor says about stretches of a line. Marks stand beside the text, which stays plain.

mod moving;
mod nesting;
mod pieces;
mod reading;
mod replacing;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::BTreeMap, ops::Range};

pub use moving::follow;
pub use nesting::{Stretch, nest};
pub use pieces::{Piece, at_end, end_strays, gathered};
pub use reading::reading_text;
pub use replacing::through;
use serde::{Deserialize, Serialize};

/// On one line.
pub const MAX_MARKS: usize = 500;
/// On one character. It bounds how often overlapping marks cut each other when they are nested.
pub const MAX_DEPTH: usize = 20;
pub const MAX_NAME_CHARACTERS: usize = 64;
pub const MAX_VALUE_CHARACTERS: usize = 1000;
pub const MAX_PROPERTIES: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    #[serde(rename = "type")]
    pub kind: Kind,
    /// In characters (code points) of the line's text.
    pub start: usize,
    /// After `start`, or equal to it for a gap where nothing is written.
    pub end: usize,
    /// An expansion, a correction, the normal form of a name or date, or the reason for a gap or a doubt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Whatever else an imported tag said.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
    /// It is the rest of a mark that began on the line before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
}

#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::AsRefStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Deleted,
    Added,
    Unclear,
    Gap,
    Supplied,
    Abbreviation,
    Error,
    Superscript,
    Underline,
    Person,
    Place,
    Date,
    /// A project's own tag.
    #[serde(untagged)]
    #[strum(default, transparent)]
    Own(String),
}

impl Kind {
    /// Whether it tells how the letters look, which an engine can say too.
    pub fn is_style(&self) -> bool {
        let styles = [
            "superscript",
            "subscript",
            "underline",
            "bold",
            "italic",
            "smallCaps",
            "textStyle",
        ];
        styles.contains(&self.as_ref())
    }
}

impl Mark {
    pub fn new(kind: Kind, range: Range<usize>) -> Self {
        Self {
            kind,
            start: range.start,
            end: range.end,
            value: None,
            properties: BTreeMap::new(),
            continues: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// What a reading text has in place of the marked letters.
    pub fn replacement(&self) -> Option<&str> {
        let replaces = matches!(self.kind, Kind::Abbreviation | Kind::Error);
        let value = self.value.as_deref();
        value.filter(|value| replaces && !value.trim().is_empty())
    }

    /// Its value, and those of its properties.
    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.value.iter().chain(self.properties.values())
    }

    /// Whether the two say the same of their stretches.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.kind, &self.value, &self.properties)
            == (&other.kind, &other.value, &other.properties)
    }

    /// `length` is the line's, in characters.
    pub fn check(&self, length: usize) -> Result<(), String> {
        let is_long = |value: &String| value.chars().count() > MAX_VALUE_CHARACTERS;
        if self.start > self.end || self.end > length || self.is_empty() && self.kind != Kind::Gap {
            Err(format!(
                "a mark must lie within the line's {length} characters, and only a gap may be empty"
            ))
        } else if !is_name(self.kind.as_ref()) || !self.properties.keys().all(|key| is_name(key)) {
            Err(format!(
                "a mark's type and its properties' names have 1 to {MAX_NAME_CHARACTERS} letters, digits, `_`, `-` or `.`"
            ))
        } else if self.properties.len() > MAX_PROPERTIES || self.values().any(is_long) {
            Err(format!(
                "a mark has at most {MAX_PROPERTIES} properties, and values of up to {MAX_VALUE_CHARACTERS} characters"
            ))
        } else {
            Ok(())
        }
    }
}

pub fn is_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '.');
    (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) && name.chars().all(is_allowed)
}

/// Whether these can be the marks of a line with this text.
pub fn check(marks: &[Mark], text: &str) -> Result<(), String> {
    let depth = |at: usize| {
        let covering = |mark: &&Mark| (mark.start..mark.end).contains(&at);
        marks.iter().filter(covering).count()
    };
    if marks.len() > MAX_MARKS || marks.iter().any(|mark| depth(mark.start) > MAX_DEPTH) {
        return Err(format!(
            "a line has at most {MAX_MARKS} marks, and {MAX_DEPTH} on one character"
        ));
    }
    let length = text.chars().count();
    marks.iter().try_for_each(|mark| mark.check(length))
}

/// In the order in which marks are kept, outer before inner, and without repeats.
pub fn sorted(mut marks: Vec<Mark>) -> Vec<Mark> {
    fn place(mark: &Mark) -> (usize, Reverse<usize>, &str) {
        (mark.start, Reverse(mark.end), mark.kind.as_ref())
    }
    marks.sort_by(|a, b| place(a).cmp(&place(b)));
    let mut kept: Vec<Mark> = Vec::with_capacity(marks.len());
    for mark in marks {
        let mut alike = kept.iter().rev().take_while(|it| place(it) == place(&mark));
        if !alike.any(|it| *it == mark) {
            kept.push(mark);
        }
    }
    kept
}

/// The characters of `text` that a range of its bytes holds.
pub fn characters(text: &str, bytes: Range<usize>) -> Range<usize> {
    let start = text[..bytes.start].chars().count();
    start..start + text[bytes].chars().count()
}

/// The bytes of `text` that hold a range of its characters.
pub fn bytes(text: &str, characters: Range<usize>) -> Range<usize> {
    let byte = |at| {
        text.char_indices()
            .nth(at)
            .map_or(text.len(), |(byte, _)| byte)
    };
    byte(characters.start)..byte(characters.end)
}
