//! Marks and types of line, in and out.

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use scribe_domain::{ItemRecord, RecordField};

use super::*;
use crate::{
    formats::{Format, Provenance, plain_text, tei},
    marks::Kind,
    page::tests::seeded,
};

pub(super) fn page(lines: &[(&str, &str)]) -> String {
    let line = |(custom, text): &(&str, &str)| {
        format!(
            "<TextLine custom='{custom}'><Coords points='0,0 400,40'/><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"
        )
    };
    let lines: String = lines.iter().map(line).collect();
    format!(
        "<PcGts><Page imageWidth='900' imageHeight='900'><TextRegion>{lines}</TextRegion></Page></PcGts>"
    )
}

/// Each mark as `type:text=value`.
pub(super) fn shown(file: &str) -> Vec<String> {
    let of_line = |line: Line<FileSpace>| {
        let show = |mark: &crate::marks::Mark| {
            let text: String = line.text.chars().take(mark.end).skip(mark.start).collect();
            let value = mark
                .value
                .as_ref()
                .map_or(String::new(), |it| format!("={it}"));
            format!("{}:{text}{value}", mark.kind.as_ref())
        };
        line.marks.iter().map(show).collect::<Vec<_>>()
    };
    lines(file).into_iter().flat_map(of_line).collect()
}

fn letter() -> String {
    page(&[
        (
            "structure {type:HeadingLine;} person {offset:5; length:8;firstname:Ida\\u0020May;} \
             textStyle {offset:15; length:4;fontSize:0.0; kerning:0; strikethrough:true; underlined:true;}",
            " 𐐷s Ida Holt, five six pence",
        ),
        (
            "abbrev {offset:0; length:3;expansion:paid\\u003b\\u0020\\ud801\\udc37;} gap {offset:4;} \
             sic {offset:4; length:2;correction:in;} date {offset:7; length:3;year:1801; month:5;}",
            "pd. im May",
        ),
    ])
}

fn as_tei(layout: &Layout<FileSpace>) -> String {
    let field = |label: &str| RecordField {
        label: label.into(),
        value: "<&\u{1}>".into(),
    };
    let record = ItemRecord {
        identifier: "MS 1".into(),
        rights: "Ask \"us\"".into(),
        language: "de-AT".into(),
        fields: ["Creator", "Date", "Publisher", "Extent", "Shelf mark"]
            .map(field)
            .into(),
    };
    let tei_page = |(number, image)| tei::TeiPage {
        number,
        label: "f. 1r",
        image,
        layout,
    };
    let tei_pages = [(1, "a b%.tif"), (2, "https://a.test/b c?d&e"), (3, "")].map(tei_page);
    tei::write("A & B", &record, &tei_pages)
}

#[test]
fn transkribus_tags_lie_on_their_letters_and_come_back_in_page_and_alto() {
    let all = [
        "person:Ida Holt",
        "deleted:five",
        "underline:five",
        "abbreviation:pd.=paid; 𐐷",
        "error:im=in",
        "gap:",
        "date:May",
    ];
    let file = accepted(&letter());
    assert_eq!(
        (file.warnings.len(), file.provenance),
        (0, Provenance::InProgress)
    );
    assert_eq!(shown(&letter()), all);

    let [page, alto] = [Format::Page, Format::Alto].map(|it| it.write(&layout(&letter()), SOURCE));
    assert_eq!(layout(&page), layout(&letter()));
    assert!(page.contains(
        "structure {type:HeadingLine;} person {offset:4; length:8; firstname:Ida\\u0020May;}"
    ));
    assert!(page.contains("textStyle {offset:14; length:4; strikethrough:true;}"));
    assert_eq!(
        shown(&alto),
        ["person:Ida Holt,", all[1], all[2], all[3], all[4], all[6]]
    );
    assert_eq!(texts(&alto), texts(&page));
    assert_eq!(accepted(&alto).provenance, Provenance::InProgress);
    assert_eq!(lines(&alto)[0].kind.as_deref(), Some("HeadingLine"));
    assert_eq!(kinds(&alto), ["text"]);
}

#[test]
fn a_tag_over_two_lines_is_expanded_once() {
    let tag = |offset| {
        format!("abbrev {{offset:{offset}; length:3; continued:true; expansion:aforesaid;}}")
    };
    let file = page(&[(&tag(4), "the af-"), (&tag(0), "sd. field")]);
    assert_eq!(
        plain_text(&layout(&file).into_reading_text()),
        "the aforesaid\nfield\n"
    );
    let back = Format::Page.write(&layout(&file), SOURCE);
    assert_eq!(back.matches("continued:true").count(), 2);

    let alone = page(&[("", "the"), (&tag(0), "sd. field")]);
    assert_eq!(
        plain_text(&layout(&alone).into_reading_text()),
        "the\naforesaid field\n"
    );
}

#[test]
fn what_cannot_be_kept_is_named() {
    let custom = "place {offset:9; length:2;} a:b {offset:0; length:1;} work {offset:1; length:0;} \
        score {value:1;} work {offset:0; length:3;}";
    let file = page(&[(custom, "ink")]);
    let warnings = accepted(&file).warnings.join("\n");
    for name in ["`place`", "`a:b`", "`work`", "`score`"] {
        assert!(warnings.contains(name), "{warnings}");
    }
    assert_eq!(shown(&file), ["work:ink"]);

    let crowd: String = (0..900)
        .map(|n| format!("t{n} {{offset:0; length:1;}}"))
        .collect();
    let file = page(&[(&crowd, "ink")]);
    assert_eq!(
        (shown(&file).len(), accepted(&file).warnings.len()),
        (20, 1)
    );
}

#[test]
fn a_words_own_tags_and_style_count_unless_its_line_repeats_them() {
    let word = |more: &str, text: &str, style: &str| {
        format!(
            "<Word {more}><Coords points='0,0 9,9'/><TextEquiv><Unicode>{text}</Unicode></TextEquiv>{style}</Word>"
        )
    };
    let words = word("custom='place {offset:0; length:3;}'", "Ely", "")
        + &word("", "ten", "<TextStyle strikethrough='true' bold='true'/>");
    for custom in ["", "place {offset:0; length:3;}"] {
        let file =
            page(&[(custom, "Ely ten")]).replacen("<TextEquiv>", &format!("{words}<TextEquiv>"), 1);
        assert_eq!(shown(&file), ["place:Ely", "deleted:ten"]);
    }
}

#[test]
fn tei_has_the_usual_elements() {
    let mut layout = layout(&letter());
    layout.regions[0].lines[0].marks[2].kind = Kind::Unclear;
    layout.regions[0].lines[0].marks[2].start = 7;
    let tei = as_tei(&layout);
    for part in [
        r##"<lb type="HeadingLine" facs="#p1_r1_l1"/>𐐷s <persName n="firstname: Ida May">Ida <unclear>Holt</unclear></persName><unclear>, <del>five</del></unclear> six"##,
        "<choice><abbr>pd.</abbr><expan>paid; 𐐷</expan></choice> <gap/><choice><sic>im</sic><corr>in</corr></choice>",
        r#"<date when="1801-05""#,
        r#"<zone xml:id="p1_r1_l1" type="line" ulx="0" uly="0" lrx="400" lry="40"/>"#,
        r#"<author n="Creator">&lt;&amp;&gt;</author>"#,
    ] {
        assert!(tei.contains(part), "{part} is not in {tei}");
    }
}

#[test]
fn exports_with_overlapping_marks_and_tables_pass_their_schemas() {
    let Some(corpus) = scribe_testkit::corpus() else {
        return;
    };
    let mut runner = TestRunner::new(seeded(1));
    let mut pages = vec![layout(&letter())];
    pages.extend((0..40).map(|_| marked_page().new_tree(&mut runner).unwrap().current()));
    let kinds = [
        "heading",
        "marginalia",
        "page-number",
        "image",
        "a \u{200b}b",
    ];
    for (page, kind) in pages[1..].iter_mut().zip(kinds.iter().cycle()) {
        page.regions[1].kind = (*kind).into();
    }
    let validate = |option: &str, schema: &str, write: &dyn Fn(&Layout<FileSpace>) -> String| {
        let folder = tempfile::tempdir().unwrap();
        let mut xmllint = std::process::Command::new("xmllint");
        xmllint
            .args(["--nonet", "--noout", option])
            .arg(corpus.join("schemas").join(schema));
        for (n, page) in pages.iter().enumerate() {
            let path = folder.path().join(format!("{n}.xml"));
            std::fs::write(&path, write(page)).unwrap();
            xmllint.arg(path);
        }
        let output = xmllint.output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    };
    validate("--schema", "alto-4-4.xsd", &|page| {
        Format::Alto.write(page, SOURCE)
    });
    validate("--schema", "pagecontent-2019-07-15.xsd", &|page| {
        Format::Page.write(page, SOURCE)
    });
    validate("--relaxng", "tei_all.rng", &as_tei);
}

#[test]
fn a_tag_that_decomposed_accents_have_shifted_is_named() {
    for (offset, text, is_named) in [
        (4, "für Holt", false),
        (5, "fu\u{308}r Holt", false),
        (4, "fu\u{308}r Holt", true),
        (5, "für Holt", false),
    ] {
        let file = page(&[(&format!("person {{offset:{offset}; length:4;}}"), text)]);
        let warnings = accepted(&file).warnings.concat();
        assert_eq!(warnings.contains("decomposed"), is_named, "{file}");
    }
}
