//! Marks as ALTO can say them, which is on whole Strings: as a `STYLE`, an abbreviation's `SUBS_CONTENT`, or a tag.

use std::{
    collections::HashMap,
    fmt::{self, Write},
    ops::Range,
};

use crate::{
    formats::{markup::Escaped, xml::Element},
    marks::{self, Kind, Mark},
};

/// ALTO's styles, and the marks that they are.
const STYLES: [(&str, &str); 7] = [
    ("strikethrough", "deleted"),
    ("underline", "underline"),
    ("superscript", "superscript"),
    ("subscript", "subscript"),
    ("bold", "bold"),
    ("italics", "italic"),
    ("smallcaps", "smallCaps"),
];
/// Those that are read too. The others are an engine's guesses at a font.
const TELLING_STYLES: usize = 4;
/// The `TYPE` of an `OtherTag` that is a mark.
pub(super) const MARK_TAG: &str = "mark";

/// The marks that tags stand for, by id.
pub(super) struct Tags(HashMap<String, Mark>);

impl Tags {
    pub fn of(root: &Element<'_>) -> Self {
        let mark = |tag: &Element<'_>| {
            let (stated, label) = (tag.attribute("TYPE"), tag.attribute("LABEL"));
            let kind = match tag.name {
                "OtherTag" if stated.as_deref() == Some(MARK_TAG) => Kind::from(&*label?),
                "NamedEntityTag" => match &*stated.or(label)?.to_lowercase() {
                    "per" | "pers" => Kind::Person,
                    "loc" | "location" => Kind::Place,
                    name if marks::is_name(name) => name.into(),
                    _ => "name".into(),
                },
                _ => return None,
            };
            let value = tag.attribute("DESCRIPTION").map(Into::into);
            let mark = Mark {
                value,
                ..Mark::new(kind, 0..0)
            };
            Some((tag.attribute("ID")?.into(), mark))
        };
        let tags = root.all("Tags").flat_map(Element::children);
        Self(tags.filter_map(mark).collect())
    }

    /// The marks of a line's Strings, whose contents spell `text`. Neighbours with the same style or tag share a mark.
    pub fn marks(&self, line: &Element<'_>, text: &str) -> Vec<Mark> {
        let mut letters = text
            .chars()
            .enumerate()
            .filter(|(_, it)| !it.is_whitespace());
        let (mut all, mut open) = (Vec::<Mark>::new(), HashMap::<String, usize>::new());
        for string in line.all("String") {
            let content = string.attribute("CONTENT").unwrap_or_default();
            let count = content.chars().filter(|it| !it.is_whitespace()).count();
            let places: Vec<_> = letters.by_ref().take(count).map(|(at, _)| at).collect();
            let Some((&start, &last)) = places.first().zip(places.last()) else {
                continue;
            };
            let before = std::mem::take(&mut open);
            for (name, mark) in self.of_string(string) {
                let at = before.get(&name).copied().unwrap_or(all.len());
                if at == all.len() {
                    all.push(Mark { start, ..mark });
                }
                all[at].end = last + 1;
                open.extend((!name.is_empty()).then_some((name, at)));
            }
            if all.len() > marks::MAX_MARKS {
                break;
            }
        }
        all
    }

    /// Each with the name by which the next String can go on with it.
    fn of_string(&self, string: &Element<'_>) -> Vec<(String, Mark)> {
        let [style, references, substitute] = ["STYLE", "TAGREFS", "SUBS_TYPE"]
            .map(|name| string.attribute(name).unwrap_or_default());
        let is_set = |(name, _): &&(&str, &str)| style.split(' ').any(|it| it == *name);
        let styles = STYLES[..TELLING_STYLES].iter().filter(is_set);
        let styles = styles.map(|&(name, kind)| (format!(" {name}"), Mark::new(kind.into(), 0..0)));
        let ids = references.split_ascii_whitespace();
        let tagged = ids.filter_map(|id| Some((id.into(), self.0.get(id)?.clone())));
        let abbreviation = (substitute == "Abbreviation").then(|| Mark {
            value: string.attribute("SUBS_CONTENT").map(Into::into),
            ..Mark::new(Kind::Abbreviation, 0..0)
        });
        let all = styles.chain(tagged.take(marks::MAX_DEPTH + 1));
        all.chain(abbreviation.map(|mark| (String::new(), mark)))
            .collect()
    }
}

/// What a String says of the marks that hold all its letters.
#[derive(Default)]
pub(super) struct Marking {
    styles: Vec<&'static str>,
    tags: Vec<String>,
    pub expansion: Option<String>,
}

/// For the Strings that stand at these characters of a line. The tags that they refer to are added to `tags`.
pub(super) fn markings(
    marks: &[Mark],
    text: &str,
    strings: &[Range<usize>],
    line_id: &str,
    tags: &mut String,
) -> Result<Vec<Marking>, fmt::Error> {
    let letters: Vec<char> = text.chars().collect();
    // A comma or a bracket that touches a marked word need not be marked.
    let core = |string: &Range<usize>| {
        let mut inked = string.clone().filter(|&at| letters[at].is_alphanumeric());
        let first = inked.next();
        first.map_or(string.clone(), |first| {
            first..inked.next_back().unwrap_or(first) + 1
        })
    };
    let cores: Vec<_> = strings.iter().map(core).collect();
    let mut markings: Vec<_> = strings.iter().map(|_| Marking::default()).collect();
    for (number, mark) in (1..).zip(marks) {
        let first = cores.partition_point(|core| core.start < mark.start);
        let end = cores.partition_point(|core| core.end <= mark.end);
        let Some(held) = markings.get_mut(first..end).filter(|it| !it.is_empty()) else {
            continue;
        };
        if let Some((style, _)) = STYLES.iter().find(|(_, kind)| *kind == mark.kind.as_ref()) {
            held.iter_mut()
                .for_each(|marking| marking.styles.push(style));
            continue;
        }
        if let ([only], Kind::Abbreviation, false) = (&mut *held, &mark.kind, mark.continues)
            && mark.value.is_some()
        {
            only.expansion.clone_from(&mark.value);
            continue;
        }
        let (id, kind) = (format!("mark_{line_id}_{number}"), mark.kind.as_ref());
        if matches!(mark.kind, Kind::Person | Kind::Place | Kind::Date) {
            let name: String = letters[mark.start..mark.end].iter().collect();
            write!(
                tags,
                r#"  <NamedEntityTag ID="{id}" TYPE="{kind}" LABEL="{}""#,
                Escaped(&name)
            )?;
        } else {
            write!(
                tags,
                r#"  <OtherTag ID="{id}" TYPE="{MARK_TAG}" LABEL="{}""#,
                Escaped(kind)
            )?;
        }
        if let Some(value) = &mark.value {
            write!(tags, r#" DESCRIPTION="{}""#, Escaped(value))?;
        }
        tags.push_str("/>\n");
        held.iter_mut()
            .for_each(|marking| marking.tags.push(id.clone()));
    }
    Ok(markings)
}

impl Marking {
    /// All but the expansion, whose attributes a broken word needs too.
    pub fn write(&self, out: &mut String) -> fmt::Result {
        for (name, values) in [
            ("STYLE", self.styles.join(" ")),
            ("TAGREFS", self.tags.join(" ")),
        ] {
            if !values.is_empty() {
                write!(out, r#" {name}="{values}""#)?;
            }
        }
        Ok(())
    }
}
