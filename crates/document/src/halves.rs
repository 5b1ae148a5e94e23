//! What an OCR file says of a word that is broken over two lines, beyond what their text shows.
//!
//! Each line holds only its own share of the word. So one that is published tells nothing of the other, and a correction
//! of either is followed.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Halves {
    /// The line's first word ends a broken one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Half>,
    /// Its last word begins one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<Half>,
}

/// `Zuk-` and `ker` make `Zucker`: the first is written `Zuk`, and read `Zuc`. It holds while the line has it so written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Half {
    pub written: String,
    pub read: String,
}

fn is_sign(character: char) -> bool {
    character.is_whitespace()
        || character.is_ascii_punctuation()
        || "¬\u{ad}⸗«»".contains(character)
        || ('\u{2010}'..='\u{2027}').contains(&character)
}

impl Half {
    /// `second` is the other half, if it is at hand.
    pub fn first(written: &str, second: Option<&str>, whole: &str) -> Self {
        let (written, whole) = (written.trim_matches(is_sign), whole.trim_matches(is_sign));
        let rest = second.and_then(|it| whole.strip_suffix(it.trim_matches(is_sign)));
        let as_long = || whole.chars().take(written.chars().count()).collect();
        Self::new(written, rest.map_or_else(as_long, Into::into))
    }

    pub fn second(written: &str, first: Option<&Self>, whole: &str) -> Self {
        let (written, whole) = (written.trim_matches(is_sign), whole.trim_matches(is_sign));
        let rest = first.and_then(|it| whole.strip_prefix(&it.read));
        let skipped = whole
            .chars()
            .count()
            .saturating_sub(written.chars().count());
        Self::new(
            written,
            rest.map_or_else(|| whole.chars().skip(skipped).collect(), Into::into),
        )
    }

    fn new(written: &str, read: String) -> Self {
        Self {
            written: written.into(),
            read: if read.is_empty() {
                written.into()
            } else {
                read
            },
        }
    }
}

impl Halves {
    /// The half that the line still starts with, and its bytes.
    pub fn at_start(&self, line: &str) -> Option<(Range<usize>, &Half)> {
        let (half, text) = (self.start.as_ref()?, line.trim_start_matches(is_sign));
        let (start, rest) = (line.len() - text.len(), text.strip_prefix(&half.written)?);
        (!rest.starts_with(char::is_alphanumeric))
            .then(|| (start..start + half.written.len(), half))
    }

    pub fn at_end(&self, line: &str) -> Option<(Range<usize>, &Half)> {
        let (half, text) = (self.end.as_ref()?, line.trim_end_matches(is_sign));
        let rest = text.strip_suffix(&half.written)?;
        (!rest.ends_with(char::is_alphanumeric)).then_some((rest.len()..text.len(), half))
    }
}
