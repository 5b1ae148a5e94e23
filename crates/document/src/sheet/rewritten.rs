//! Telling that a cell is what a spreadsheet makes of a text, by taking it for a number or a date.

use super::{
    cell::{Cell, Kind},
    date::Date,
};

/// A spreadsheet keeps so many digits of a number.
pub const DIGITS: usize = 15;

/// What a text has in common with all that a spreadsheet may make of it.
#[derive(PartialEq, Eq, Hash)]
pub enum Gist {
    Number(u64),
    Day { month: u32, day: u32 },
}

impl Gist {
    pub fn all_of(text: &str) -> Vec<Self> {
        let date = Date::read(text);
        let days = date
            .iter()
            .flat_map(|date| &date.readings)
            .map(|it| Self::Day {
                month: it.month,
                day: it.day.unwrap_or(1),
            });
        let number = number(text).map(|it| Self::Number(it.to_bits()));
        number.into_iter().chain(days).collect()
    }
}

impl Cell {
    /// Whether it looks like anything that a spreadsheet writes of its own. None writes `007` or `1.10` unasked.
    pub fn may_be_rewritten(&self) -> bool {
        let is_date = || Date::read(&self.text).is_some_and(|it| it.is_as_saved);
        self.kind != Kind::Text && (self.number().is_some() || is_date())
    }

    /// As `7` is of `007`, `1.1` of `1.10`, and `04-Mar` of `3-4`.
    pub fn is_rewriting_of(&self, original: &str) -> bool {
        let is_same_date = || {
            Date::read(original)?
                .becomes(&self.text, self.kind == Kind::Value)
                .then_some(())
        };
        self.kind != Kind::Text
            && self.text != original
            && (self.number().is_some_and(|it| Some(it) == number(original))
                || is_same_date().is_some())
    }

    fn number(&self) -> Option<f64> {
        let is_plain = |number: &f64| number.to_string() == self.text.replace(',', ".");
        number(&self.text).filter(|it| self.kind == Kind::Value || is_plain(it))
    }
}

/// With a decimal point or comma.
fn number(text: &str) -> Option<f64> {
    if text.is_empty()
        || !text
            .chars()
            .all(|it| it.is_ascii_digit() || "+-.,eE".contains(it))
    {
        return None;
    }
    let zeros = text.len() - text.trim_start_matches('0').len();
    let kept = match text.split_at_checked(zeros + DIGITS) {
        Some((kept, lost)) if text.bytes().all(|it| it.is_ascii_digit()) => {
            kept.to_owned() + &"0".repeat(lost.len())
        }
        _ => text.replace(',', "."),
    };
    kept.parse().ok().filter(|it: &f64| it.is_finite())
}
