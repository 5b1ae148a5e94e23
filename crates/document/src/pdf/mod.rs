//! A searchable PDF/A-2u file: each page is its scan, with invisible text over every word.
//!
//! The file is written front to back, a page at a time. What all pages share, such as the font, comes last.

mod catalog;
mod file;
mod fitting;
mod font;
mod frame;
mod gaps;
mod language;
mod outline;
mod scan;
#[cfg(test)]
mod tests;
mod text;
mod true_type;

pub use catalog::About;
use file::File;
use font::Font;
use outline::Leaf;
use pdf_writer::{Content, Name, Rect, Ref, Settings};
pub use scan::{Coding, Embeddable, Jpeg};

use crate::page::Page;

/// A scan that states no resolution is taken to be at this one, as long as that gives a size of paper.
const PIXELS_PER_POINT: f64 = 300.0 / 72.0;
/// The long side of such a page, in points: from A5 to A1.
const USUAL_PAPER: (f64, f64) = (595.0, 2384.0);
/// What PDF/A allows for a side.
const ANY_PAPER: (f64, f64) = (3.0, 14_400.0);
const SCAN: Name<'_> = Name(b"Scan");

pub struct Pdf {
    file: File,
    tree: Ref,
    font: Font,
    leaves: Vec<Leaf>,
}

impl Default for Pdf {
    fn default() -> Self {
        let mut file = File::default();
        Self {
            tree: file.reserve(),
            font: Font::new(file.reserve()),
            leaves: Vec::new(),
            file,
        }
    }
}

/// Both answer the next bytes of the file.
impl Pdf {
    pub fn add_page(&mut self, page: &Page, label: &str, scan: &Embeddable) -> Vec<u8> {
        let size = page.canvas().size();
        let pixels = [size.width, size.height].map(f64::from);
        let long_side = pixels[0].max(pixels[1]);
        let points = match scan.points {
            Some((width, height)) => width.max(height).min(ANY_PAPER.1),
            None => (long_side / PIXELS_PER_POINT).clamp(USUAL_PAPER.0, USUAL_PAPER.1),
        };
        let scale = points / long_side;
        let [width, height] = pixels.map(|side| text::rounded((side * scale).max(ANY_PAPER.0)));

        let mut content = Content::with_settings(Settings { pretty: false });
        content.save_state().transform(scan.matrix(width, height));
        content.x_object(SCAN).restore_state();
        let lines = fitting::fit(&page.placed_lines());
        text::write(&mut content, &lines, &mut self.font, scale, height.into());

        let (image, content) = (
            scan.write(&mut self.file),
            self.file.add_packed(&content.finish(), |_| {}),
        );
        let id = self.file.add(|chunk, id| {
            let mut page = chunk.page(id);
            page.parent(self.tree)
                .media_box(Rect::new(0.0, 0.0, width, height))
                .contents(content);
            let mut resources = page.resources();
            resources.x_objects().pair(SCAN, image);
            resources.fonts().pair(font::NAME, self.font.id);
        });
        self.leaves.push(Leaf::new(id, label, page.canvas().uri()));
        self.file.take()
    }

    pub fn finish(mut self, about: &About<'_>) -> Vec<u8> {
        self.font.write(&mut self.file);
        self.file.set(self.tree, |chunk, id| {
            let pages = self.leaves.iter().map(|leaf| leaf.page);
            chunk.pages(id).kids(pages).count(self.leaves.len() as i32);
        });
        let (catalog, info) = about.write(&mut self.file, self.tree, &self.leaves);
        self.file.finish(catalog, info)
    }
}
