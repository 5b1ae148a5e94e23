#![no_main]

use scribe_document::{formats::read_pdf_text, text};

// Whatever Poppler lists, each line is spelled by its words, and they lie on the page.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(Some(layer)) = read_pdf_text(input, (595.0, 842.0)) else {
        return;
    };
    let layout = layer.page.layout;
    let is_mark = |it| matches!(it, '\u{200e}' | '\u{200f}');
    for line in layout.lines() {
        let words = Vec::from_iter(line.words.iter().map(|word| word.text.replace(is_mark, "")));
        assert!(text::spells(
            words.iter().map(String::as_str),
            &line.text.replace(is_mark, "")
        ));
        for bounds in line.words.iter().map(|word| word.shape.bounds) {
            assert_eq!(bounds, bounds.clamped(layout.size));
        }
    }
});
