//! Text that is looked for letter by letter, so that it can be replaced.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::{Demand, Query, terms::MARK_VALUES};
use crate::text::is_unspaced;

/// A letter matches with all its accents, however Unicode spells them, and never a part of one.
#[derive(Clone, Debug)]
pub struct Literal {
    text: String,
    letters: Vec<String>,
    ignore_case: bool,
    inside_words: bool,
}

impl Literal {
    pub fn new(text: &str, ignore_case: bool, inside_words: bool) -> Self {
        let letters = text.graphemes(true);
        Self {
            text: text.to_owned(),
            letters: letters.map(|it| spelling(it, ignore_case)).collect(),
            ignore_case,
            inside_words,
        }
    }

    /// What the index has for every page that matches. It knows neither signs nor parts of words.
    pub fn demands(&self) -> Vec<Demand> {
        let is_plain = |letter: char| letter.is_alphanumeric() || letter == ' ';
        let are_words = !self.inside_words && self.text.chars().all(is_plain);
        let query = Query::parse(&self.text, false).ok().filter(|_| are_words);
        let mut demands = query.map(|query| query.demands()).unwrap_or_default();
        for demand in &mut demands {
            demand.terms.insert(MARK_VALUES.to_owned());
        }
        demands
    }

    /// In bytes. No two overlap.
    pub fn find(&self, line: &str) -> Vec<Range<usize>> {
        let letters: Vec<_> = line.grapheme_indices(true).collect();
        let start_of = |at: usize| letters.get(at).map_or(line.len(), |&(start, _)| start);
        let is_in_word = |at: usize| letters.get(at).is_some_and(|&(_, it)| joins_a_word(it));
        let may_part =
            |at: usize| self.inside_words || at == 0 || !(is_in_word(at - 1) && is_in_word(at));
        let (mut found, mut at) = (Vec::new(), 0);
        while let Some(run) = letters.get(at..at + self.letters.len().max(1)) {
            let end = at + run.len();
            if self.is_spelt_by(run.iter().map(|&(_, it)| it)) && may_part(at) && may_part(end) {
                found.push(start_of(at)..start_of(end));
                at = end;
            } else {
                at += 1;
            }
        }
        found
    }

    pub fn is(&self, text: &str) -> bool {
        self.is_spelt_by(text.graphemes(true))
    }

    fn is_spelt_by<'a>(&self, mut letters: impl Iterator<Item = &'a str>) -> bool {
        let is_same = |wanted: &str, letter: &str| match (letter.is_ascii(), self.ignore_case) {
            (true, true) => letter.eq_ignore_ascii_case(wanted),
            (true, false) => letter == wanted,
            (false, _) => spelling(letter, self.ignore_case) == wanted,
        };
        let mut wanted = self.letters.iter();
        wanted.all(|wanted| letters.next().is_some_and(|letter| is_same(wanted, letter)))
            && letters.next().is_none()
    }
}

fn spelling(letter: &str, ignore_case: bool) -> String {
    if ignore_case {
        letter.to_lowercase().replace('ς', "σ").nfc().collect()
    } else {
        letter.nfc().collect()
    }
}

fn joins_a_word(letter: &str) -> bool {
    letter == "\u{ad}"
        || letter.starts_with(char::is_alphanumeric) && !letter.starts_with(is_unspaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(line: &'a str, text: &str, [case, inside]: [bool; 2]) -> Vec<&'a str> {
        let matches = Literal::new(text, case, inside).find(line);
        matches.into_iter().map(|range| &line[range]).collect()
    }

    #[test]
    fn whole_words_match_in_their_case_unless_more_is_asked_for() {
        let line = "Ann, ANN's anna (Ann) Anne";

        assert_eq!(found(line, "Ann", [false, false]), ["Ann", "Ann"]);
        assert_eq!(found(line, "Ann", [true, false]), ["Ann", "ANN", "Ann"]);
        assert_eq!(found(line, "Ann", [false, true]).len(), 3);
        assert_eq!(found("aaaaa", "aa", [false, true]).len(), 2);
        assert_eq!(found("a.b &c.", ".", [false, false]).len(), 2);
        assert_eq!(found("東京へ", "京", [false, false]), ["京"]);
    }

    #[test]
    fn an_accent_counts_however_it_is_spelt() {
        let line = "e\u{301}te\u{301} ete Été";

        assert_eq!(
            found(line, "été", [true, false]),
            ["e\u{301}te\u{301}", "Été"]
        );
        assert_eq!(found(line, "e", [false, true]).len(), 2);
    }
}
