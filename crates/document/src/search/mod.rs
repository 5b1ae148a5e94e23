//! Finding words in a page's lines, and the terms under which an index files a page so that it is found.
//!
//! The index only narrows the pages to look at. [`Query::find`] decides, and says where.

mod fuzzy;
mod query;
#[cfg(test)]
mod tests;
mod tokens;

use std::{collections::BTreeSet, ops::Range};

pub use query::{Query, QueryError, Term};
use sha2::{Digest, Sha256};
use tokens::Token;
pub use tokens::fold;

/// A stretch of one line, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub line: usize,
    pub range: Range<usize>,
}

/// The lines of a page, as they are compared.
pub struct Text {
    /// With each line's last word as it stands and, if any has a hyphen, with those joined to what follows. Nothing
    /// tells `manu-script` from `well-known`.
    readings: Vec<Vec<Token>>,
}

impl Text {
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let lines: Vec<_> = lines.into_iter().collect();
        let apart: Vec<_> = lines.iter().enumerate().flat_map(|(number, line)| tokens::of_line(number, line)).collect();
        let joined = tokens::join_hyphenated(&lines, &apart);
        Self { readings: std::iter::once(apart).chain(joined).collect() }
    }

    /// Every word, with repeats.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.readings.last().into_iter().flatten().map(|token| token.folded.as_str())
    }

    /// Its words, and its pairs of neighbours. Without the pairs, a phrase of common words would match every page.
    pub fn terms(&self) -> BTreeSet<String> {
        let words = self.readings.iter().flatten().map(|token| token.folded.clone());
        let pairs = self.readings.iter().flat_map(|tokens| tokens.windows(2));
        words.chain(pairs.map(|pair| pair_term(&pair[0].folded, &pair[1].folded))).collect()
    }
}

/// One of 2¹⁸, which keeps the index small and lets through one wrong page in several hundred. No word starts with `#`.
fn pair_term(first: &str, second: &str) -> String {
    let digest = Sha256::new().chain_update(first).chain_update(" ").chain_update(second).finalize();
    std::iter::once('#').chain(digest[..3].iter().map(|byte| char::from(b'0' + byte % 64))).collect()
}
