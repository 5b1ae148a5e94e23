use std::borrow::Cow;

use indexmap::IndexMap;

/// What a reader repaired or left out: one entry for each kind of flaw, however often the file repeats it.
#[derive(Default)]
pub(crate) struct Warnings(IndexMap<Cow<'static, str>, Seen>);

struct Seen {
    first: usize,
    count: usize,
}

impl Warnings {
    /// `place` is the number of the page or Canvas.
    pub fn add(&mut self, message: impl Into<Cow<'static, str>>, place: usize) {
        self.0
            .entry(message.into())
            .or_insert(Seen {
                first: place,
                count: 0,
            })
            .count += 1;
    }

    /// `unit` names what the places count.
    pub fn into_messages(self, unit: &str) -> Vec<String> {
        let message = |(message, Seen { first, count })| match count {
            1 => format!("{unit} {first}: {message}"),
            _ => format!("{unit} {first}: {message} ({count} times in all)"),
        };
        self.0.into_iter().map(message).collect()
    }
}
