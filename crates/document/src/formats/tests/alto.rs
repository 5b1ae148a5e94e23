use super::*;
use crate::{
    formats::{Format, Source},
    geometry::{Point, Rect, Size},
};

const BOX: &str = "HPOS='10' VPOS='20' WIDTH='100' HEIGHT='30'";

fn alto(head: &str, page: &str) -> String {
    format!("<alto>{head}<Layout><Page WIDTH='1000' HEIGHT='800'>{page}</Page></Layout></alto>")
}

fn block(id: &str, lines: &[&str]) -> String {
    let lines: String = lines
        .iter()
        .map(|line| format!("<TextLine {BOX}>{line}</TextLine>"))
        .collect();
    format!("<TextBlock ID='{id}' {BOX}>{lines}</TextBlock>")
}

fn string(content: &str) -> String {
    format!("<String CONTENT='{content}' WC='0.5' {BOX}/>")
}

fn unit(name: &str) -> String {
    format!("<Description><MeasurementUnit>{name}</MeasurementUnit></Description>")
}

#[test]
fn any_unit_prefix_and_spelling_of_numbers_scales_by_the_page_size() {
    for name in ["mm10", "inch1200", "pixel"] {
        let plain = alto(&unit(name), &block("b", &[&string("a")]))
            .replace("'10'", "'10.0'")
            .replace("'20'", "'19,8'");
        let prefixed = plain.replace('<', "<a:").replace("<a:/", "</a:");
        let placed = accepted(&prefixed)
            .single_page()
            .unwrap()
            .on_canvas(Size::new(2000, 400), None);
        assert_eq!(
            placed.regions[0].lines[0].shape.bounds,
            Rect::new(20, 10, 200, 15)
        );
    }
}

#[test]
fn an_empty_page_size_falls_back_on_the_image_or_the_print_space() {
    let space = format!(
        "<PrintSpace HPOS='0' VPOS='0' WIDTH='500' HEIGHT='250'>{}</PrintSpace>",
        block("b", &[""])
    );
    let placed = |name| {
        let mut file = accepted(
            &alto(&unit(name), &space)
                .replace("'1000'", "''")
                .replace("'800'", "''"),
        );
        assert!(file.warnings[0].contains("no size"));
        file.single_page()
            .unwrap()
            .on_canvas(Size::new(1000, 500), None)
            .regions[0]
            .shape
            .bounds
    };
    assert_eq!(placed("pixel"), Rect::new(10, 20, 100, 30));
    assert_eq!(placed("mm10"), Rect::new(20, 40, 200, 60));
}

#[test]
fn a_broken_word_shows_both_halves_and_is_exported_whole() {
    let first = format!(
        "{}<SP/>{}<HYP CONTENT='\u{AD}'/>",
        string("the"),
        string("har")
    );
    let second = string("bour").replace("WC", "SUBS_TYPE='HypPart2' SUBS_CONTENT='harbour' WC");
    let file = alto("", &block("b", &[&first, &second]));
    assert_eq!(texts(&file), ["the har-", "bour"]);
    assert_eq!(words(&lines(&file)[0]), ["the", "har-"]);
    let export = Format::Alto.write(
        &layout(&file),
        Source {
            image: "",
            modified: "",
        },
    );
    assert_eq!(export.matches(r#"SUBS_CONTENT="harbour""#).count(), 2);
    assert_eq!(texts(&export), texts(&file));
}

#[test]
fn a_whole_line_in_one_string_has_no_word_boxes() {
    let found = lines(&alto(
        "",
        &block("b", &[&string("Dear Sir"), &string("Yours")]),
    ));
    assert_eq!(
        (found[0].text.as_str(), found[0].confidence),
        ("Dear Sir", Some(0.5))
    );
    assert!(found.iter().all(|line| line.words.is_empty()));
}

#[test]
fn a_baseline_is_points_or_one_height() {
    let with = |value| {
        let block = block("b", &[&string("a")])
            .replace("<TextLine", &format!("<TextLine BASELINE='{value}'"));
        lines(&alto("", &block)).remove(0).baseline
    };
    assert_eq!(
        with("10,44 110,46"),
        [Point::new(10, 44), Point::new(110, 46)]
    );
    assert_eq!(with("45"), [Point::new(10, 45), Point::new(110, 45)]);
}

#[test]
fn the_reading_order_is_followed_and_the_bottom_margin_comes_last() {
    let [foot, a, b, c] = ["foot", "a", "b", "c"].map(|id| block(id, &[&string(id)]));
    let order = "<ReadingOrder><OrderedGroup><ElementRef REF='c'/><ElementRef REF='b'/></OrderedGroup></ReadingOrder>";
    let file = alto(
        order,
        &format!("<BottomMargin>{foot}</BottomMargin><PrintSpace>{a}{b}{c}</PrintSpace>"),
    );
    assert_eq!(texts(&file), ["c", "b", "a", "foot"]);
    assert_eq!(kinds(&file), ["text", "text", "text", "footer"]);
}

#[test]
fn two_documents_in_one_file_are_refused() {
    assert!(refusal(&alto("", "").repeat(2)).contains("a second document"));
}
