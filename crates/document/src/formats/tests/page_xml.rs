use super::*;
use crate::geometry::{Point, Rect};

const COORDS: &str = "<Coords points='10,10 90,10 90,40 10,40'/>";

fn page(body: &str) -> String {
    format!("<PcGts><Page imageWidth='100' imageHeight='200'>{body}</Page></PcGts>")
}

fn equiv(text: &str) -> String {
    format!("<TextEquiv><Unicode>{text}</Unicode></TextEquiv>")
}

fn element(name: &str, id: &str, body: &str) -> String {
    format!("<{name} id='{id}'>{COORDS}{body}</{name}>")
}

fn line(body: &str) -> String {
    element("TextLine", "", body)
}

fn region(id: &str) -> String {
    element("TextRegion", id, &line(&equiv(id)))
}

#[test]
fn text_repeated_at_each_level_is_read_once_at_the_lowest_index() {
    let readings = "<TextEquiv index='2'><Unicode>wrong</Unicode></TextEquiv>\
        <TextEquiv index='1' conf='0.75'><Unicode>right</Unicode></TextEquiv>";
    let body = [
        line(&[&element("Word", "", &equiv("right")), readings].concat()),
        equiv("right"),
    ]
    .concat();
    let found = lines(&page(&element("TextRegion", "r", &body)));
    assert_eq!(
        (found.len(), words(&found[0]), found[0].confidence),
        (1, vec!["right"], Some(0.75))
    );
}

#[test]
fn a_corrected_line_wins_over_its_stale_words() {
    let file = page(&element(
        "TextRegion",
        "r",
        &line(&[element("Word", "", &equiv("teh")), equiv("the")].concat()),
    ));
    assert_eq!(texts(&file), ["the"]);
    assert!(lines(&file)[0].words.is_empty() && accepted(&file).warnings[0].contains("differed"));
}

#[test]
fn text_given_only_for_words_or_for_the_region_is_kept() {
    let only_words = line(
        &["a", "b"]
            .map(|text| element("Word", "", &equiv(text)))
            .concat(),
    );
    let regions = [
        only_words,
        [line(""), line(""), equiv("c\nd")].concat(),
        equiv("e"),
    ];
    assert_eq!(
        texts(&page(
            &regions
                .map(|body| element("TextRegion", "", &body))
                .concat()
        )),
        ["a b", "c", "d", "e"]
    );
}

#[test]
fn words_listed_out_of_order_are_ordered_by_their_boxes() {
    let later = element("Word", "", &equiv("Sir")).replace("10,", "50,");
    let body = line(
        &[
            later,
            element("Word", "", &equiv("Dear")),
            equiv("Dear Sir"),
        ]
        .concat(),
    );
    assert_eq!(
        words(&lines(&page(&element("TextRegion", "", &body)))[0]),
        ["Dear", "Sir"]
    );
}

#[test]
fn a_line_that_awaits_its_text_is_kept() {
    assert_eq!(texts(&page(&element("TextRegion", "", &line("")))), [""]);
}

#[test]
fn points_off_the_page_are_clamped() {
    let file = page(&region("a").replace("10,10 90,10 90,40 10,40", "-4,5 130,5 50,60"));
    let shape = lines(&file).remove(0).shape;
    assert_eq!(
        shape.outline,
        [Point::new(0, 5), Point::new(100, 5), Point::new(50, 60)]
    );
    assert_eq!(shape.bounds, Rect::new(0, 5, 100, 55));
    assert!(accepted(&file).warnings[0].contains("clamped"));
}

#[test]
fn nested_reading_order_is_followed_and_unlisted_regions_come_last() {
    let order = "<ReadingOrder><OrderedGroup><RegionRefIndexed index='10' regionRef='a'/>\
        <OrderedGroupIndexed index='9'><RegionRefIndexed index='1' regionRef='table'/>\
        <RegionRefIndexed index='0' regionRef='b'/></OrderedGroupIndexed></OrderedGroup></ReadingOrder>";
    let table = element(
        "TableRegion",
        "table",
        &[region("c"), region("d").replace("TextRegion", "TableCell")].concat(),
    );
    let file = page(
        &[
            order,
            &region("unlisted"),
            &region("a"),
            &table,
            &region("b"),
        ]
        .concat(),
    );
    assert_eq!(texts(&file), ["b", "c", "d", "a", "unlisted"]);
    assert_eq!(kinds(&file), ["text", "table", "table", "text", "text"]);
}

#[test]
fn control_characters_are_dropped() {
    assert_eq!(
        texts(&page(&element(
            "TextRegion",
            "",
            &line(&equiv("a\u{0}b&#7;c&#12;d"))
        ))),
        ["abc d"]
    );
}
