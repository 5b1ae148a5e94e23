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

const VERSION: &str = "scribe-page 1";
const MEASURED: &str = "~";

impl Page {
    /// Uncompressed, and free of the public address.
    pub fn to_stored(&self) -> Vec<u8> {
        let mut out = String::with_capacity(self.pieces().map(|piece| piece.len() + 100).sum());
        // Writing to a String cannot fail.
        _ = self.write(&mut out);
        out.into_bytes()
    }

    /// A page from before its Canvas was turned or resized follows it, so history, baselines and publications do too.
    pub fn from_stored(canvas: &Canvas, bytes: &[u8]) -> Result<Self, PageError> {
        let read = || {
            let mut lines = str::from_utf8(bytes).ok()?.strip_suffix('\n')?.split('\n');
            let mut frame = lines
                .next()?
                .strip_prefix(VERSION)?
                .strip_prefix(' ')?
                .split(',');
            let mut next = || frame.next()?.parse::<u32>().ok();
            let then = canvas.framed(Size::new(next()?, next()?), Rotation::new(next()?.into()));
            let envelope = Arc::new(Envelope {
                head: lines.next()?.into(),
                tail: lines.next()?.into(),
            });
            let deleted = lines
                .next()?
                .split_terminator(' ')
                .map(read_rect)
                .collect::<Option<_>>()?;
            let (mut items, mut measured) = (Vec::new(), Vec::new());
            for line in lines {
                match line.strip_prefix(MEASURED) {
                    Some(line) => measured.push(read_annotation(line)?),
                    None => items.push(read_annotation(line)?),
                }
            }
            Some(
                Self {
                    canvas: then,
                    envelope,
                    items: items.into(),
                    measured: measured.into(),
                    deleted,
                    lookup: Arc::default(),
                }
                .reframed(canvas),
            )
        };
        read().ok_or(PageError::Corrupt)
    }

    fn write(&self, out: &mut String) -> std::fmt::Result {
        let write_rect = |out: &mut String, r: Rect<CanvasSpace>| {
            write!(out, "{},{},{},{} ", r.x, r.y, r.width, r.height)
        };
        let Size { width, height, .. } = self.canvas.size();
        writeln!(
            out,
            "{VERSION} {width},{height},{}",
            self.canvas.turn().quarters()
        )?;
        writeln!(out, "{}\n{}", self.envelope.head, self.envelope.tail)?;
        self.deleted
            .iter()
            .try_for_each(|&rect| write_rect(out, rect))?;
        out.push('\n');
        let measured = self.measured.iter().map(|item| (MEASURED, item));
        for (mark, item) in self.items.iter().map(|item| ("", item)).chain(measured) {
            write!(
                out,
                "{mark}{} {} ",
                item.key,
                item.granularity.map_or("-", <&str>::from)
            )?;
            match item.parent {
                Some(parent) => write!(out, "{parent} ")?,
                None => out.push_str("- "),
            }
            write_rect(out, item.bounds)?;
            out.push_str(&item.json);
            out.push('\n');
        }
        Ok(())
    }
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
