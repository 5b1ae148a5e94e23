//! A searchable PDF: each page is its scan, with invisible text over every word.
//!
//! The file is written front to back, a page at a time. What all pages share, the font and the page tree, comes last.

mod font;
mod text;

use std::io::Write;

use flate2::{Compression, write::ZlibEncoder};
use font::Font;

use crate::page::Page;

/// Scans seldom state a true resolution, so they are taken to be at this one, as long as that gives a size of paper.
const PIXELS_PER_POINT: f64 = 300.0 / 72.0;
/// The long side, in points: from A5 to A1.
const PAPER: (f64, f64) = (595.0, 2384.0);

const CATALOG: usize = 1;
const PAGES: usize = 2;
const FONT: usize = 3;

/// An upright JPEG of the whole Canvas, at any resolution.
pub struct Jpeg<'a> {
    pub bytes: &'a [u8],
    pub width: u32,
    pub height: u32,
    pub is_grey: bool,
}

pub struct Pdf {
    /// What has not been handed on yet, and how much has.
    pending: Vec<u8>,
    handed_on: usize,
    /// Where each object starts, from the first.
    offsets: Vec<usize>,
    pages: Vec<usize>,
    font: Font,
}

impl Default for Pdf {
    fn default() -> Self {
        let pending = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n".to_vec();
        Self {
            pending,
            handed_on: 0,
            offsets: vec![0; FONT],
            pages: Vec::new(),
            font: Font::default(),
        }
    }
}

/// Both answer the next bytes of the file.
impl Pdf {
    pub fn add_page(&mut self, page: &Page, scan: Jpeg<'_>) -> Vec<u8> {
        let size = page.canvas().size();
        let (width, height) = (f64::from(size.width), f64::from(size.height));
        let scale =
            (width.max(height) / PIXELS_PER_POINT).clamp(PAPER.0, PAPER.1) / width.max(height);
        let paper = [width * scale, height * scale];
        let mut content = format!("q {:.2} 0 0 {:.2} 0 0 cm /Scan Do Q\n", paper[0], paper[1]);
        text::write(
            &mut content,
            &page.placed_lines(),
            &mut self.font,
            scale,
            paper[1],
        );

        let colours = if scan.is_grey {
            "DeviceGray"
        } else {
            "DeviceRGB"
        };
        let (columns, rows) = (scan.width, scan.height);
        let image = format!(
            "/Subtype /Image /Width {columns} /Height {rows} /ColorSpace /{colours} /BitsPerComponent 8 /Filter /DCTDecode"
        );
        let (image, content) = (
            self.add_stream(&image, scan.bytes),
            self.add_packed("", content.as_bytes()),
        );
        let page = self.add(&format!(
            "/Type /Page /Parent {PAGES} 0 R /MediaBox [0 0 {:.2} {:.2}] /Contents {content} 0 R \
             /Resources << /XObject << /Scan {image} 0 R >> /Font << /Text {FONT} 0 R >> >>",
            paper[0], paper[1]
        ));
        self.pages.push(page);
        self.handed_on += self.pending.len();
        std::mem::take(&mut self.pending)
    }

    pub fn finish(mut self, title: &str) -> Vec<u8> {
        std::mem::take(&mut self.font).write(&mut self);
        let kids: String = self
            .pages
            .iter()
            .map(|page| format!("{page} 0 R "))
            .collect();
        self.set(
            PAGES,
            &format!("/Type /Pages /Kids [{kids}] /Count {}", self.pages.len()),
        );
        self.set(CATALOG, &format!("/Type /Catalog /Pages {PAGES} 0 R"));
        let info = self.add(&format!("/Title <FEFF{}> /Producer (Scribe)", utf16(title)));

        let size = self.offsets.len() + 1;
        let mut end = format!("xref\n0 {size}\n0000000000 65535 f \n");
        end.extend(
            self.offsets
                .iter()
                .map(|offset| format!("{offset:010} 00000 n \n")),
        );
        let table = self.handed_on + self.pending.len();
        end += &format!(
            "trailer\n<< /Size {size} /Root {CATALOG} 0 R /Info {info} 0 R >>\nstartxref\n{table}\n%%EOF\n"
        );
        [self.pending, end.into_bytes()].concat()
    }
}

/// Each takes the entries of a dictionary.
impl Pdf {
    fn set(&mut self, object: usize, entries: &str) {
        self.write(object, &[b"<< ", entries.as_bytes(), b" >>"]);
    }

    fn add(&mut self, entries: &str) -> usize {
        let object = self.reserve();
        self.set(object, entries);
        object
    }

    fn add_stream(&mut self, entries: &str, data: &[u8]) -> usize {
        let (object, head) = (
            self.reserve(),
            format!("<< {entries} /Length {} >>\nstream\n", data.len()),
        );
        self.write(object, &[head.as_bytes(), data, b"\nendstream"]);
        object
    }

    fn add_packed(&mut self, entries: &str, data: &[u8]) -> usize {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        let packed = encoder
            .write_all(data)
            .and_then(|()| encoder.finish())
            .expect("memory takes every write");
        self.add_stream(&format!("{entries} /Filter /FlateDecode"), &packed)
    }

    fn reserve(&mut self) -> usize {
        self.offsets.push(0);
        self.offsets.len()
    }

    fn write(&mut self, object: usize, parts: &[&[u8]]) {
        self.offsets[object - 1] = self.handed_on + self.pending.len();
        self.pending
            .extend_from_slice(format!("{object} 0 obj\n").as_bytes());
        parts
            .iter()
            .for_each(|part| self.pending.extend_from_slice(part));
        self.pending.extend_from_slice(b"\nendobj\n");
    }
}

/// In hex, which leaves nothing in a person's text to escape.
fn utf16(text: &str) -> String {
    text.encode_utf16()
        .map(|unit| format!("{unit:04X}"))
        .collect()
}
