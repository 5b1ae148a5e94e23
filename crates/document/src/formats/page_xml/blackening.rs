//! Text that its owner has blacked out in Transkribus, which the file still spells. None of it is read in.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::{
    custom,
    recount::Recount,
    tags::{self, BLACKENING},
};
use crate::{
    formats::{repair::Repairs, xml::Element},
    geometry::FileSpace,
    layout::{Line, Word},
    marks::{Kind, Mark},
    text,
};

const BLOCK: char = '█';
const AMBIGUOUS: &str = "a `blackening` may have been counted before its line's accents were composed or decomposed, so \
    every letter that it may mean was left out";

/// The values and properties of the marks on hidden letters that run over several lines. Each part repeats them.
#[derive(Default)]
pub(super) struct Withheld(HashSet<(Option<String>, BTreeMap<String, String>)>);

impl Withheld {
    /// Takes them off the parts that lie on other lines.
    pub fn clear<'a>(self, lines: impl Iterator<Item = &'a mut Line<FileSpace>>) {
        for mark in lines.flat_map(|line| &mut line.marks) {
            if mark.continues
                && self
                    .0
                    .contains(&(mark.value.clone(), mark.properties.clone()))
            {
                (mark.value, mark.properties) = Default::default();
            }
        }
    }
}

/// In characters of a line's text. A tag that has no place there stands for all of it.
pub(super) fn stretches(
    line: &Element<'_>,
    words: &[(&Element<'_>, Word<FileSpace>)],
    text: &str,
    repairs: &mut Repairs,
) -> Vec<Range<usize>> {
    let mut found = tagged(line, text, repairs);
    let words: Vec<_> = words
        .iter()
        .filter(|(_, word)| !word.text.trim().is_empty())
        .collect();
    let of_words: Vec<_> = words
        .iter()
        .map(|(element, word)| tagged(element, &word.text, repairs))
        .collect();
    if of_words.iter().all(Vec::is_empty) {
        return found;
    }
    let Some(spans) = text::locate(words.iter().map(|(_, word)| word.text.as_str()), text) else {
        // Transkribus repeats a line's tags on its words.
        found.extend(found.is_empty().then(|| 0..text.chars().count()));
        return found;
    };
    let (mut byte, mut at) = (0, 0);
    for (((_, word), stretches), span) in words.into_iter().zip(of_words).zip(spans) {
        at += text[byte..span.start].chars().count();
        byte = span.start;
        let spelt = &text[span];
        found.extend(stretches.into_iter().map(|it| match word.text == spelt {
            true => at + it.start..at + it.end,
            false => at..at + spelt.chars().count(),
        }));
    }
    found
}

fn tagged(element: &Element<'_>, text: &str, repairs: &mut Repairs) -> Vec<Range<usize>> {
    let custom = element.attribute("custom").unwrap_or_default();
    let groups = custom::groups(&custom).filter(|it| it.name == BLACKENING);
    let (recount, mut found) = (LazyCell::new(|| Recount::of(text)), Vec::new());
    for (count, mut group) in groups.enumerate() {
        let units = tags::units(&mut group).filter(|units| {
            count < tags::MAX_GROUPS && tags::stretch(units, text).is_some_and(|it| !it.is_empty())
        });
        let Some((units, recount)) = units.zip(recount.as_ref()) else {
            found.push(0..text.chars().count());
            break;
        };
        let meanings = recount.meanings(&units);
        let stated = &meanings[0];
        let is_more =
            |it: &Range<usize>| !it.is_empty() && (it.start < stated.start || it.end > stated.end);
        if meanings.iter().any(is_more) {
            repairs.warn(AMBIGUOUS);
        }
        found.extend(meanings);
    }
    found
}

/// A region's own tags have no place on its lines, so they hide every line unless one says where.
pub(super) fn hide_region(
    region: &Element<'_>,
    lines: &mut [Line<FileSpace>],
    withheld: &mut Withheld,
    repairs: &mut Repairs,
) {
    let says_so = |name| {
        region
            .attribute(name)
            .is_some_and(|it| it.contains(BLACKENING))
    };
    if (says_so("custom") || says_so("type")) && !lines.iter().any(|it| it.text.contains(BLOCK)) {
        for line in lines {
            let all = 0..line.text.chars().count();
            hide(line, &[all], withheld, repairs);
        }
    }
}

/// Each letter becomes a block, so that marks and words keep their places.
pub(super) fn hide(
    line: &mut Line<FileSpace>,
    stretches: &[Range<usize>],
    withheld: &mut Withheld,
    repairs: &mut Repairs,
) {
    let old: Vec<char> = line.text.chars().collect();
    let mut hidden = vec![false; old.len()];
    for stretch in stretches {
        hidden[stretch.clone()].fill(true);
    }
    if !hidden.contains(&true) {
        return;
    }
    repairs.warn("text with the tag `blackening` was left out; the scan may still show it");
    let shown = |(&letter, &is_hidden): (&char, &bool)| match is_hidden && !letter.is_whitespace() {
        true => BLOCK,
        false => letter,
    };
    let new: Vec<char> = old.iter().zip(&hidden).map(shown).collect();
    line.words.retain(|word| !word.text.trim().is_empty());
    match text::locate(line.words.iter().map(|word| word.text.as_str()), &line.text) {
        Some(spans) => {
            let starts: Vec<_> = line.text.char_indices().map(|(byte, _)| byte).collect();
            let place = |byte| starts.partition_point(|&start| start < byte);
            for (word, span) in line.words.iter_mut().zip(spans) {
                word.text = String::from_iter(&new[place(span.start)..place(span.end)]);
            }
        }
        None => line.words.clear(),
    }
    line.text = String::from_iter(new);
    // An expansion or a name's parts would tell what stood there.
    for mark in &mut line.marks {
        if hidden
            .get(mark.start..mark.end)
            .is_none_or(|it| it.contains(&true))
        {
            let said = (mark.value.take(), std::mem::take(&mut mark.properties));
            withheld.0.extend(mark.continues.then_some(said));
        }
    }
    let mut at = 0;
    for run in hidden.chunk_by(|a, b| a == b) {
        line.marks.extend(run[0].then(|| Mark {
            value: Some("redacted".into()),
            ..Mark::new(Kind::Gap, at..at + run.len())
        }));
        at += run.len();
    }
}
