use super::*;
use crate::{
    formats::ReadError,
    geometry::{Point, Rect, Size},
};

pub(super) fn page(body: &str) -> String {
    format!("<div class='ocr_page' title='image \"a;bbox 1.png\"; bbox 0 0 1000 800'>{body}</div>")
}

pub(super) fn line(body: &str) -> String {
    format!("<span class='ocr_line' title='bbox 10 10 900 50'>{body}</span>")
}

pub(super) fn word(body: &str) -> String {
    format!("<span class='ocrx_word' title='bbox 10 10 90 50; x_wconf 80'>{body}</span>")
}

#[test]
fn a_byte_order_mark_an_external_dtd_and_xhtml_entities_are_accepted() {
    let file = format!(
        "\u{FEFF}<?xml version='1.0'?>\n<!DOCTYPE html SYSTEM 'absent.dtd'>\n\
         <html xmlns='http://www.w3.org/1999/xhtml'><head><title>Not text</title></head><body>{}</body></html>",
        page(&line("caf&eacute; &amp; &#x17F;alt mar&shy;"))
    );
    assert_eq!(texts(&file), ["café & ſalt mar-"]);
    assert_eq!(
        accepted(&file).pages[0].image.as_deref(),
        Some("a;bbox 1.png")
    );
    assert_eq!(accepted(&file).warnings, [""; 0]);
}

#[test]
fn the_marked_or_declared_encoding_is_used_and_none_is_guessed() {
    let file = page(&line("café"));
    let utf16: Vec<u8> = format!("\u{FEFF}{file}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1 = |text: &str| {
        text.chars()
            .map(|character| character as u8)
            .collect::<Vec<_>>()
    };
    let declared = latin1(&format!(
        "<?xml version='1.0' encoding='ISO-8859-1'?>{file}"
    ));
    assert_eq!(read(&utf16, 10), Ok(accepted(&file)));
    assert_eq!(read(&declared, 10), Ok(accepted(&file)));
    assert_eq!(read(&latin1(&file), 10), Err(ReadError::Encoding("UTF-8")));
}

#[test]
fn malformed_xml_is_refused_with_its_line_and_column() {
    assert!(
        refusal("<html>\n<p>é & b</p></html>")
            .starts_with("line 2, column 6: not well-formed XML: an `&`")
    );
    assert!(refusal("<head><meta></head>").contains("expected `</meta>`"));
    assert!(
        refusal("<html><head>\n<meta charset='x'>\n </head></html>")
            .starts_with("line 3, column 2: not well")
    );
    assert!(
        refusal("<html>\n<p title='a & b'/></html>")
            .starts_with("line 2, column 1: not well-formed XML")
    );
    assert!(refusal(page(&line("cut")).trim_end_matches("</div>")).contains("ends inside <div>"));
}

#[test]
fn other_files_are_not_taken_for_an_empty_page() {
    for file in [
        "",
        "plain words",
        "{}",
        "<html><body><p>A viewer</p></body></html>",
        "<mets/>",
    ] {
        assert_eq!(
            read(file.as_bytes(), 10),
            Err(ReadError::UnknownFormat),
            "{file}"
        );
    }
}

#[test]
fn every_class_of_line_is_read_and_classes_are_exact_tokens() {
    let classes = [
        "ocr_header",
        "ocr_footer",
        "ocr_caption",
        "ocr_textfloat",
        "big ocrx_line",
    ];
    let body = classes.map(|class| {
        format!(
            "<p class='ocr_par'>{}</p>",
            line(class).replace("ocr_line", class)
        )
    });
    assert_eq!(texts(&page(&body.concat())), classes);
    assert_eq!(
        kinds(&page(&body.concat())),
        ["heading", "footer", "caption", "text", "text"]
    );
    assert!(
        lines(&page(&line(&word("a").replace("ocrx_word", "ocrx_words"))))[0]
            .words
            .is_empty()
    );
}

#[test]
fn a_header_that_holds_lines_is_a_region() {
    let file = page(&format!(
        "<div class='ocr_header'>{}{}</div>",
        line("one"),
        line("two")
    ));
    assert_eq!(texts(&file), ["one", "two"]);
    assert_eq!(kinds(&file), ["header"]);
}

#[test]
fn text_outside_words_and_lines_is_kept() {
    let file = page(&format!(
        "{}stray<br/>{}",
        line(&format!("{}, {}", word("a"), word("b"))),
        word("alone")
    ));
    assert_eq!(texts(&file), ["a, b", "stray", "alone"]);
    assert_eq!(words(&lines(&file)[0]), ["a,", "b"]);
    assert!(accepted(&file).warnings[0].contains("outside any line"));
    assert_eq!(
        texts(&page(&line(&format!("{} and {}", word("a"), word("b"))))),
        ["a and b"]
    );
}

#[test]
fn markup_and_indentation_inside_words_are_not_text() {
    let letters: String = "Earn"
        .chars()
        .map(|each| format!("\n  <span class='ocrx_cinfo'>{each}</span>"))
        .collect();
    let body = [
        word(&format!("<strong>{letters}\n</strong>")),
        word(" "),
        word("<em>mo</em>re"),
        word("now"),
    ]
    .concat();
    assert_eq!(
        words(&lines(&page(&line(&body)))[0]),
        ["Earn", "more", "now"]
    );
    assert_eq!(
        texts(&page(
            &[line(&body), line(&letters), line(&word(""))].concat()
        )),
        ["Earn more now", "Earn"]
    );
}

#[test]
fn alternative_readings_are_not_text() {
    let choice = word(
        "<span class='alternatives'><ins class='alt'>cat</ins><del class='alt'>cot</del></span>",
    );
    let lstm = word(
        "sat<span class='ocrx_cinfo' id='lstm_choices_1_1'><span class='ocrx_cinfo'>s</span></span>",
    );
    assert_eq!(texts(&page(&line(&[choice, lstm].concat()))), ["cat sat"]);
}

#[test]
fn bad_boxes_are_repaired_with_a_warning() {
    let file = page(
        "<span class='ocr_line' title='bbox 300 90 100 40, x_confs 0.25 0.75'>inverted</span>\
         <span class='ocr_line' title='bbox -5 700 1200 900'>outside</span>",
    );
    let found = lines(&file);
    assert_eq!(
        (found[0].shape.bounds, found[0].confidence),
        (Rect::new(100, 40, 200, 50), Some(0.5))
    );
    assert_eq!(found[1].shape.bounds, Rect::new(0, 700, 1000, 100));
    let warnings = accepted(&file).warnings;
    assert!(
        warnings[0].contains("inverted") && warnings[1].contains("clamped"),
        "{warnings:?}"
    );
}

#[test]
fn a_page_without_a_box_is_in_the_pixels_of_its_image() {
    let mut file = accepted(&format!("<div class='ocr_page'>{}</div>", line("a")));
    assert!(file.warnings[0].contains("no size"));
    let placed = file
        .single_page()
        .unwrap()
        .on_canvas(Size::new(2000, 3000), Some(Size::new(1000, 1000)));
    assert_eq!(
        placed.regions[0].lines[0].shape.bounds,
        Rect::new(20, 30, 1780, 120)
    );
}

#[test]
fn a_sloped_baseline_becomes_two_points() {
    let file = page("<span class='ocr_line' title='bbox 100 10 300 60; baseline 0.02 -9'>a</span>");
    assert_eq!(
        lines(&file)[0].baseline,
        [Point::new(100, 51), Point::new(300, 55)]
    );
}

#[test]
fn japanese_gains_no_spaces_and_arabic_stays_in_logical_order() {
    let both =
        [["古い", "手紙"], ["رسالة", "قديمة"]].map(|pair| line(&pair.map(word).join("\n   ")));
    assert_eq!(texts(&page(&both.concat())), ["古い手紙", "رسالة قديمة"]);
}

#[test]
fn a_blank_page_is_an_empty_page() {
    assert_eq!(layout(&page("")), Layout::empty(Size::new(1000, 800)));
}

#[test]
fn several_pages_are_counted_when_one_is_needed() {
    assert_eq!(
        accepted(&page("").repeat(3)).single_page(),
        Err(ReadError::SeveralPages(3))
    );
}

#[test]
fn nested_words_lines_and_pages_are_refused() {
    assert!(refusal(&page(&line(&word(&word("a"))))).contains("a word holds"));
    assert!(refusal(&page(&line(&line("a")))).contains("a line holds"));
    assert!(refusal(&page(&page(""))).contains("a page holds"));
    assert!(refusal(&[page(""), line("a")].concat()).contains("outside every ocr_page"));
}
