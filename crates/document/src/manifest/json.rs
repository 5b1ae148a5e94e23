//! The spellings that JSON-LD allows for one thing. Indexing a `Value` gives null for what is absent.

use serde_json::Value;
use url::Url;

/// A parsed value can take a hundred times its bytes. A manifest of 5,000 Canvases has about 300,000.
pub(super) const MAX_VALUES: usize = 1_000_000;
pub(super) const MAX_URL_BYTES: usize = 8192;

/// None, one or many.
pub(super) fn list(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(values) => values,
        one => std::slice::from_ref(one),
    }
}

pub(super) fn first(value: &Value) -> &Value {
    list(value).first().unwrap_or(&Value::Null)
}

/// The first of these properties that is present: one name for each version of the API.
pub(super) fn either<'a>(value: &'a Value, name: &str, other: &str) -> &'a Value {
    if value[name].is_null() {
        &value[other]
    } else {
        &value[name]
    }
}

/// The id of a resource, or of a bare reference to one. Postgres could not store one with a NUL.
pub(super) fn id(value: &Value) -> Option<&str> {
    let id = value
        .as_str()
        .or_else(|| either(value, "id", "@id").as_str())?
        .trim();
    (!id.is_empty() && !id.contains(char::is_control)).then_some(id)
}

/// The id as a link that is safe and valid to publish.
pub(super) fn web_url(value: &Value) -> Option<String> {
    let url = Url::parse(id(value).filter(|id| id.len() <= MAX_URL_BYTES)?).ok()?;
    (matches!(url.scheme(), "http" | "https")
        && url.username().is_empty()
        && url.password().is_none())
    .then(|| url.into())
}

/// The type, in lower case and without a prefix: `dcTypes:Image` is `image`.
pub(super) fn kind(value: &Value) -> Option<String> {
    let kind = first(either(value, "type", "@type")).as_str()?;
    kind.rsplit([':', '/', '#'])
        .next()
        .map(str::to_ascii_lowercase)
}

/// A positive whole number that fits a Postgres integer, also when written `"640"` or `640.0`.
pub(super) fn dimension(value: &Value) -> Option<u32> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())?
        .round();
    (1.0..=f64::from(i32::MAX))
        .contains(&number)
        .then_some(number as u32)
}

pub(super) fn size(value: &Value) -> Option<(u32, u32)> {
    dimension(&value["width"]).zip(dimension(&value["height"]))
}

/// The strings in a property that holds none, one or many values.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    list(value).iter().filter_map(Value::as_str)
}
