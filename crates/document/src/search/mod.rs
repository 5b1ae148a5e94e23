//! Finding words in a page's lines, and the terms under which an index files a page so that it is found.
//!
//! The index only narrows the pages to look at. [`Query::find`] decides, and says where.

mod breaks;
mod fuzzy;
mod literal;
mod mufi;
mod pattern;
mod pieces;
mod query;
mod spelling;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod words;

use std::{collections::BTreeMap, ops::Range};

pub use literal::Literal;
pub use query::{Query, QueryError};
use serde::{Deserialize, Serialize};
pub use spelling::fold;
pub use terms::Demand;
pub use text::Text;

/// How many pages on a broken word may end, since a blank side or a plate may lie between.
pub const PAGES_AHEAD: i32 = 3;

/// A stretch of one line, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub line: usize,
    pub range: Range<usize>,
}

/// Each line that has one of the spans, with its stretches in order and apart.
pub fn by_line(mut spans: Vec<Span>) -> BTreeMap<usize, Vec<Range<usize>>> {
    spans.sort_by_key(|span| span.range.start);
    let mut lines = BTreeMap::<_, Vec<Range<usize>>>::new();
    for Span { line, range } in spans {
        let ranges = lines.entry(line).or_default();
        match ranges.last_mut() {
            Some(last) if range.start < last.end => last.end = last.end.max(range.end),
            _ => ranges.push(range),
        }
    }
    lines
}

/// What a search knows of a line beside its text. The index stores this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    /// It stands apart from the running text, as a marginal note or a page number does.
    pub is_aside: bool,
    /// Its last word goes on, even if no hyphen shows that.
    pub ends_in_half: bool,
    pub aliases: Vec<Alias>,
    /// A replacement looks in those too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_mark_values: bool,
}

/// Other words by which a stretch of a line is found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alias {
    /// In bytes.
    pub range: Range<usize>,
    pub text: String,
}
