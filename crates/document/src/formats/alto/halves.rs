//! `SUBS_CONTENT`, which gives a broken word whole.

use crate::{
    formats::xml::Element,
    halves::{Half, Halves},
};

const MAX_WORD_BYTES: usize = 200;

/// `before` and `after` are its neighbours in the block. What the text shows by itself is left out.
pub(super) fn read(
    before: Option<&Element<'_>>,
    line: &Element<'_>,
    after: Option<&Element<'_>>,
) -> Halves {
    let first = |line: &Element<'_>, next: Option<&Element<'_>>| {
        let (written, whole) = part(line, "HypPart1")?;
        let second = next.and_then(|next| part(next, "HypPart2"));
        Some(Half::first(
            &written,
            second.as_ref().map(|(written, _)| &**written),
            &whole,
        ))
    };
    let start = part(line, "HypPart2").map(|(written, whole)| {
        let first = before.and_then(|before| first(before, Some(line)));
        Half::second(&written, first.as_ref(), &whole)
    });
    let is_respelled = |half: &Half| half.read != half.written;
    Halves {
        start: start.filter(is_respelled),
        end: first(line, after).filter(|half| is_respelled(half) || line.child("HYP").is_none()),
    }
}

/// The half as it is written, and the whole word, which is empty if the file does not give it.
fn part(line: &Element<'_>, kind: &str) -> Option<(String, String)> {
    let mut strings = line.all("String");
    let string = strings.find(|it| it.attribute("SUBS_TYPE").is_some_and(|own| own == kind))?;
    let word = |name| {
        string
            .attribute(name)
            .filter(|it| it.len() <= MAX_WORD_BYTES)
    };
    let written = word("CONTENT")?.into_owned();
    let whole = word("SUBS_CONTENT").unwrap_or_default().into_owned();
    Some((written, whole))
}
