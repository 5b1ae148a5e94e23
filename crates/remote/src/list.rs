//! A list in the settings: an array in a file, or text with commas in an environment variable.

use std::{fmt::Display, str::FromStr};

use serde::{Deserialize, Deserializer, de::Error};

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a list of strings, or one string with commas"
)]
enum Written {
    Array(Vec<String>),
    Commas(String),
}

pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    let entries = match Written::deserialize(from)? {
        Written::Array(entries) => entries,
        Written::Commas(text) => text.split(',').map(str::to_owned).collect(),
    };
    let entries = entries
        .iter()
        .map(|entry| entry.trim())
        .filter(|entry| !entry.is_empty());
    entries
        .map(|entry| entry.parse().map_err(D::Error::custom))
        .collect()
}
