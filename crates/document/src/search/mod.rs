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
        let apart: Vec<_> = lines
            .iter()
            .enumerate()
            .flat_map(|(number, line)| tokens::of_line(number, line))
            .collect();
        let joined = tokens::join_hyphenated(&lines, &apart);
        Self {
            readings: std::iter::once(apart).chain(joined).collect(),
        }
    }

    /// Every word, with repeats.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.readings
            .last()
            .into_iter()
            .flatten()
            .map(|token| token.folded.as_str())
    }

    /// Its words, and its runs of neighbours. Without the runs, a phrase of common words would match every page.
    pub fn terms(&self) -> BTreeSet<String> {
        let words = self
            .readings
            .iter()
            .flatten()
            .map(|token| token.folded.clone());
        let runs = self.readings.iter().flat_map(|tokens| {
            run_terms(
                &tokens
                    .iter()
                    .map(|token| Some(token.folded.as_str()))
                    .collect::<Vec<_>>(),
            )
        });
        words.chain(runs).collect()
    }
}

/// For each two neighbours, and each three short ones, which are the commonest words. `None` is a word that may vary.
fn run_terms(words: &[Option<&str>]) -> Vec<String> {
    let is_short = |word: &Option<&str>| word.is_some_and(|word| word.chars().count() <= 4);
    let runs = words
        .windows(2)
        .chain(words.windows(3).filter(|run| run.iter().all(is_short)));
    runs.filter_map(|run| Some(run_term(&run.iter().copied().collect::<Option<Vec<_>>>()?)))
        .collect()
}

/// One of 2¹⁸, which keeps the index small and lets through one wrong page in several hundred. No word starts with `#`.
fn run_term(words: &[&str]) -> String {
    let digest = Sha256::digest(words.join(" "));
    std::iter::once('#')
        .chain(digest[..3].iter().map(|byte| char::from(b'0' + byte % 64)))
        .collect()
}
