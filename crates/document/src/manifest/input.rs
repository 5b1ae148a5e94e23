//! From bytes to JSON, within the limits.

use std::borrow::Cow;

use scribe_domain::limits::MANIFEST_BYTES;
use serde_json::Value;

use super::{ManifestError, json::MAX_VALUES};

/// The text of a document that is within the limits.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ManifestError> {
    if bytes.len() > MANIFEST_BYTES {
        return Err(ManifestError::TooLarge);
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, ..) if text.trim_start().starts_with('<') => Err(ManifestError::WebPage),
        (_, encoding, true) => Err(ManifestError::NotJson(format!(
            "it is not {} text",
            encoding.name()
        ))),
        (text, ..) if count_values(&text) > MAX_VALUES => Err(ManifestError::TooManyValues),
        (text, ..) => Ok(text),
    }
}

/// Each value in an array or object follows its bracket or a comma.
fn count_values(text: &str) -> usize {
    let (mut count, mut quoted, mut escaped) = (0, false, false);
    for &byte in text.as_bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b',' | b'[' | b'{' if !quoted => count += 1,
            _ => {}
        }
    }
    count
}

pub(super) fn parse(text: &str) -> Result<Value, ManifestError> {
    serde_json::from_str(text).map_err(|error| ManifestError::NotJson(error.to_string()))
}
