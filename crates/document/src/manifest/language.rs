use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json;

/// Text in any number of languages, as Presentation 3 writes it. No list and no string in it is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LanguageMap(IndexMap<String, Vec<String>>);

impl LanguageMap {
    /// Text in no particular language.
    pub fn plain(text: &str) -> Self {
        Self::in_language("none", text)
    }

    pub(crate) fn in_language(language: &str, text: &str) -> Self {
        let mut map = Self::default();
        map.add(language, text);
        map
    }

    /// Takes a language map, a string, a `@value` with its `@language`, or a list of any of them.
    pub(super) fn read(value: &Value) -> Self {
        let mut map = Self::default();
        for each in json::list(value) {
            match each {
                Value::Object(tagged) if tagged.contains_key("@value") => {
                    map.add_all(
                        each["@language"].as_str().unwrap_or("none"),
                        &each["@value"],
                    );
                }
                Value::Object(link) if link.contains_key("@id") => {
                    map.add_all("none", json::either(each, "label", "@id"));
                }
                Value::Object(languages) => languages
                    .iter()
                    .for_each(|(language, texts)| map.add_all(language, texts)),
                _ => map.add_all("none", each),
            }
        }
        map
    }

    fn add_all(&mut self, language: &str, texts: &Value) {
        let language = tag(language);
        for text in json::list(texts) {
            match text {
                Value::String(text) => self.add(&language, text),
                Value::Number(_) | Value::Bool(_) => self.add(&language, &text.to_string()),
                _ => {}
            }
        }
    }

    fn add(&mut self, language: &str, text: &str) {
        let text = text.replace(
            |character: char| character.is_control() && !character.is_whitespace(),
            "",
        );
        if !text.trim().is_empty() {
            self.0
                .entry(language.to_owned())
                .or_default()
                .push(text.trim().to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One string for a name or a message: English, else no language, else the first.
    pub fn text(&self) -> Option<String> {
        let english = self
            .0
            .iter()
            .find(|(language, _)| language.split('-').next() == Some("en"));
        let (_, texts) = english
            .or_else(|| self.0.get_key_value("none"))
            .or_else(|| self.0.first())?;
        Some(texts.join("; "))
    }
}

/// As much of a language tag as the IIIF schema allows, which is letters and hyphens.
fn tag(language: &str) -> String {
    let is_subtag = |part: &&str| {
        (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    let parts: Vec<_> = language
        .split(['-', '_'])
        .take(6)
        .take_while(is_subtag)
        .collect();
    if parts.is_empty() {
        "none".to_owned()
    } else {
        parts.join("-")
    }
}
