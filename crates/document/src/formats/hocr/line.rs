//! The text of a line, as a person who opens the file would read it.

use super::element::{Role, Title};
use crate::{
    formats::{
        angle,
        error::{Fault, Problem},
        repair::{NO_BOX, Repairs},
        spacing::Spacing,
        xml::{Element, Node},
    },
    geometry::FileSpace,
    layout::{Line, Word},
};

#[derive(Default)]
pub(super) struct LineText {
    /// White space is as its author meant it, and not indentation.
    exact: bool,
    text: Spacing,
    words: Vec<Word<FileSpace>>,
    /// Text since the last word.
    loose: String,
}

impl LineText {
    /// `None` for a line without text, unless it was written as exactly that.
    pub fn read(
        element: &Element<'_>,
        repairs: &mut Repairs,
    ) -> Result<Option<Line<FileSpace>>, Fault> {
        let exact = element
            .attribute("xml:space")
            .is_some_and(|space| space == "preserve");
        let mut text = Self {
            exact,
            ..Self::default()
        };
        text.children(element, repairs)?;
        text.finish(element, Some(Title::of(element)), repairs)
    }

    fn children(&mut self, element: &Element<'_>, repairs: &mut Repairs) -> Result<(), Fault> {
        let is_character =
            |child: &Element<'_>| Role::of(child) == Role::Character && !child.nodes.is_empty();
        let spelled_out = !self.exact && element.children().any(is_character);
        for node in &element.nodes {
            match node {
                Node::Text(text)
                    if spelled_out && text.contains(['\n', '\r']) && text.trim().is_empty() => {}
                Node::Text(text) => self.text(text),
                Node::Element(child) => match Role::of(child) {
                    Role::Hidden => {}
                    Role::Word => self.word(child, repairs)?,
                    role if role.is_line_or_more() => {
                        return Err(child
                            .fault(Problem::Structure("a line holds another line or a region")));
                    }
                    _ if child.name == "br" => self.text(" "),
                    _ => self.children(child, repairs)?,
                },
            }
        }
        Ok(())
    }

    pub fn text(&mut self, text: &str) {
        self.loose.push_str(text);
    }

    pub fn word(&mut self, element: &Element<'_>, repairs: &mut Repairs) -> Result<(), Fault> {
        let mut letters = String::new();
        word_text(element, &mut letters)?;
        let text = if self.exact {
            letters
        } else {
            collapse(&letters)
        };
        if text.trim().is_empty() {
            self.text(" ");
            return Ok(());
        }
        self.settle();
        let title = Title::of(element);
        let shape = title.shape(repairs);
        if self.exact {
            self.text.attach(&text);
        } else {
            self.text.push(&text, shape.bounds);
        }
        self.words.push(Word {
            shape,
            text,
            confidence: title.confidence(),
        });
        Ok(())
    }

    /// Takes in the loose text. What touches the last word, such as a comma or a hyphen, becomes part of it.
    fn settle(&mut self) {
        let loose = std::mem::take(&mut self.loose);
        let mut rest = loose.as_str();
        if let Some(word) = self.words.last_mut() {
            let touching;
            (touching, rest) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            word.text.push_str(touching);
            self.text.attach(touching);
        }
        if self.exact {
            return self.text.attach(rest);
        }
        if rest.starts_with(char::is_whitespace) {
            self.text.space();
        }
        self.text.push(&collapse(rest), NO_BOX);
        if rest.ends_with(char::is_whitespace) {
            self.text.space();
        }
    }

    /// Text that stands outside any line has no `title`.
    pub fn finish(
        mut self,
        element: &Element<'_>,
        title: Option<Title<'_>>,
        repairs: &mut Repairs,
    ) -> Result<Option<Line<FileSpace>>, Fault> {
        self.settle();
        let mut text = self.text.text(true);
        if !self.exact {
            if text.trim().is_empty() {
                return Ok(None);
            }
            show_hyphen(&mut text);
            self.words
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|word| show_hyphen(&mut word.text));
        }
        let words = self.words;
        let mut line = Line {
            words,
            ..Line::new(NO_BOX.into(), text)
        };
        if let Some(title) = title {
            line.shape = title.shape(repairs);
            line.baseline = title.baseline(line.shape.bounds, repairs);
            line.confidence = title.confidence();
            angle::keep(&mut line, title.angle());
        }
        repairs.line(element, line).map(Some)
    }
}

/// White space between the elements inside a word is indentation.
fn word_text(element: &Element<'_>, out: &mut String) -> Result<(), Fault> {
    for node in &element.nodes {
        match node {
            Node::Text(text) if text.trim().is_empty() => {}
            Node::Text(text) if text.contains(['\n', '\r']) => out.push_str(text.trim()),
            Node::Text(text) => out.push_str(text),
            Node::Element(child) => match Role::of(child) {
                Role::Hidden => {}
                Role::Character | Role::Markup => word_text(child, out)?,
                _ => {
                    return Err(child.fault(Problem::Structure(
                        "a word holds another word, a line or a region",
                    )));
                }
            },
        }
    }
    Ok(())
}

fn collapse(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// A soft hyphen at the end of a line is one that the page shows.
fn show_hyphen(text: &mut String) {
    if text.ends_with('\u{AD}') {
        text.pop();
        text.push('-');
    }
}
