//! The terms under which an index files a page.
//!
//! They depend on that page alone, so no change to its neighbours can outdate them. A word that goes on on the next page
//! is filed by its first half, and a query asks for each half that its words could start with.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::{Text, words::Word};

/// For a page whose marks have values, whatever those say. No word starts with `#`.
pub(super) const MARK_VALUES: &str = "#marks";

/// A page must be filed under one of the terms, or under one that starts with one of the prefixes.
#[derive(Clone, Debug, Default)]
pub struct Demand {
    pub terms: BTreeSet<String>,
    pub prefixes: BTreeSet<String>,
}

impl Text {
    /// Its words, and its runs of two neighbours or of three short ones. Without the runs, a phrase of common words would
    /// match every page.
    pub fn terms(&self) -> BTreeSet<String> {
        let halves = self.halves().flat_map(|word| word.spelling.forms());
        let mut terms: BTreeSet<_> = halves.map(half).collect();
        terms.extend(self.has_mark_values.then(|| MARK_VALUES.to_owned()));
        let after = |word: &Word| {
            let next = self.at(word.to).map(|(next, _)| next);
            next.flat_map(|next| next.spelling.forms().map(move |form| (next, form)))
        };
        for (word, _) in self.all() {
            for first in word.spelling.forms() {
                terms.insert(first.to_owned());
                for (next, second) in after(word) {
                    terms.insert(run(&[first, second]));
                    if is_short(first) && is_short(second) {
                        let thirds = after(next).filter(|(_, third)| is_short(third));
                        terms.extend(thirds.map(|(_, third)| run(&[first, second, third])));
                    }
                }
            }
        }
        terms
    }
}

/// As the commonest words are.
pub(super) fn is_short(word: &str) -> bool {
    word.chars().count() <= 4
}

/// No word starts with a hyphen.
pub(super) fn half(start: &str) -> String {
    format!("-{start}")
}

/// One of 2¹⁸, which keeps the index small and lets through one wrong page in several hundred. No word starts with `#`.
pub(super) fn run(words: &[&str]) -> String {
    let digest = Sha256::digest(words.join(" "));
    std::iter::once('#')
        .chain(digest[..3].iter().map(|byte| char::from(b'0' + byte % 64)))
        .collect()
}
