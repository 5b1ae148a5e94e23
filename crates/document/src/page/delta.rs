//! A stored page as what differs from another, its source.
//!
//! A delta is lines of text. `=<first line> <count>` copies lines of the source, and `+<line>` adds one. It starts with a
//! checksum of the page that it makes, so that applying it to the wrong source fails instead of inventing a page: `#` and
//! [`Page::checksum`], or in stored format 1 the CRC-32 of the whole stored page.

use std::{fmt::Write, ops::Range};

use super::{
    Canvas, Page, PageError,
    changes::places,
    stored::{MEASURED, VERSION, write_annotation},
};

impl Page {
    /// `source` is in the frame that it was written in.
    pub fn delta_from(&self, source: &Self) -> Vec<u8> {
        let mut delta = Delta {
            text: format!("#{:08x}\n", self.checksum()),
            copied: 0..0,
        };
        let opening = self.opening_lines();
        for (at, (line, known)) in opening.iter().zip(source.opening_lines()).enumerate() {
            match *line == known {
                true => delta.copy(at),
                false => delta.add().extend([line, "\n"]),
            }
        }
        let first = opening.len();
        for (mark, items, known, first) in [
            ("", &self.items, &source.items, first),
            (
                MEASURED,
                &self.measured,
                &source.measured,
                first + source.items.len(),
            ),
        ] {
            for (item, place) in items.iter().zip(places(items, known)) {
                match place.filter(|&at| item.is_identical(&known[at])) {
                    Some(at) => delta.copy(first + at),
                    None => write_annotation(delta.add(), mark, item),
                }
            }
        }
        delta.end_copy();
        delta.text.into_bytes()
    }

    /// The page that these lead to, in the frame that it was written in. Each is a whole page, or a delta from the one before.
    pub fn from_steps(canvas: &Canvas, steps: &[impl AsRef<[u8]>]) -> Result<Self, PageError> {
        let read = || {
            let (mut lines, mut checksum) = (Vec::new(), None);
            for step in steps {
                let text = str::from_utf8(step.as_ref()).ok()?.strip_suffix('\n')?;
                let mut own = text.split('\n');
                (checksum, lines) = match text.starts_with(VERSION) {
                    true => (None, own.collect()),
                    false => (own.next(), apply(&lines, own)?),
                };
            }
            let page = Self::from_lines(canvas, &lines)?;
            let is_met = |stated: &str| {
                let (digits, actual) = match stated.strip_prefix('#') {
                    Some(digits) => (digits, page.checksum()),
                    None => (
                        stated,
                        crc32fast::hash((lines.join("\n") + "\n").as_bytes()),
                    ),
                };
                u32::from_str_radix(digits, 16) == Ok(actual)
            };
            checksum.is_none_or(is_met).then_some(page)
        };
        read().ok_or(PageError::Corrupt)
    }

    /// A CRC-32 of the page's own JSON and of the CRC-32 of each annotation's, so that a save reads only those that changed.
    fn checksum(&self) -> u32 {
        let mut bytes = [self.envelope.head.as_bytes(), self.envelope.tail.as_bytes()].concat();
        let items = self.items.iter().chain(self.measured.iter());
        bytes.extend(items.flat_map(|item| item.digest().crc.to_le_bytes()));
        crc32fast::hash(&bytes)
    }
}

struct Delta {
    text: String,
    /// Lines of the source that are yet to be noted.
    copied: Range<usize>,
}

impl Delta {
    fn copy(&mut self, line: usize) {
        if self.copied.end != line {
            self.end_copy();
            self.copied.start = line;
        }
        self.copied.end = line + 1;
    }

    /// Answers where to write the line.
    fn add(&mut self) -> &mut String {
        self.end_copy();
        self.text.push('+');
        &mut self.text
    }

    fn end_copy(&mut self) {
        if !self.copied.is_empty() {
            _ = writeln!(self.text, "={} {}", self.copied.start, self.copied.len());
        }
        self.copied.start = self.copied.end;
    }
}

fn apply<'a>(source: &[&'a str], delta: impl Iterator<Item = &'a str>) -> Option<Vec<&'a str>> {
    let mut lines = Vec::with_capacity(source.len());
    for step in delta {
        if let Some(line) = step.strip_prefix('+') {
            lines.push(line);
        } else {
            let (first, count) = step.strip_prefix('=')?.split_once(' ')?;
            let from_first = source.get(first.parse::<usize>().ok()?..)?;
            lines.extend_from_slice(from_first.get(..count.parse().ok()?)?);
        }
    }
    Some(lines)
}
