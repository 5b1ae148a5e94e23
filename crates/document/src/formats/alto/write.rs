use std::fmt::{self, Write};

use indexmap::IndexSet;

use crate::{
    formats::{
        Source,
        markup::{CREATOR, Escaped, Points, fraction},
        spacing::sign_suffices,
        spelling::{Written, spell},
    },
    geometry::{Rect, Space},
    layout::{Layout, Line, Region, Shape},
    text,
};

pub(in crate::formats) fn write<S: Space>(
    out: &mut String,
    layout: &Layout<S>,
    source: Source<'_>,
) -> fmt::Result {
    let (image, width, height) = (Escaped(source.image), layout.size.width, layout.size.height);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4# http://www.loc.gov/standards/alto/v4/alto-4-4.xsd" SCHEMAVERSION="4.4">
 <Description>
  <MeasurementUnit>pixel</MeasurementUnit>
  <sourceImageInformation><fileName>{image}</fileName></sourceImageInformation>
  <Processing ID="export"><processingSoftware><softwareName>{CREATOR}</softwareName></processingSoftware></Processing>
 </Description>
 <Tags>"#
    )?;
    let kinds: IndexSet<&str> = layout
        .regions
        .iter()
        .map(|region| region.kind.as_str())
        .collect();
    for (index, kind) in kinds.iter().enumerate() {
        writeln!(
            out,
            r#"  <OtherTag ID="kind_{index}" LABEL="{0}" DESCRIPTION="block type {0}"/>"#,
            Escaped(kind)
        )?;
    }
    writeln!(
        out,
        r#" </Tags>
 <Layout>
  <Page ID="page_1" PHYSICAL_IMG_NR="1" WIDTH="{width}" HEIGHT="{height}">
   <PrintSpace HPOS="0" VPOS="0" WIDTH="{width}" HEIGHT="{height}">"#
    )?;
    for (number, region) in (1..).zip(&layout.regions) {
        block(
            out,
            region,
            number,
            kinds.get_index_of(region.kind.as_str()).unwrap_or_default(),
        )?;
    }
    out.write_str("   </PrintSpace>\n  </Page>\n </Layout>\n</alto>\n")
}

fn block<S: Space>(out: &mut String, region: &Region<S>, number: usize, tag: usize) -> fmt::Result {
    let name = if region.kind == "image" && region.lines.is_empty() {
        "Illustration"
    } else {
        "TextBlock"
    };
    write!(
        out,
        r#"    <{name} ID="block_{number}" TAGREFS="kind_{tag}""#
    )?;
    place(out, &region.shape)?;
    out.push('\n');
    let mut rows: Vec<_> = region.lines.iter().map(Row::new).collect();
    for index in 1..rows.len() {
        let (above, below) = rows.split_at_mut(index);
        above[index - 1].hyphenate(&mut below[0]);
    }
    for (index, row) in (1..).zip(&rows) {
        row.write(out, &format!("{number}_{index}"))?;
    }
    writeln!(out, "    </{name}>")
}

/// Ends an open tag with the box, and follows it with the outline.
fn place<S: Space>(out: &mut String, shape: &Shape<S>) -> fmt::Result {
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

/// A `TextLine`. It has at least one token, as the schema requires.
struct Row<'a, S> {
    line: &'a Line<S>,
    tokens: Vec<Token<S>>,
    has_words: bool,
    hyphen: Option<char>,
    direction: Option<text::Direction>,
    /// It goes into the first token's content, as other gaps do.
    indentation: String,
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
    fn new(line: &'a Line<S>) -> Self {
        let Written { text, direction } = Written::of(line);
        let words = spell(&text, &line.words);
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
        }
    }

    /// Marks a word that goes on, in lower case, on the next line, so that an index can hold it whole.
    fn hyphenate(&mut self, next: &mut Self) {
        let (Some(first), Some(second)) = (self.tokens.last_mut(), next.tokens.first_mut()) else {
            return;
        };
        let Some(stem) = first.content.strip_suffix(['-', '¬', '⸗']) else {
            return;
        };
        let broken =
            stem.ends_with(char::is_alphabetic) && second.content.starts_with(char::is_lowercase);
        if broken && self.has_words && next.has_words && first.half.is_none() {
            let whole = [stem, second.content.trim_end()].concat();
            self.hyphen = first.content.pop();
            first.half = Some((1, whole.clone()));
            second.half = Some((2, whole));
        }
    }

    fn write(&self, out: &mut String, id: &str) -> fmt::Result {
        write!(out, r#"     <TextLine ID="line_{id}""#)?;
        if self.line.baseline.len() > 1 {
            write!(out, r#" BASELINE="{}""#, Points(&self.line.baseline, ' '))?;
        }
        if let Some(direction) = self.direction {
            write!(out, r#" BASEDIRECTION="{direction}""#)?;
        }
        place(out, &self.line.shape)?;
        for (index, token) in (1..).zip(&self.tokens) {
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
            }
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
