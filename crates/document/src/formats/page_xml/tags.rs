//! Marks as Transkribus's tags: `abbrev {offset:0; length:4; expansion:received;}`. Offsets count units of UTF-16.

use std::{cell::LazyCell, ops::Range};

use super::{
    custom::{self, Group},
    recount::Recount,
};
use crate::{
    formats::{repair::Repairs, xml::Element},
    marks::{self, Kind, Mark},
};

/// Room for a line's marks, and as many tags again that make none.
pub(super) const MAX_GROUPS: usize = 2 * marks::MAX_MARKS;
/// It makes no mark: its letters are left out.
pub(super) const BLACKENING: &str = "blackening";
const STYLE: &str = "textStyle";
const SHIFTED: &str = "a tag cuts a word, and seems to have been counted before its line's accents were \
    decomposed; check where its mark lies";
/// The switches of a `textStyle`, and the marks that they are.
const SWITCHES: [(&str, &str); 7] = [
    ("strikethrough", "deleted"),
    ("underlined", "underline"),
    ("superscript", "superscript"),
    ("subscript", "subscript"),
    ("bold", "bold"),
    ("italic", "italic"),
    ("smallCaps", "smallCaps"),
];
/// Those that are also read from a `TextStyle` element. The others are an engine's guesses at a font.
const TELLING_SWITCHES: usize = 4;
/// Tags whose marks have another name.
const NAMES: [(&str, &str); 4] = [
    ("abbrev", "abbreviation"),
    ("sic", "error"),
    ("add", "added"),
    ("del", "deleted"),
];
/// Groups about a whole element that are read elsewhere, or that say nothing of the text.
const UNDERSTOOD: [&str; 4] = ["readingOrder", "structure", "column", STYLE];

fn value_key(kind: &Kind) -> &'static str {
    match kind {
        Kind::Abbreviation => "expansion",
        Kind::Error => "correction",
        Kind::Gap | Kind::Unclear | Kind::Supplied => "reason",
        Kind::Date => "when",
        _ => "value",
    }
}

/// The marks on `text`, which is the element's as the file has it.
pub(super) fn read(element: &Element<'_>, text: &str, repairs: &mut Repairs) -> Vec<Mark> {
    let mut marks = Vec::new();
    let custom = element.attribute("custom").unwrap_or_default();
    let recount = LazyCell::new(|| Recount::of(text));
    for (count, mut group) in groups(&custom).enumerate() {
        if !group.is_tag() {
            warn_of(&group, repairs);
        } else if count > MAX_GROUPS {
            repairs.warn_of_crowded_line();
            break;
        } else if let Some(units) = units(&mut group)
            && let Some(range) = stretch(&units, text)
        {
            if recount.as_ref().is_some_and(|it| it.seems_shifted(&units)) {
                repairs.warn(SHIFTED);
            }
            marks.extend(marks_of(group, range));
        } else {
            repairs.dropped_tag(&group.name, "it does not lie on its line's text");
        }
    }
    let style = element.child("TextStyle");
    for (switch, kind) in &SWITCHES[..TELLING_SWITCHES] {
        let is_on = |style: &Element<'_>| {
            style
                .attribute(switch)
                .is_some_and(|it| it == "true" || it == "1")
        };
        let is_tagged = marks.iter().any(|mark: &Mark| mark.kind.as_ref() == *kind);
        if style.is_some_and(is_on) && !is_tagged && !text.is_empty() {
            marks.push(Mark::new((*kind).into(), 0..text.chars().count()));
        }
    }
    marks
}

/// For a region, whose own tags have no place.
pub(super) fn warn_of_all(region: &Element<'_>, repairs: &mut Repairs) {
    let custom = region.attribute("custom").unwrap_or_default();
    groups(&custom).for_each(|group| warn_of(&group, repairs));
}

fn groups(custom: &str) -> impl Iterator<Item = Group> {
    custom::groups(custom).filter(|group| group.name != BLACKENING)
}

fn warn_of(group: &Group, repairs: &mut Repairs) {
    if group.is_tag() || !UNDERSTOOD.contains(&&*group.name) {
        repairs.dropped_tag(&group.name, "it is not on a stretch of a line");
    }
}

pub(super) fn units(group: &mut Group) -> Option<Range<usize>> {
    let offset: usize = group.take("offset")?.parse().ok()?;
    let length = group.take("length").map_or(Ok(0), |it| it.parse()).ok()?;
    Some(offset..offset.saturating_add(length))
}

/// In characters. A tag may count white space after the line's end that the file has lost.
pub(super) fn stretch(units: &Range<usize>, text: &str) -> Option<Range<usize>> {
    let characters = |units: usize| {
        let (mut passed, mut letters) = (0, text.chars());
        let before = std::iter::from_fn(|| {
            (passed < units).then_some(())?;
            passed += letters.next()?.len_utf16();
            Some(())
        });
        before.count()
    };
    let is_inside = units.start <= text.encode_utf16().count();
    is_inside.then(|| characters(units.start)..characters(units.end))
}

fn marks_of(mut group: Group, range: Range<usize>) -> Vec<Mark> {
    let continues = group.take("continued").is_some_and(|it| it == "true");
    let mark = |kind: &str| Mark {
        continues,
        ..Mark::new(kind.into(), range.clone())
    };
    group.pairs.retain(|(_, value)| !value.is_empty());
    let mut marks = Vec::new();
    if group.name == STYLE {
        let is_on = |(switch, _): &&(&str, &str)| group.take(switch).is_some_and(|it| it == "true");
        marks.extend(SWITCHES.iter().filter(is_on).map(|(_, kind)| mark(kind)));
        group
            .pairs
            .retain(|(_, value)| !["false", "0", "0.0"].contains(&&**value));
        if group.pairs.is_empty() {
            return marks;
        }
    }
    let renamed = NAMES.iter().find(|(tag, _)| *tag == group.name);
    let mark = mark(renamed.map_or(&*group.name, |(_, kind)| kind));
    marks.push(Mark {
        value: group.take(value_key(&mark.kind)),
        properties: group.pairs.into_iter().collect(),
        ..mark
    });
    marks
}

/// `is_continued` is for every part of a mark that runs over several lines.
pub(super) fn tag(mark: &Mark, text: &str, is_continued: bool) -> Group {
    let units = |end: usize| text.chars().take(end).map(char::len_utf16).sum::<usize>();
    let (kind, offset) = (mark.kind.as_ref(), units(mark.start));
    let is_plain = mark.value.is_none() && mark.properties.is_empty();
    let switch = SWITCHES.iter().find(|(_, own)| *own == kind && is_plain);
    let name = NAMES.iter().find(|(_, own)| *own == kind);
    let on = |key| (key, "true".to_owned());
    let pairs = [
        Some(("offset", offset.to_string())),
        Some(("length", (units(mark.end) - offset).to_string())),
        is_continued.then(|| on("continued")),
        switch.map(|(switch, _)| on(switch)),
        mark.value.clone().map(|it| (value_key(&mark.kind), it)),
    ];
    let properties = mark.properties.iter().map(|(key, it)| (&**key, it.clone()));
    Group::new(
        switch.map_or(name.map_or(kind, |(tag, _)| tag), |_| STYLE),
        pairs.into_iter().flatten().chain(properties),
    )
}
