//! The `custom` attribute as Transkribus and eScriptorium use it: `readingOrder {index:0;} structure {type:heading;}`.

use std::fmt::{self, Display, Write};

use crate::formats::xml::Element;

pub(super) struct Group {
    pub name: String,
    pub pairs: Vec<(String, String)>,
}

impl Group {
    pub fn new<'a>(name: &str, pairs: impl IntoIterator<Item = (&'a str, String)>) -> Self {
        let pairs = pairs.into_iter().map(|(key, value)| (key.into(), value));
        Self {
            name: name.into(),
            pairs: pairs.collect(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.pairs.iter().find(|(name, _)| name == key)?;
        Some(value)
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        let at = self.pairs.iter().position(|(name, _)| name == key)?;
        Some(self.pairs.remove(at).1)
    }

    /// Whether it is about a stretch of the text, and not the whole element.
    pub fn is_tag(&self) -> bool {
        self.get("offset").is_some()
    }
}

pub(super) fn groups(custom: &str) -> impl Iterator<Item = Group> {
    let pair = |pair: &str| {
        let (key, value) = pair.split_once(':')?;
        Some((unescape(key.trim()), unescape(value.trim())))
    };
    let groups = custom.split('}').filter_map(|part| part.split_once('{'));
    groups.map(move |(name, pairs)| Group {
        name: unescape(name.trim()),
        pairs: pairs.split(';').filter_map(pair).collect(),
    })
}

pub(super) fn value(element: &Element<'_>, group: &str, key: &str) -> Option<String> {
    groups(&element.attribute("custom")?)
        .find(|each| each.name == group && !each.is_tag())?
        .take(key)
}

/// `\u` and four digits stand for a unit of UTF-16, as in Java.
fn unescape(value: &str) -> String {
    let mut parts = value.split("\\u");
    let mut units: Vec<_> = parts.next().unwrap_or_default().encode_utf16().collect();
    for part in parts {
        let escaped = |(digits, rest)| Some((u16::from_str_radix(digits, 16).ok()?, rest));
        match part.split_at_checked(4).and_then(escaped) {
            Some((unit, rest)) => units.extend([unit].into_iter().chain(rest.encode_utf16())),
            None => units.extend("\\u".encode_utf16().chain(part.encode_utf16())),
        }
    }
    String::from_utf16_lossy(&units)
}

/// The attribute's value, not yet escaped for XML.
pub(super) fn spelled(groups: &[Group]) -> String {
    let groups: Vec<_> = groups.iter().map(Group::to_string).collect();
    groups.join(" ")
}

impl Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {{", self.name)?;
        for (n, (key, value)) in self.pairs.iter().enumerate() {
            write!(f, "{}{key}:", if n == 0 { "" } else { " " })?;
            for character in value.chars() {
                if character.is_whitespace() || matches!(character, ';' | '{' | '}' | '\\') {
                    write!(f, "\\u{:04x}", u32::from(character))?;
                } else {
                    f.write_char(character)?;
                }
            }
            f.write_char(';')?;
        }
        f.write_char('}')
    }
}
