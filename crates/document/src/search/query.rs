//! What a person asks for: words, `"phrases"` and `prefixes*`, all of which a page must have.

use std::collections::BTreeSet;

use super::{Span, Text, fuzzy, run_terms, tokens};

const MAX_WORDS: usize = 32;
/// Each has several hundred spellings.
const MAX_FUZZY_WORDS: usize = 4;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    #[error("the query has no word to look for")]
    Empty,
    #[error("a query has at most {MAX_WORDS} words, and a fuzzy one at most {MAX_FUZZY_WORDS}")]
    TooLong,
    #[error("a prefix needs at least two letters before its *")]
    ShortPrefix,
}

/// What one word of the page must be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    AnyOf(BTreeSet<String>),
    Prefix(String),
}

impl Term {
    fn accepts(&self, word: &str) -> bool {
        match self {
            Self::AnyOf(spellings) => spellings.contains(word),
            Self::Prefix(start) => word.starts_with(start),
        }
    }

    fn exactly(&self) -> Option<&str> {
        match self {
            Self::AnyOf(spellings) if spellings.len() == 1 => spellings.first().map(String::as_str),
            _ => None,
        }
    }
}

/// Phrases, of which a single word is the shortest.
#[derive(Clone, Debug)]
pub struct Query(Vec<Vec<Term>>);

impl Query {
    pub fn parse(query: &str, is_fuzzy: bool) -> Result<Self, QueryError> {
        let (mut phrases, mut words) = (Vec::new(), 0);
        for (part, is_quoted) in query
            .split(['"', '“', '”', '„'])
            .zip([false, true].into_iter().cycle())
        {
            for text in if is_quoted {
                vec![part]
            } else {
                part.split_whitespace().collect()
            } {
                let mut phrase = Vec::new();
                for token in tokens::of_line(0, text) {
                    let is_unspaced = token.folded.starts_with(crate::text::is_unspaced);
                    words += usize::from(!is_unspaced || phrase.is_empty());
                    phrase.push(
                        match text[token.spans[0].range.end..].starts_with('*') && !is_unspaced {
                            _ if words > if is_fuzzy { MAX_FUZZY_WORDS } else { MAX_WORDS } => {
                                return Err(QueryError::TooLong);
                            }
                            true if token.folded.chars().nth(1).is_none() => {
                                return Err(QueryError::ShortPrefix);
                            }
                            true => Term::Prefix(token.folded),
                            false if is_fuzzy => Term::AnyOf(fuzzy::spellings(&token.folded)),
                            false => Term::AnyOf([token.folded].into()),
                        },
                    );
                }
                phrases.extend((!phrase.is_empty()).then_some(phrase));
            }
        }
        if phrases.is_empty() {
            Err(QueryError::Empty)
        } else {
            Ok(Self(phrases))
        }
    }

    /// What [`Text::terms`] has, for every page that matches.
    pub fn terms(&self) -> Vec<Term> {
        let runs = self
            .0
            .iter()
            .flat_map(|phrase| run_terms(&phrase.iter().map(Term::exactly).collect::<Vec<_>>()));
        self.0
            .iter()
            .flatten()
            .cloned()
            .chain(runs.map(|run| Term::AnyOf([run].into())))
            .collect()
    }

    /// Each match, with a span for every line that it touches, in reading order. None unless all phrases match.
    pub fn find(&self, text: &Text) -> Vec<Vec<Span>> {
        let mut found = Vec::new();
        for phrase in &self.0 {
            let before = found.len();
            let runs = text
                .readings
                .iter()
                .flat_map(|tokens| tokens.windows(phrase.len()));
            for run in runs.filter(|run| {
                phrase
                    .iter()
                    .zip(*run)
                    .all(|(term, token)| term.accepts(&token.folded))
            }) {
                let spans: Vec<_> = run.iter().flat_map(|token| &token.spans).collect();
                let of_line = |spans: &[&Span]| Span {
                    line: spans[0].line,
                    range: spans[0].range.start..spans[spans.len() - 1].range.end,
                };
                found.push(
                    spans
                        .chunk_by(|one, next| one.line == next.line)
                        .map(of_line)
                        .collect::<Vec<_>>(),
                );
            }
            if found.len() == before {
                return Vec::new();
            }
        }
        // Of those that start together, the longest stays.
        let start = |spans: &Vec<Span>| (spans[0].line, spans[0].range.start);
        found.sort_by_key(|spans| {
            (
                start(spans),
                std::cmp::Reverse(spans.last().map(|span| (span.line, span.range.end))),
            )
        });
        found.dedup_by_key(|spans| start(spans));
        found
    }
}
