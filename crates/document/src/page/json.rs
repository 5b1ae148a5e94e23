//! A JSON tree that gives back what it was given. `serde_json::Value` would round numbers and respell them.

use std::{borrow::Cow, collections::HashSet};

use serde::{Serialize, de::DeserializeOwned};

/// Stands for the public address at the start of a stored id. JSON forbids a raw control character, so no text that a
/// client sent can be mistaken for it.
pub const BASE_MARK: char = '\u{1}';

/// What follows, if `public` starts with exactly what `stored` stands for.
pub fn after<'a>(public: &'a str, stored: &str, base: &str) -> Option<&'a str> {
    let mut pieces = stored.split(BASE_MARK);
    let rest = public.strip_prefix(pieces.next()?)?;
    pieces.try_fold(rest, |rest, piece| {
        rest.strip_prefix(base)?.strip_prefix(piece)
    })
}

const MOST_DEPTH: usize = 64;
const MOST_VALUES: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Json<'a> {
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
    Array(Vec<Json<'a>>),
    String(Cow<'a, str>),
    /// One of our own ids, without the public address.
    Own(Cow<'a, str>),
    /// A number, `true`, `false` or `null`, as it was spelled; or what [`Self::encode`] wrote.
    Literal(Cow<'a, str>),
}

impl<'a> From<&'a str> for Json<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Json<'_> {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl<'a> Json<'a> {
    /// Reads text whose syntax serde_json has accepted, or that [`Self::to_text`] wrote.
    pub fn parse(checked: &'a str) -> Result<Self, &'static str> {
        Reader {
            rest: checked,
            values: 0,
        }
        .value(0)
    }

    /// For one of Scribe's own types.
    pub fn encode(value: &impl Serialize) -> Self {
        Self::Literal(
            serde_json::to_string(value)
                .expect("every key is a string")
                .into(),
        )
    }

    /// `name` is that of the property, for the message.
    pub fn decode<T: DeserializeOwned>(&self, name: &str) -> Result<T, String> {
        let value = serde_json::from_str::<serde_json::Value>(&self.to_text());
        let decoded = value.and_then(serde_json::from_value);
        decoded.map_err(|error| format!("its {name} cannot be read: {:.200}", error.to_string()))
    }

    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(
            members
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        )
    }

    /// Of repeated names the last counts, as in a browser.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .iter()
            .rev()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .iter_mut()
            .rev()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// Replaces a member where it stands, or adds it at the end.
    pub fn set(&mut self, name: &'a str, value: Self) {
        if let Some(member) = self.get_mut(name) {
            *member = value;
        } else if let Self::Object(members) = self {
            members.push((name.into(), value));
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<Self> {
        let Self::Object(members) = self else {
            return None;
        };
        members
            .extract_if(.., |(key, _)| key == name)
            .last()
            .map(|(_, value)| value)
    }

    /// Adds the values that a member's list lacks.
    pub fn append(&mut self, name: &'a str, values: Vec<Self>) {
        if !values.is_empty() {
            let mut all = self
                .get(name)
                .cloned()
                .map(Self::into_list)
                .unwrap_or_default();
            let mut seen: HashSet<_> = all.iter().map(Self::to_text).collect();
            all.extend(
                values
                    .into_iter()
                    .filter(|value| seen.insert(value.to_text())),
            );
            self.set(name, Self::Array(all));
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) | Self::Own(text) => Some(text),
            _ => None,
        }
    }

    /// JSON-LD lets one value stand for a list of one.
    pub fn list(&self) -> &[Self] {
        if let Self::Array(items) = self {
            items
        } else {
            std::slice::from_ref(self)
        }
    }

    pub fn list_mut(&mut self) -> &mut [Self] {
        if let Self::Array(items) = self {
            items
        } else {
            std::slice::from_mut(self)
        }
    }

    pub fn into_list(self) -> Vec<Self> {
        if let Self::Array(items) = self {
            items
        } else {
            vec![self]
        }
    }

    /// Compact, and so on one line.
    pub fn to_text(&self) -> String {
        let mut out = String::with_capacity(512);
        self.write(&mut out);
        out
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Object(members) => {
                out.push('{');
                for (n, (name, value)) in members.iter().enumerate() {
                    out.push_str(if n == 0 { "\"" } else { ",\"" });
                    write_to_closing_quote(name, out);
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
            Self::Array(items) => {
                out.push('[');
                for (n, item) in items.iter().enumerate() {
                    out.extend((n > 0).then_some(','));
                    item.write(out);
                }
                out.push(']');
            }
            Self::String(text) | Self::Own(text) => {
                out.push('"');
                out.extend(matches!(self, Self::Own(_)).then_some(BASE_MARK));
                write_to_closing_quote(text, out);
            }
            Self::Literal(spelling) => out.push_str(spelling),
        }
    }
}

fn write_to_closing_quote(text: &str, out: &mut String) {
    if text
        .bytes()
        .any(|byte| matches!(byte, ..b' ' | b'"' | b'\\'))
    {
        out.push_str(&serde_json::Value::from(text).to_string()[1..]);
    } else {
        out.push_str(text);
        out.push('"');
    }
}

struct Reader<'a> {
    rest: &'a str,
    values: usize,
}

impl<'a> Reader<'a> {
    const CUT_SHORT: &'static str = "the JSON is cut short";

    /// The first byte of the next token. The syntax is known to be sound, so separators carry no information.
    fn peek(&mut self) -> Result<u8, &'static str> {
        let at = self
            .rest
            .bytes()
            .position(|byte| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | b',' | b':'));
        self.take(at.ok_or(Self::CUT_SHORT)?);
        Ok(self.rest.as_bytes()[0])
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        token
    }

    fn eat(&mut self, bracket: u8) -> Result<bool, &'static str> {
        let found = self.peek()? == bracket;
        self.take(usize::from(found));
        Ok(found)
    }

    fn value(&mut self, depth: usize) -> Result<Json<'a>, &'static str> {
        self.values += 1;
        if depth >= MOST_DEPTH || self.values > MOST_VALUES {
            return Err("it is nested more than 64 levels deep, or holds more than 200,000 values");
        }
        if self.peek()? == b'"' {
            self.string()
        } else if self.eat(b'{')? {
            let mut members = Vec::new();
            while !self.eat(b'}')? {
                let Json::String(name) = self.value(depth)? else {
                    return Err("a property's name is not a string");
                };
                members.push((name, self.value(depth + 1)?));
            }
            Ok(Json::Object(members))
        } else if self.eat(b'[')? {
            let mut items = Vec::new();
            while !self.eat(b']')? {
                items.push(self.value(depth + 1)?);
            }
            Ok(Json::Array(items))
        } else {
            let end = self
                .rest
                .find([',', ']', '}', ' ', '\t', '\n', '\r'])
                .unwrap_or(self.rest.len());
            Ok(Json::Literal(self.take(end).into()))
        }
    }

    fn string(&mut self) -> Result<Json<'a>, &'static str> {
        let (bytes, mut end, mut escaped) = (self.rest.as_bytes(), 1, false);
        loop {
            let special = bytes
                .get(end..)
                .and_then(|rest| memchr::memchr2(b'"', b'\\', rest));
            end += special.ok_or(Self::CUT_SHORT)?;
            if bytes[end] == b'"' {
                break;
            }
            (end, escaped) = (end + 2, true);
        }
        let content = &self.take(end + 1)[1..end];
        let own = content.strip_prefix(BASE_MARK);
        let mut text = Cow::Borrowed(own.unwrap_or(content));
        if escaped {
            let decoded = serde_json::from_str::<String>(&format!("\"{text}\""));
            text = decoded
                .map_err(|_| "a string holds half of a surrogate pair, which is not Unicode text")?
                .into();
        }
        Ok(if own.is_some() {
            Json::Own(text)
        } else {
            Json::String(text)
        })
    }
}
