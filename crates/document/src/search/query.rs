//! What a person asks for: words, `"phrases"` and `prefixes*`, all of which a page must have.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{
    Span, Text,
    pattern::Pattern,
    pieces::{self, Piece, Tie},
    spelling::Spelling,
    terms::{self, Demand},
    words::{self, Place},
};
use crate::text::is_unspaced;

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

/// Phrases, of which a single word is the shortest.
#[derive(Clone, Debug)]
pub struct Query(Vec<Vec<Wanted>>);

/// A word of a phrase. A page may have one such as `co-operate` whole, or in its pieces.
#[derive(Clone, Debug)]
struct Wanted {
    whole: Pattern,
    /// Empty if it has only one.
    pieces: Vec<Pattern>,
}

/// The start of a match, and the place that it has reached.
type Partial = (Vec<Span>, Place);

impl Query {
    pub fn parse(query: &str, is_fuzzy: bool) -> Result<Self, QueryError> {
        let (mut phrases, mut words) = (Vec::new(), 0);
        let parts = query.split(['"', '“', '”', '„']);
        for (part, is_quoted) in parts.zip([false, true].into_iter().cycle()) {
            for text in part.split(|it: char| !is_quoted && it.is_whitespace()) {
                let pieces = pieces::cut(text);
                let counts = |&(at, piece): &(usize, &Piece)| {
                    at == 0 || !piece.spelling.plain.starts_with(is_unspaced)
                };
                words += pieces.iter().enumerate().filter(counts).count();
                if words > if is_fuzzy { MAX_FUZZY_WORDS } else { MAX_WORDS } {
                    return Err(QueryError::TooLong);
                }
                let tied = pieces.chunk_by(|_, next| next.tie != Tie::None);
                let phrase = tied.map(|pieces| Wanted::of(text, pieces, is_fuzzy));
                phrases.push(phrase.collect::<Result<Vec<_>, _>>()?);
            }
        }
        phrases.retain(|phrase| !phrase.is_empty());
        if phrases.is_empty() {
            Err(QueryError::Empty)
        } else {
            Ok(Self(phrases))
        }
    }

    /// What [`Text::terms`] meets, for every page that matches.
    pub fn demands(&self) -> Vec<Demand> {
        let mut demands = Vec::new();
        for phrase in &self.0 {
            for (at, wanted) in phrase.iter().enumerate() {
                let start = demands.len();
                for piece in wanted
                    .pieces
                    .iter()
                    .chain(wanted.pieces.is_empty().then_some(&wanted.whole))
                {
                    let mut demand = Demand::default();
                    piece.add_to(&mut demand);
                    wanted.whole.add_to(&mut demand);
                    demands.push(demand);
                }
                let runs = [1, 2].map(|back| run_demand(&phrase[at.checked_sub(back)?..=at]));
                demands.extend(runs.into_iter().flatten());
                if at + 1 == phrase.len() {
                    for demand in &mut demands[start..] {
                        demand.terms.extend(wanted.halves().map(terms::half));
                    }
                }
            }
        }
        demands
    }

    /// The terms that speak for a page: each word, and the words side by side.
    pub fn telling_terms(&self) -> Demand {
        let mut all = Demand::default();
        for demand in Self(vec![self.0.concat()]).demands() {
            all.terms.extend(
                demand
                    .terms
                    .into_iter()
                    .filter(|term| !term.starts_with(&terms::half(""))),
            );
            all.prefixes.extend(demand.prefixes);
        }
        all
    }

    /// Whether the page breaks off in a word that may be asked for, so that [`Text::continue_on`] is needed.
    pub fn may_go_beyond(&self, text: &Text) -> bool {
        let halves: BTreeSet<_> = text
            .halves()
            .flat_map(|word| word.spelling.forms())
            .collect();
        let mut wanted = self
            .0
            .iter()
            .filter_map(|phrase| phrase.last())
            .flat_map(Wanted::halves);
        wanted.any(|half| halves.contains(half))
    }

    /// Each match, with a span for every line that it touches, in reading order. None unless all phrases match.
    pub fn find(&self, text: &Text) -> Vec<Vec<Span>> {
        let mut found = Vec::new();
        for phrase in &self.0 {
            let first = [&phrase[0].whole]
                .into_iter()
                .chain(phrase[0].pieces.first());
            let starts = text
                .all()
                .filter(|(word, half)| first.clone().any(|it| it.accepts(&word.spelling, *half)));
            let starts: BTreeSet<_> = starts.map(|(word, _)| word.from).collect();
            let before = found.len();
            for start in starts {
                let matches =
                    phrase
                        .iter()
                        .try_fold(vec![(Vec::new(), start)], |reached, wanted| {
                            Some(wanted.after(&reached, text)).filter(|it| !it.is_empty())
                        });
                found.extend(matches.into_iter().flatten().map(|(spans, _)| spans));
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
                Reverse(spans.last().map(|span| (span.line, span.range.end))),
            )
        });
        found.dedup_by_key(|spans| start(spans));
        found
    }
}

impl Wanted {
    fn of(text: &str, pieces: &[Piece], is_fuzzy: bool) -> Result<Self, QueryError> {
        let is_prefix = |piece: &Piece| {
            text[piece.range.end..].starts_with('*')
                && !piece.spelling.plain.starts_with(is_unspaced)
        };
        let whole = pieces.iter().fold(Spelling::default(), |it, next| {
            it.followed_by(&next.spelling)
        });
        let last = &pieces[pieces.len() - 1];
        if is_prefix(last) && last.spelling.plain.chars().nth(1).is_none() {
            return Err(QueryError::ShortPrefix);
        }
        let pattern =
            |piece: &Piece| Pattern::new(piece.spelling.clone(), is_prefix(piece), is_fuzzy);
        Ok(Self {
            whole: Pattern::new(whole, is_prefix(last), is_fuzzy),
            pieces: pieces
                .iter()
                .filter(|_| pieces.len() > 1)
                .map(pattern)
                .collect(),
        })
    }

    /// What a page may have of it, if it ends on the next.
    fn halves(&self) -> impl Iterator<Item = &str> {
        [&self.whole]
            .into_iter()
            .chain(self.pieces.last())
            .flat_map(Pattern::halves)
    }

    fn after(&self, reached: &[Partial], text: &Text) -> Vec<Partial> {
        let mut next = step(reached, &self.whole, text);
        if let Some((first, rest)) = self.pieces.split_first() {
            let start = step(reached, first, text);
            next.extend(
                rest.iter()
                    .fold(start, |reached, piece| step(&reached, piece, text)),
            );
        }
        next
    }
}

fn step(reached: &[Partial], pattern: &Pattern, text: &Text) -> Vec<Partial> {
    let mut next: Vec<Partial> = Vec::new();
    for (spans, place) in reached {
        for (word, half) in text.at(*place) {
            if pattern.accepts(&word.spelling, half) && next.iter().all(|(_, to)| *to != word.to) {
                let mut spans = spans.clone();
                words::extend(&mut spans, &word.spans);
                next.push((spans, word.to));
            }
        }
    }
    next
}

/// For neighbours that every matching page has filed as a run.
fn run_demand(words: &[Wanted]) -> Option<Demand> {
    let mut runs = vec![Vec::new()];
    for wanted in words {
        let forms = wanted
            .whole
            .exactly()
            .filter(|_| wanted.pieces.is_empty())?
            .forms();
        if words.len() > 2 && !forms.clone().all(terms::is_short) {
            return None;
        }
        let longer = |run: &Vec<_>| {
            forms
                .clone()
                .map(|form| [&run[..], &[form]].concat())
                .collect::<Vec<_>>()
        };
        runs = runs.iter().flat_map(longer).collect();
    }
    Some(Demand {
        terms: runs.iter().map(|run| terms::run(run)).collect(),
        ..Demand::default()
    })
}
