//! Writes a `TextLine`.

use std::{
    fmt::{self, Write},
    ops::Range,
};

use super::marks;
use crate::{
    formats::{
        markup::{Escaped, Points, fraction},
        spacing::sign_suffices,
        spelling::{Written, broken_stem, spell},
    },
    geometry::{Point, Rect, Space},
    halves::Half,
    layout::{Line, Shape, Word},
    marks::Mark,
    text,
};

/// Ends an open tag with the box, and follows it with the outline.
pub(super) fn place<S: Space>(out: &mut String, shape: &Shape<S>) -> fmt::Result {
    let Rect {
        x,
        y,
        width,
        height,
        ..
    } = shape.bounds;
    write!(
        out,
        r#" HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}">"#
    )?;
    if shape.outline.len() > 2 {
        write!(
            out,
            r#"<Shape><Polygon POINTS="{}"/></Shape>"#,
            Points(&shape.outline, ' ')
        )?;
    }
    Ok(())
}

/// The words of a line that has no word boxes, each with its share of the line's box.
fn estimated_words<S: Space>(
    line: Rect<S>,
    text: &str,
    direction: Option<text::Direction>,
) -> Vec<Word<S>> {
    let point = |byte: usize, is_end: bool| {
        let along = |length: u32| (u64::from(length) * byte as u64 / text.len() as u64) as u32;
        let across = |start, end| if is_end { end } else { start };
        match direction {
            _ if line.height > 2 * line.width => {
                Point::new(across(line.x, line.right()), line.y + along(line.height))
            }
            Some(text::Direction::RightToLeft) => Point::new(
                line.right() - along(line.width),
                across(line.y, line.bottom()),
            ),
            _ => Point::new(line.x + along(line.width), across(line.y, line.bottom())),
        }
    };
    let word = |span: Range<usize>| Word {
        shape: Rect::between(point(span.start, false), point(span.end, true)).into(),
        text: text[span].to_owned(),
        confidence: None,
    };
    text::word_spans(text).map(word).collect()
}

fn respelled(word: &str, half: Option<(Range<usize>, &Half)>) -> String {
    let mut word = word.to_owned();
    if let Some((range, half)) = half {
        word.replace_range(range, &half.read);
    }
    word
}

/// A `TextLine`. It has at least one token, as the schema requires.
pub(super) struct Row<'a, S> {
    line: &'a Line<S>,
    tokens: Vec<Token<S>>,
    has_words: bool,
    hyphen: Option<char>,
    direction: Option<text::Direction>,
    /// It goes into the first token's content, as other gaps do.
    indentation: String,
    text: String,
    marks: Vec<Mark>,
}

/// A `String`.
struct Token<S> {
    shape: Shape<S>,
    content: String,
    confidence: Option<f32>,
    spaced: bool,
    /// Which half of a broken word this is, and the whole word.
    half: Option<(u8, String)>,
}

impl<'a, S: Space> Row<'a, S> {
    pub fn new(line: &'a Line<S>) -> Self {
        let Written {
            text,
            direction,
            marks,
        } = Written::of(line);
        // Only a String can be marked.
        let estimated = match line.words.is_empty() && !marks.is_empty() {
            true => estimated_words(line.shape.bounds, &text, direction),
            false => Vec::new(),
        };
        let words = spell(
            &text,
            if estimated.is_empty() {
                &line.words
            } else {
                &estimated
            },
        );
        let mut tokens: Vec<Token<S>> = Vec::new();
        let mut joins_previous = false;
        for (index, each) in words.iter().enumerate() {
            let next = words.get(index + 1).map_or("", |next| next.text);
            // A gap that a reader might not make of `SP` goes into the content, and words with none where one is usual
            // become one String.
            let is_plain = each.gap == " " && sign_suffices(each.text, next);
            let content = [each.text, if is_plain { "" } else { each.gap }].concat();
            let spaced = !each.gap.is_empty();
            match tokens.last_mut() {
                Some(token) if joins_previous => {
                    token.shape = token.shape.bounds.union(each.word.shape.bounds).into();
                    token.content.push_str(&content);
                    token.spaced = spaced;
                }
                _ => {
                    // ALTO has no place for a line's confidence but its Strings.
                    let confidence = each.word.confidence.or(line.confidence);
                    tokens.push(Token {
                        shape: each.word.shape.clone(),
                        content,
                        confidence,
                        spaced,
                        half: None,
                    });
                }
            }
            joins_previous = !spaced && !text::separator(each.text, next).is_empty();
        }
        let has_words = !tokens.is_empty();
        let indentation = text::indentation(&text).to_owned();
        if !has_words {
            let shape = line.shape.bounds.into();
            tokens.push(Token {
                shape,
                content: text.trim_start().to_owned(),
                confidence: line.confidence,
                spaced: false,
                half: None,
            });
        }
        Self {
            line,
            tokens,
            has_words,
            hyphen: None,
            direction,
            indentation,
            text,
            marks,
        }
    }

    /// Marks a word that goes on, in lower case, on the next line, so that an index can hold it whole.
    pub fn hyphenate(&mut self, next: &mut Self) {
        let (Some(first), Some(second)) = (self.tokens.last_mut(), next.tokens.first_mut()) else {
            return;
        };
        let Some(stem) = broken_stem(&first.content, &second.content) else {
            return;
        };
        if self.has_words && next.has_words && first.half.is_none() {
            let (above, below) = (&self.line.halves, &next.line.halves);
            let whole = respelled(stem, above.at_end(stem))
                + respelled(&second.content, below.at_start(&second.content)).trim_end();
            self.hyphen = first.content.pop();
            first.half = Some((1, whole.clone()));
            second.half = Some((2, whole));
        }
    }

    /// The characters of the text that each token holds.
    fn places(&self) -> Vec<Range<usize>> {
        let inked = |text: &str| text.chars().filter(|it| !it.is_whitespace()).count();
        let mut letters = self
            .text
            .chars()
            .enumerate()
            .filter(|(_, it)| !it.is_whitespace());
        let place = |token: &Token<S>| {
            let mut own = letters
                .by_ref()
                .take(inked(&token.content))
                .map(|(at, _)| at);
            own.next()
                .map_or(0..0, |first| first..own.last().unwrap_or(first) + 1)
        };
        self.tokens.iter().map(place).collect()
    }

    /// From the end of the open tag on. The tags of its marks are added to `tags`.
    pub fn write(&self, out: &mut String, id: &str, tags: &mut String) -> fmt::Result {
        let markings = marks::markings(&self.marks, &self.text, &self.places(), id, tags)?;
        if self.line.baseline.len() > 1 {
            write!(out, r#" BASELINE="{}""#, Points(&self.line.baseline, ' '))?;
        }
        if let Some(direction) = self.direction {
            write!(out, r#" BASEDIRECTION="{direction}""#)?;
        }
        place(out, &self.line.shape)?;
        for (index, (token, marking)) in (1..).zip(self.tokens.iter().zip(markings)) {
            write!(
                out,
                "\n      <String ID=\"word_{id}_{index}\" CONTENT=\"{}{}\"",
                Escaped(if index == 1 { &self.indentation } else { "" }),
                Escaped(&token.content)
            )?;
            if let Some((part, whole)) = &token.half {
                write!(
                    out,
                    r#" SUBS_TYPE="HypPart{part}" SUBS_CONTENT="{}""#,
                    Escaped(whole)
                )?;
            } else if let Some(expansion) = &marking.expansion {
                write!(
                    out,
                    r#" SUBS_TYPE="Abbreviation" SUBS_CONTENT="{}""#,
                    Escaped(expansion)
                )?;
            }
            marking.write(out)?;
            if let Some(confidence) = fraction(token.confidence) {
                write!(out, r#" WC="{confidence}""#)?;
            }
            place(out, &token.shape)?;
            out.push_str(if token.spaced {
                "</String><SP/>"
            } else {
                "</String>"
            });
        }
        if let Some(hyphen) = self.hyphen {
            write!(out, r#"<HYP CONTENT="{hyphen}"/>"#)?;
        }
        out.write_str("\n     </TextLine>\n")
    }
}
