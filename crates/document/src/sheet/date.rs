//! The dates that a spreadsheet may see in a text, in any country's settings.

use chrono::{Datelike, Days, NaiveDate};

use crate::search::fold;

/// How each month starts in the languages of western Europe.
const MONTHS: [&str; 12] = [
    "jan gen ene",
    "feb fev",
    "mar mrz mrt maa",
    "apr avr abr",
    "may mai maj mei mag",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt ott out",
    "nov",
    "dec dez dic des",
];
/// A year that a spreadsheet adds to a day is the present one, so it is no earlier than this.
const RECENT: u32 = 2010;

pub struct Date {
    pub readings: Vec<Reading>,
    /// Whether a spreadsheet saves dates so.
    pub is_as_saved: bool,
    is_iso: bool,
    /// Three numbers, of which the last is the year.
    is_local: bool,
    is_padded: bool,
}

#[derive(Clone, Copy)]
pub struct Reading {
    /// Below 100 without its century.
    year: Option<u32>,
    pub month: u32,
    pub day: Option<u32>,
    is_month_first: bool,
}

impl Date {
    pub fn read(text: &str) -> Option<Self> {
        let text = text
            .rsplit_once(' ')
            .filter(|(_, time)| time.contains(':'))
            .map_or(text, |(date, _)| date);
        let parts = text
            .split(['-', '/', '.', ',', ' '])
            .filter(|it| !it.is_empty());
        let parts: Vec<_> = parts.take(4).collect();
        let orders: &[&str] = match parts.len() {
            2 => &["md", "dm", "my", "ym"],
            3 => &["ymd", "dmy", "mdy"],
            _ => return None,
        };
        let readings: Vec<_> = orders
            .iter()
            .filter_map(|order| Reading::of(order, &parts))
            .collect();
        let is_numeric = parts.iter().all(|it| digits(it).is_some());
        let is_whole = is_numeric && parts.len() == 3;
        let lengths: Vec<_> = parts.iter().map(|it| it.chars().count()).collect();
        let is_short = |it: &&str| it.chars().count() <= if digits(it).is_some() { 2 } else { 5 };
        (!readings.is_empty()).then(|| Self {
            readings,
            is_as_saved: is_whole && (lengths[0] == 4 || lengths[2] > 1)
                || !is_numeric && parts.iter().all(is_short),
            is_iso: is_whole && lengths == [4, 2, 2] && text.contains('-'),
            is_local: is_whole && lengths[0] < 4,
            is_padded: lengths.iter().all(|&it| it > 1),
        })
    }

    /// Whether a spreadsheet may save it as `cell`. `is_value` says that the cell is known to be no text.
    pub fn becomes(&self, cell: &str, is_value: bool) -> bool {
        let Some(saved) =
            Self::read(cell).or_else(|| self.is_iso.then(|| Self::of_day_number(cell))?)
        else {
            return false;
        };
        let fits = |old: &Reading, new: &Reading| {
            let years_fit = match (old.year, new.year) {
                (Some(old), Some(new)) => {
                    old == new || old.min(new) < 100 && old % 100 == new % 100
                }
                (None, Some(new)) => {
                    new >= RECENT || saved.is_padded && (RECENT % 100..100).contains(&new)
                }
                (old, None) => old.is_none(),
            };
            // People write dates out as ISO on purpose, and no spreadsheet swaps a day and a month.
            let is_meant = saved.is_iso && !is_value && old.year.is_some()
                || self.is_local && saved.is_local && old.is_month_first != new.is_month_first;
            years_fit
                && !is_meant
                && old.month == new.month
                && (old.day == new.day || (old.day, new.day) == (None, Some(1)))
        };
        saved.is_as_saved
            && self
                .readings
                .iter()
                .any(|old| saved.readings.iter().any(|new| fits(old, new)))
    }

    /// What is left of a date whose cell is then formatted as text.
    fn of_day_number(cell: &str) -> Option<Self> {
        let days = Days::new(digits(cell)?.into());
        let date = NaiveDate::from_ymd_opt(1899, 12, 30)?.checked_add_days(days)?;
        Self::read(&format!("{}/{}/{}", date.year(), date.month(), date.day()))
    }
}

impl Reading {
    fn of(order: &str, parts: &[&str]) -> Option<Self> {
        let part = |letter| order.find(letter).map(|at| parts[at]);
        let within =
            |part: &str, last| digits(part).filter(|it| part.len() <= 2 && (1..=last).contains(it));
        let month = part('m')?;
        Some(Self {
            month: within(month, 12).or_else(|| month_named(month))?,
            day: match part('d') {
                Some(day) => Some(within(day, 31)?),
                None => None,
            },
            year: match part('y') {
                Some(year) => Some(digits(year).filter(|_| year.len() != 3 && year.len() <= 4)?),
                None => None,
            },
            is_month_first: order.starts_with('m'),
        })
    }
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn month_named(name: &str) -> Option<u32> {
    let name = fold(name);
    let is_named = |starts: &str| starts.split(' ').any(|start| name.starts_with(start));
    let found = (1..).zip(MONTHS).find(|(_, starts)| is_named(starts));
    found
        .map(|(month, _)| month)
        .filter(|_| name.chars().all(char::is_alphabetic))
}
