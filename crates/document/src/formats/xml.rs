//! The one XML parser behind the readers: strict, bounded, and blind to DTDs.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::{
    Error, Reader,
    errors::IllFormedError,
    escape::{EscapeError, unescape},
    events::{Event, attributes::Attributes},
};

use super::error::{Fault, Problem, ReadError};

const MAX_DEPTH: usize = 128;
const MAX_ATTRIBUTES: usize = 64;
const MAX_HOCR_ELEMENTS: usize = 80_000;
/// PAGE spends four elements on each word and each glyph.
pub(super) const MAX_ELEMENTS: usize = 200_000;
const BARE_AMPERSAND: &str = "an `&` starts no valid reference; write it as `&amp;`";

pub(super) struct Element<'a> {
    /// Without its prefix. Real files use every version's namespace, or none.
    pub name: &'a str,
    /// As written, and known to be well-formed. Parsing them on demand keeps the tree's size independent of them.
    attributes: &'a str,
    pub nodes: Vec<Node<'a>>,
    offset: usize,
}

pub(super) enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

impl<'a> Element<'a> {
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = Attributes::new(self.attributes, 0);
        match attributes
            .with_checks(false)
            .flatten()
            .find(|attribute| attribute.key.0 == name)?
            .value
        {
            Cow::Borrowed(value) => unescape(value).ok(),
            Cow::Owned(value) => unescape(&value).ok().map(|value| value.into_owned().into()),
        }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        // Some ALTO writers follow their locale and use a decimal comma.
        self.attribute(name)?
            .trim()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
    }

    pub fn children(&self) -> impl Iterator<Item = &Element<'a>> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Element<'a>> {
        self.children().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &'static str) -> Option<&Element<'a>> {
        self.all(name).next()
    }

    /// Every element below this one, in document order.
    pub fn descendants(&self) -> impl Iterator<Item = &Element<'a>> {
        let mut open = vec![self.nodes.iter()];
        std::iter::from_fn(move || {
            loop {
                match open.last_mut()?.next() {
                    Some(Node::Element(element)) => {
                        open.push(element.nodes.iter());
                        return Some(element);
                    }
                    Some(Node::Text(_)) => {}
                    None => drop(open.pop()),
                }
            }
        })
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        self.gather_text(&mut text);
        text
    }

    fn gather_text(&self, out: &mut String) {
        for node in &self.nodes {
            match node {
                Node::Element(element) => element.gather_text(out),
                Node::Text(text) => out.push_str(text),
            }
        }
    }

    pub fn fault(&self, problem: Problem) -> Fault {
        Fault {
            offset: self.offset,
            problem,
        }
    }

    fn push_text(&mut self, text: Cow<'a, str>) {
        match self.nodes.last_mut() {
            Some(Node::Text(last)) => last.to_mut().push_str(&text),
            _ => self.nodes.push(Node::Text(text)),
        }
    }
}

/// The text, in the encoding that its byte order mark or its declaration names.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    let declared = match Reader::from_reader(bytes).read_event() {
        // The declaration was readable as ASCII, so a claim to be UTF-16 is left over from an earlier save.
        Ok(Event::Decl(declaration)) => declaration
            .encoder()
            .map_or(UTF_8, Encoding::output_encoding),
        _ => UTF_8,
    };
    match declared.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) if text.trim_start().starts_with('<') => {
            Err(ReadError::Encoding(encoding.name()))
        }
        _ => Err(ReadError::UnknownFormat),
    }
}

/// A nameless element that holds the top-level ones, of which an hOCR fragment may have several.
pub(super) fn parse(text: &str) -> Result<Element<'_>, Fault> {
    let mut reader = Reader::from_str(text);
    let mut current = Element {
        name: "",
        attributes: "",
        nodes: Vec::new(),
        offset: 0,
    };
    let mut ancestors = Vec::new();
    let (mut elements, mut max_elements) = (0, MAX_HOCR_ELEMENTS);
    loop {
        let offset = reader.buffer_position() as usize;
        let fault = |problem| Fault { offset, problem };
        let event = reader
            .read_event()
            .map_err(|error| fault(ill_formed(error)))?;
        let closes = matches!(event, Event::Empty(_) | Event::End(_));
        match event {
            Event::Start(tag) | Event::Empty(tag) => {
                // The event does not lend its text for as long as the source lives.
                let content = text.get(offset + 1..offset + 1 + tag.len());
                let parts =
                    content.and_then(|content| content.split_at_checked(tag.name().0.len()));
                let (name, attributes) =
                    parts.ok_or_else(|| fault(malformed("a tag cannot be read")))?;
                let name = name.rsplit(':').next().unwrap_or(name);
                if elements == 0 && matches!(name, "alto" | "PcGts") {
                    max_elements = MAX_ELEMENTS;
                }
                elements += 1;
                within(elements, max_elements, "elements").map_err(fault)?;
                within(ancestors.len() + 1, MAX_DEPTH, "levels of elements").map_err(fault)?;
                check_attributes(attributes).map_err(fault)?;
                let element = Element {
                    name,
                    attributes,
                    nodes: Vec::new(),
                    offset,
                };
                ancestors.push(std::mem::replace(&mut current, element));
            }
            Event::Text(text) if ancestors.is_empty() && !text.trim().is_empty() => {
                return Err(fault(malformed("text outside the root element")));
            }
            Event::Text(text) => current.push_text(text.into_inner()),
            Event::CData(text) => current.push_text(text.into_inner()),
            Event::GeneralRef(_) => {
                let reference = text
                    .get(offset..reader.buffer_position() as usize)
                    .unwrap_or_default();
                current
                    .push_text(unescape(reference).map_err(|error| fault(bad_reference(error)))?);
            }
            Event::Eof if ancestors.is_empty() => return Ok(current),
            Event::Eof => {
                return Err(fault(malformed(format_args!(
                    "the file ends inside <{}>",
                    current.name
                ))));
            }
            _ => {}
        }
        if closes && let Some(parent) = ancestors.pop() {
            current.nodes.shrink_to_fit();
            let element = std::mem::replace(&mut current, parent);
            current.nodes.push(Node::Element(element));
        }
    }
}

fn check_attributes(attributes: &str) -> Result<(), Problem> {
    for (count, attribute) in (1..).zip(Attributes::new(attributes, 0)) {
        within(count, MAX_ATTRIBUTES, "attributes on one element")?;
        unescape(&attribute.map_err(malformed)?.value).map_err(bad_reference)?;
    }
    Ok(())
}

pub(super) fn within(count: usize, limit: usize, what: &'static str) -> Result<(), Problem> {
    if count > limit {
        Err(Problem::Limit { limit, what })
    } else {
        Ok(())
    }
}

fn bad_reference(error: EscapeError) -> Problem {
    match error {
        EscapeError::UnrecognizedEntity(_, name)
            if name.len() <= 32 && name.chars().all(char::is_alphanumeric) =>
        {
            Problem::Entity(name)
        }
        _ => malformed(BARE_AMPERSAND),
    }
}

fn ill_formed(error: Error) -> Problem {
    match error {
        Error::IllFormed(IllFormedError::UnclosedReference) => malformed(BARE_AMPERSAND),
        _ => malformed(std::error::Error::source(&error).unwrap_or(&error)),
    }
}

/// Cut short, because a parser's message quotes names, which can be as long as the file.
fn malformed(cause: impl ToString) -> Problem {
    Problem::Malformed(
        cause
            .to_string()
            .chars()
            .filter(|character| !character.is_control())
            .take(160)
            .collect(),
    )
}
