//! Whether a page says anything new, however a client has spelled its JSON.

use super::{Envelope, Page, annotation::Item, json::Json};

/// Up to this many characters, a number survives being read as a double.
const EXACT_DIGITS: usize = 16;

impl Page {
    /// The order of keys and the spelling of numbers aside.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.is_same_in(other, Item::clone)
    }

    pub fn is_same_but_for_notes(&self, other: &Self) -> bool {
        self.is_same_in(other, |item| item.edit().without_notes().finish())
    }

    /// `compared` gives what counts of an annotation.
    fn is_same_in(&self, other: &Self, compared: impl Fn(&Item) -> Item) -> bool {
        let whole = |envelope: &Envelope| [envelope.head.as_str(), &envelope.tail].concat();
        let mut pairs = self.items.iter().zip(other.items.iter());
        self.items.len() == other.items.len()
            && pairs.all(|(one, other)| {
                one.is_identical(other) || is_same_text(&compared(one).json, &compared(other).json)
            })
            && is_same_text(&whole(&self.envelope), &whole(&other.envelope))
    }
}

fn is_same_text(one: &str, other: &str) -> bool {
    one == other
        || Json::parse(one)
            .is_ok_and(|one| Json::parse(other).is_ok_and(|other| is_same(one, other)))
}

fn is_same(one: Json<'_>, other: Json<'_>) -> bool {
    match (one, other) {
        (Json::Object(mut one), Json::Object(mut other)) if one.len() == other.len() => {
            one.sort_by(|a, b| a.0.cmp(&b.0));
            other.sort_by(|a, b| a.0.cmp(&b.0));
            one.into_iter()
                .zip(other)
                .all(|((name, one), (other_name, other))| name == other_name && is_same(one, other))
        }
        (Json::Array(one), Json::Array(other)) if one.len() == other.len() => one
            .into_iter()
            .zip(other)
            .all(|(one, other)| is_same(one, other)),
        (Json::Literal(one), Json::Literal(other)) => {
            let number = |text: &str| {
                text.parse::<f64>()
                    .ok()
                    .filter(|it| it.is_finite() && text.len() <= EXACT_DIGITS)
            };
            one == other || number(&one).is_some_and(|one| number(&other) == Some(one))
        }
        (one, other) => one == other,
    }
}
