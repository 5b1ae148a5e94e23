//! Text that is blacked out in a PAGE file.

use super::{
    tags::{page, shown},
    *,
};

#[test]
fn text_that_is_blacked_out_is_not_read_in() {
    let tags = "person {offset:3; length:8; lastname:Holt;} blackening {offset:7; length:4;}";
    let word = |custom: &str, text: &str| {
        format!(
            "<Word custom='{custom}'><Coords points='0,0 90,40'/><TextEquiv><Unicode>{text}</Unicode></TextEquiv></Word>"
        )
    };
    let words =
        word("", "to") + &word("", "Ida") + &word("blackening {offset:0; length:4;}", "Holt");
    let with_words =
        |custom| page(&[(custom, "to Ida Holt")]).replace("<Coords", &format!("{words}<Coords"));
    let in_region = page(&[("", "to Ida Holt")]).replace(
        "<TextRegion>",
        "<TextRegion custom='blackening {offset:7; length:4;}'>",
    );
    for (file, text, word_count) in [
        (page(&[(tags, "to Ida Holt")]), "to Ida ████", 0),
        (with_words(tags), "to Ida ████", 3),
        (with_words(""), "to Ida ████", 3),
        (
            page(&[("blackening {offset:40; length:4;}", "to Ida Holt")]),
            "██ ███ ████",
            0,
        ),
        (in_region, "██ ███ ████", 0),
    ] {
        let line = lines(&file).remove(0);
        assert_eq!((&*line.text, line.words.len()), (text, word_count));
        assert!(!format!("{line:?}").contains("Holt"), "{line:?}");
        assert!(
            accepted(&file)
                .warnings
                .join("\n")
                .contains("`blackening` was left out")
        );
    }
    assert_eq!(
        shown(&page(&[(tags, "to Ida Holt")])),
        ["person:Ida ████", "gap:████=redacted"]
    );
}

#[test]
fn offsets_that_were_counted_in_another_form_leave_no_letter_showing() {
    for (offset, text, wanted, is_in_doubt) in [
        (10, "für Käthe Holt an", "für Käthe ████ an", false),
        (
            10,
            "fu\u{308}r Ka\u{308}the Holt an",
            "fu\u{308}r Ka\u{308}th█ ████ an",
            true,
        ),
        (12, "für Käthe Holt an", "für Käthe ████ █n", true),
        (12, "für Käthe Holt", "für Käthe ████", true),
        (0, "Rene\u{301} an", "█████ an", false),
        (3, "𐐷𐐷 Holt an", "𐐷█ ████ an", true),
    ] {
        let file = page(&[(&format!("blackening {{offset:{offset}; length:4;}}"), text)]);
        let warnings = accepted(&file).warnings.concat();
        assert_eq!(texts(&file), [wanted]);
        assert_eq!(warnings.contains("decomposed"), is_in_doubt, "{file}");
    }
}

#[test]
fn the_part_of_a_tag_on_another_line_does_not_tell_what_was_blacked_out() {
    let tag = |name, offset, length| {
        format!("person {{offset:{offset}; length:{length}; continued:true; lastname:{name};}}")
    };
    let blackened = tag("Holt", 0, 4) + " blackening {offset:0; length:4;} " + &tag("Reed", 9, 4);
    let file = page(&[
        (&tag("Holt", 3, 3), "to Ida"),
        (&blackened, "Holt and Alma"),
        (&tag("Reed", 0, 4), "Reed"),
    ]);
    let lines = lines(&file);
    assert!(!format!("{lines:?}").contains("Holt"), "{lines:?}");
    assert_eq!(lines[2].marks[0].properties["lastname"], "Reed");
}
