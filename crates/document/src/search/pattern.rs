//! What one word of a query accepts.

use std::collections::BTreeSet;

use super::{fuzzy, spelling::Spelling, terms::Demand};

#[derive(Clone, Debug)]
pub struct Pattern {
    typed: Spelling,
    rule: Rule,
}

#[derive(Clone, Debug)]
enum Rule {
    Exact,
    Prefix,
    Fuzzy(BTreeSet<String>),
}

impl Pattern {
    pub fn new(typed: Spelling, is_prefix: bool, is_fuzzy: bool) -> Self {
        let rule = match is_fuzzy.then(|| fuzzy::spellings(&typed.plain)) {
            _ if is_prefix => Rule::Prefix,
            Some(spellings) if spellings.len() > 1 => Rule::Fuzzy(spellings),
            _ => Rule::Exact,
        };
        Self { typed, rule }
    }

    /// `half` is what the page has of a word that ends on the next. The index finds it only as it was typed.
    pub fn accepts(&self, word: &Spelling, half: Option<&Spelling>) -> bool {
        let fits = |form: &str| match &self.rule {
            Rule::Prefix => self.typed.forms().any(|start| form.starts_with(start)),
            Rule::Fuzzy(spellings) if spellings.contains(form) => true,
            _ => self.typed.forms().any(|typed| typed == form),
        };
        let starts_as_typed = |form: &str| {
            matches!(self.rule, Rule::Prefix) || self.halves().any(|half| half == form)
        };
        word.forms().any(fits) && half.is_none_or(|half| half.forms().any(starts_as_typed))
    }

    /// `None` if it accepts more than was typed.
    pub fn exactly(&self) -> Option<&Spelling> {
        matches!(self.rule, Rule::Exact).then_some(&self.typed)
    }

    pub fn add_to(&self, demand: &mut Demand) {
        let typed = self.typed.forms().map(str::to_owned);
        match &self.rule {
            Rule::Exact => demand.terms.extend(typed),
            Rule::Prefix => demand.prefixes.extend(typed),
            Rule::Fuzzy(spellings) => demand.terms.extend(typed.chain(spellings.iter().cloned())),
        }
    }

    /// Each start of the word as it was typed.
    pub fn halves(&self) -> impl Iterator<Item = &str> {
        (self.typed.forms()).flat_map(|form| form.char_indices().skip(1).map(|(at, _)| &form[..at]))
    }
}
