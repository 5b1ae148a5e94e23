//! The bytes that go to the database: lines of text, so that loading parses no JSON and a delta can copy whole lines.
//!
//! ```text
//! scribe-page 1 <the Canvas's width, height and quarter turns when this was written>
//! <the page's JSON up to its annotations>
//! <the page's JSON after them>
//! <the boxes of deleted lines>
//! <key> <granularity or -> <parent or -> <x,y,w,h> <JSON>      once for each annotation
//! ~<the same>                                                  once for each that is kept for its measured box
//! ```

use std::{fmt::Write, sync::Arc};

use super::{
    AnnotationKey, Canvas, Envelope, Page, PageError,
    annotation::{Annotation, Header, Item},
};
use crate::geometry::{CanvasSpace, Rect, Rotation, Size};

pub const VERSION: &str = "scribe-page 1";
pub const MEASURED: &str = "~";

impl Page {
    /// Uncompressed, and free of the public address.
    pub fn to_stored(&self) -> Vec<u8> {
        let mut out = String::with_capacity(self.pieces().map(|piece| piece.len() + 100).sum());
        out.extend(self.opening_lines().iter().flat_map(|line| [line, "\n"]));
        let measured = self.measured.iter().map(|item| (MEASURED, item));
        for (mark, item) in self.items.iter().map(|item| ("", item)).chain(measured) {
            write_annotation(&mut out, mark, item);
        }
        out.into_bytes()
    }

    /// A page from before its Canvas was turned or resized follows it.
    pub fn from_stored(canvas: &Canvas, bytes: &[u8]) -> Result<Self, PageError> {
        Ok(Self::from_steps(canvas, &[bytes])?.reframed(canvas))
    }

    /// The lines before the annotations.
    pub(super) fn opening_lines(&self) -> [String; 4] {
        let (Size { width, height, .. }, turn) = (self.canvas.size(), self.canvas.turn());
        let mut deleted = String::new();
        for &rect in self.deleted.iter() {
            write_rect(&mut deleted, rect);
        }
        [
            format!("{VERSION} {width},{height},{}", turn.quarters()),
            self.envelope.head.clone(),
            self.envelope.tail.clone(),
            deleted,
        ]
    }

    /// In the frame that it was written in.
    pub(super) fn from_lines(canvas: &Canvas, lines: &[&str]) -> Option<Self> {
        let ([frame, head, tail, deleted], annotations) = lines.split_first_chunk()?;
        let mut frame = frame.strip_prefix(VERSION)?.strip_prefix(' ')?.split(',');
        let mut next = || frame.next()?.parse::<u32>().ok();
        let then = canvas.framed(Size::new(next()?, next()?), Rotation::new(next()?.into()));
        let (mut items, mut measured) = (Vec::with_capacity(annotations.len()), Vec::new());
        for line in annotations {
            match line.strip_prefix(MEASURED) {
                Some(line) => measured.push(read_annotation(line)?),
                None => items.push(read_annotation(line)?),
            }
        }
        let deleted = deleted.split_terminator(' ').map(read_rect);
        Some(Self {
            canvas: then,
            envelope: Arc::new(Envelope {
                head: (*head).into(),
                tail: (*tail).into(),
            }),
            items: items.into(),
            measured: measured.into(),
            deleted: deleted.collect::<Option<_>>()?,
            lookup: Arc::default(),
        })
    }
}

// Writing to a String cannot fail.
fn write_rect(out: &mut String, r: Rect<CanvasSpace>) {
    _ = write!(out, "{},{},{},{} ", r.x, r.y, r.width, r.height);
}

pub fn write_annotation(out: &mut String, mark: &str, item: &Item) {
    let granularity = item.granularity.map_or("-", <&str>::from);
    _ = match item.parent {
        Some(parent) => write!(out, "{mark}{} {granularity} {parent} ", item.key),
        None => write!(out, "{mark}{} {granularity} - ", item.key),
    };
    write_rect(out, item.bounds);
    out.extend([&item.json, "\n"]);
}

fn read_rect(field: &str) -> Option<Rect<CanvasSpace>> {
    let mut numbers = field.split(',');
    let mut next = || numbers.next()?.parse().ok();
    Some(Rect::new(next()?, next()?, next()?, next()?))
}

fn read_annotation(line: &str) -> Option<Item> {
    let mut fields = line.splitn(5, ' ');
    let header = Header {
        key: AnnotationKey::from_hex(fields.next()?)?,
        granularity: fields.next()?.parse().ok(),
        parent: AnnotationKey::from_hex(fields.next()?),
        bounds: read_rect(fields.next()?)?,
    };
    Some(Annotation::stored(header, fields.next()?))
}
