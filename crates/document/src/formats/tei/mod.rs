//! TEI P5: one file for an item.
//!
//! The file has every page twice, in its `facsimile` and in its `text`. So that it can be sent a page at a time, it is
//! [`opening`], each page's [`TeiPage::surface`], [`MIDDLE`], each page's [`TeiPage::text`], and [`CLOSING`].

mod header;
mod phrases;
mod text;

use std::fmt::{self, Write};

pub use header::opening;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use scribe_domain::ItemRecord;

use super::markup::{Escaped, Points};
use crate::{
    geometry::Space,
    layout::{Layout, Shape},
};

pub const MEDIA_TYPE: &str = "application/tei+xml";
pub const EXTENSION: &str = "tei.xml";
pub const MIDDLE: &str = " </facsimile>\n <text>\n  <body>\n   <div>\n";
pub const CLOSING: &str = "   </div>\n  </body>\n </text>\n</TEI>\n";

const IN_FILE_NAME: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'/');
const IN_URL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// A page of the file.
pub struct TeiPage<'a, S> {
    /// Unique in the file.
    pub number: usize,
    pub label: &'a str,
    /// The file name or URL of the scan, or empty.
    pub image: &'a str,
    pub layout: &'a Layout<S>,
}

/// The whole file, of at least one page.
pub fn write<S: Space>(title: &str, record: &ItemRecord, pages: &[TeiPage<'_, S>]) -> String {
    let all = |part: &dyn Fn(&TeiPage<'_, S>) -> String| pages.iter().map(part).collect::<String>();
    opening(title, record) + &all(&|it| it.surface()) + MIDDLE + &all(&|it| it.text()) + CLOSING
}

impl<S: Space> TeiPage<'_, S> {
    pub fn surface(&self) -> String {
        written(|out| self.write_surface(out))
    }

    pub fn text(&self) -> String {
        written(|out| text::write(out, self))
    }

    fn write_surface(&self, out: &mut String) -> fmt::Result {
        let (page, label, size) = (self.number, Escaped(self.label), self.layout.size);
        writeln!(
            out,
            r#"  <surface xml:id="p{page}" n="{label}" ulx="0" uly="0" lrx="{}" lry="{}">"#,
            size.width, size.height
        )?;
        if !self.image.is_empty() {
            let escaped = if self.image.contains("://") {
                IN_URL
            } else {
                IN_FILE_NAME
            };
            let url = utf8_percent_encode(self.image, escaped).to_string();
            writeln!(out, r#"   <graphic url="{}"/>"#, Escaped(&url))?;
        }
        for (number, region) in (1..).zip(&self.layout.regions) {
            write!(
                out,
                r#"   <zone xml:id="p{page}_r{number}" type="{}""#,
                Token(&region.kind)
            )?;
            place(out, &region.shape)?;
            out.push_str(">\n");
            for (index, line) in (1..).zip(&region.lines) {
                write!(
                    out,
                    r#"    <zone xml:id="p{page}_r{number}_l{index}" type="line""#
                )?;
                place(out, &line.shape)?;
                out.push_str("/>\n");
            }
            out.push_str("   </zone>\n");
        }
        out.write_str("  </surface>\n")
    }
}

fn place<S: Space>(out: &mut String, Shape { bounds, outline }: &Shape<S>) -> fmt::Result {
    let (left, top, right, bottom) = (bounds.x, bounds.y, bounds.right(), bounds.bottom());
    write!(
        out,
        r#" ulx="{left}" uly="{top}" lrx="{right}" lry="{bottom}""#
    )?;
    if outline.len() > 2 {
        write!(out, r#" points="{}""#, Points(outline, ','))?;
    }
    Ok(())
}

fn written(write: impl FnOnce(&mut String) -> fmt::Result) -> String {
    let mut out = String::new();
    write(&mut out).expect("writing to a String cannot fail");
    out
}

/// Text for an attribute that takes one word.
struct Token<'a>(&'a str);

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_foreign = |letter: char| !letter.is_alphanumeric() && !letter.is_ascii_punctuation();
        match self.0.trim().replace(is_foreign, "_") {
            word if word.is_empty() => f.write_char('_'),
            word => Escaped(&word).fmt(f),
        }
    }
}
