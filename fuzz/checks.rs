//! What must hold for any file that an OCR reader accepts.

use scribe_document::{
    formats::{self, Format, Source},
    geometry::FileSpace,
    layout::Layout,
    marks, text,
};

/// Puts the input inside `open` and `close`, so that a target's time goes to its own reader.
pub fn reads_soundly(open: &str, input: &[u8], close: &str) {
    let Ok(file) = formats::read(&[open.as_bytes(), input, close.as_bytes()].concat(), 10_000)
    else {
        return;
    };
    for layout in file.pages.iter().map(|page| &page.layout) {
        for line in layout.lines() {
            assert!(
                line.words.is_empty()
                    || text::spells(line.words.iter().map(|word| &*word.text), &line.text)
            );
            assert_eq!(marks::check(&line.marks, &line.text), Ok(()));
            for bounds in line
                .words
                .iter()
                .map(|word| word.shape.bounds)
                .chain([line.shape.bounds])
            {
                assert_eq!(bounds, bounds.clamped(layout.size));
            }
        }
        for format in [Format::Hocr, Format::Alto, Format::Page] {
            let export = format.write(
                layout,
                Source {
                    image: "scan.tif",
                    modified: "2020-01-01T00:00:00Z",
                },
            );
            let back = formats::read(export.as_bytes(), usize::MAX).expect("an export can be read");
            assert_eq!(texts(&back.pages[0].layout), texts(layout), "{format}");
        }
    }
}

fn texts(layout: &Layout<FileSpace>) -> Vec<&str> {
    layout.lines().map(|line| line.text.as_str()).collect()
}
