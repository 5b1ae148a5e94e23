use std::{
    io::Write,
    process::{Command, Stdio},
};

use proptest::{collection::vec, option, prelude::*, sample::select};

use super::*;
use crate::{
    formats::{Format, plain_text},
    geometry::{Point, Rect, Size},
    layout::{Region, Shape, Word},
    page::tests::seeded,
};

const XML_FORMATS: [Format; 3] = [Format::Hocr, Format::Alto, Format::Page];

fn shape() -> impl Strategy<Value = Shape<FileSpace>> {
    (
        0..400_u32,
        0..400_u32,
        1..100_u32,
        1..100_u32,
        any::<bool>(),
    )
        .prop_map(|(x, y, width, height, outlined)| {
            let triangle = vec![
                Point::new(x, y),
                Point::new(x + width, y),
                Point::new(x, y + height),
            ];
            Shape {
                bounds: Rect::new(x, y, width, height),
                outline: if outlined { triangle } else { Vec::new() },
            }
        })
}

fn confidence() -> impl Strategy<Value = Option<f32>> {
    (0..=100_u8).prop_map(|percent| Some(f32::from(percent) / 100.0))
}

fn line(gaps: &'static [&'static str]) -> impl Strategy<Value = Line<FileSpace>> {
    let texts = &[
        "ink", "well-", "<&>", "\"it's\"", "]]>", "&amp;", "手紙", "كتاب", "e\u{301}", "so\u{AD}",
        "𐐷", ",",
    ][..];
    let word = (shape(), select(texts), confidence(), select(gaps));
    let baseline = option::of(vec(
        (0..500_u32, 0..500_u32).prop_map(|(x, y)| Point::new(x, y)),
        2..5,
    ));
    (
        shape(),
        baseline,
        confidence(),
        vec(word, 0..5),
        any::<bool>(),
    )
        .prop_map(|(shape, baseline, confidence, parts, boxed)| {
            let text: String = parts
                .iter()
                .flat_map(|&(_, text, _, gap)| [text, gap])
                .collect();
            let words = parts.into_iter().filter(|_| boxed);
            let words = words
                .map(|(shape, text, confidence, _)| Word {
                    shape,
                    text: text.into(),
                    confidence,
                })
                .collect();
            Line {
                baseline: baseline.unwrap_or_default(),
                confidence,
                words,
                ..Line::new(shape, text.trim())
            }
        })
}

fn page(gaps: &'static [&'static str]) -> impl Strategy<Value = Layout<FileSpace>> {
    let kinds = &[
        "text",
        "heading",
        "image",
        "table",
        "unknown",
        "Main Zone: {a;b} \"\\u0041\"",
    ][..];
    let region = (select(kinds), shape(), vec(line(gaps), 0..4));
    let region = region.prop_map(|(kind, shape, lines)| Region::new(kind, shape, lines));
    vec(region, 0..4).prop_map(|regions| Layout {
        size: Size::new(500, 600),
        regions,
    })
}

const ANY_GAP: &[&str] = &[" ", " ", "", "  ", "\t", "\u{A0}", "\u{3000}"];

fn without_words(mut layout: Layout<FileSpace>) -> Layout<FileSpace> {
    layout
        .lines_mut()
        .for_each(|line| (line.words, line.confidence) = (Vec::new(), None));
    layout
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn hocr_and_page_read_back_to_the_same_layout(original in page(ANY_GAP)) {
        for format in [Format::Hocr, Format::Page] {
            let mut file = accepted(&format.write(&original, SOURCE));
            prop_assert_eq!((file.format, file.warnings.len()), (format, 0));
            prop_assert_eq!(&file.single_page().unwrap().layout, &original);
        }
    }

    #[test]
    fn alto_reads_back_to_the_same_regions_and_lines(original in page(ANY_GAP)) {
        let back = layout(&Format::Alto.write(&original, SOURCE));
        prop_assert_eq!(without_words(back), without_words(original));
    }

    #[test]
    fn alto_keeps_words_that_are_set_apart(original in page(&[" "])) {
        let back = layout(&Format::Alto.write(&original, SOURCE));
        for (back, original) in back.lines().zip(original.lines()).filter(|(_, line)| line.words.len() > 1) {
            prop_assert_eq!(&back.words, &original.words);
        }
    }

    #[test]
    fn plain_text_has_each_line_in_order(original in page(ANY_GAP)) {
        let text = plain_text(&original);
        let lines = original.lines().map(|line| line.text.as_str());
        prop_assert!(text.lines().filter(|line| !line.is_empty()).eq(lines.filter(|line| !line.is_empty())));
    }
}

#[test]
fn characters_that_xml_forbids_are_never_written() {
    let mut original = layout(&hocr::page(&hocr::line("x")));
    original.regions[0].kind = "no\u{1}te".into();
    original.regions[0].lines[0].text = "a\u{0}b\u{FFFF}\u{1B}c\r\nd".into();
    for format in XML_FORMATS {
        let export = format.write(
            &original,
            Source {
                image: "\u{2}",
                ..SOURCE
            },
        );
        assert!(
            !export.contains(|character| character != '\n' && !(' '..='~').contains(&character)),
            "{export}"
        );
        assert_eq!(
            (texts(&export), kinds(&export)),
            (vec!["abc d".into()], vec!["note".into()])
        );
    }
}

#[test]
fn exports_pass_their_schemas() {
    let Some(corpus) = scribe_testkit::corpus() else {
        return;
    };
    proptest!(seeded(16), |(original in page(ANY_GAP))| {
        for (format, schema) in [(Format::Alto, "alto-4-4.xsd"), (Format::Page, "pagecontent-2019-07-15.xsd")] {
            let mut xmllint = Command::new("xmllint");
            xmllint.args(["--nonet", "--noout", "--schema", &format!("{}/schemas/{schema}", corpus.display()), "-"]);
            let mut child = xmllint.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            child.stdin.take().unwrap().write_all(format.write(&original, SOURCE).as_bytes()).unwrap();
            let output = child.wait_with_output().unwrap();
            prop_assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    });
}
