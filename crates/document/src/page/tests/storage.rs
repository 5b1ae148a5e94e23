use super::*;
use crate::{geometry::Point, metrics::Correction};

#[test]
fn unknown_properties_key_order_and_numbers_survive_an_edit() {
    const ODD: &str =
        r#""z":1.50,"big":123456789012345678901234567890,"a":[1E+400,-0,{"\u0001":"\n"}]"#;
    let draft = page(&["tbe cat"]).to_json().replace(
        r#""type":"Annotation"#,
        &format!(r#"{ODD},"type":"Annotation"#),
    );
    let stored = page(&[]).revise(&draft).unwrap();
    assert_eq!(stored.to_json().matches(ODD).count(), 5);
    let edited = stored
        .revise(&stored.to_json().replace("tbe cat", "the cat"))
        .unwrap();
    assert_eq!(
        (
            edited.to_json().matches(ODD).count(),
            words(&edited, 0)[0].0
        ),
        (5, "the")
    );
}

#[test]
fn ids_move_with_the_public_address_and_text_does_not() {
    let quoted = canvas().page_id();
    let page = saved(&page(&["!x"]), |items| {
        saying(items, "x")["body"][0]["value"] = format!("{quoted}\u{1}").into();
        items.push(json!({"bodyValue": "note", "target": items[1]["id"]}));
    });
    let moved =
        Page::from_stored(&canvas_at("http://localhost:1/sub/"), &page.to_stored()).unwrap();
    assert_eq!(moved.text(), format!("{quoted}\u{1}"));
    assert_eq!(moved.to_json().matches("scribe.test").count(), 1);
    assert!(moved.to_json().contains(
        r#""id":"http://localhost:1/sub/presentation/v3/item-image-7/canvas/page-1/annotations""#
    ));
    assert_eq!(
        moved.revise(&moved.to_json()).unwrap().to_stored(),
        page.to_stored()
    );
}

#[test]
fn an_imported_canvas_keeps_its_uri_even_if_it_was_ours() {
    for uri in ["https://library.test/c?id=1#a b", canvas().uri()] {
        let at = |address| Site::new(address).canvas(ImageId(8), Some(uri), canvas().size());
        let stored = Page::from_import(&at("https://scribe.test"), layout(&["a b"]))
            .unwrap()
            .to_stored();
        let moved = retyped(
            &Page::from_stored(&at("https://new.test"), &stored).unwrap(),
            "a b",
            "a b c",
        );
        assert_eq!(
            moved
                .to_json()
                .matches(&format!(r#""source":"{uri}""#))
                .count(),
            5
        );
    }
}

#[test]
fn a_layout_comes_back_with_its_regions_outlines_and_baselines() {
    let mut layout = layout(&["a b", "!c"]);
    let line = &mut layout.regions[0].lines[0];
    line.shape.outline = vec![Point::new(0, 0), Point::new(1000, 5), Point::new(990, 40)];
    line.baseline = vec![Point::new(0, 30), Point::new(1000, 35)];
    layout.regions.insert(
        0,
        Region::new("image", Rect::new(1200, 0, 50, 50).into(), Vec::new()),
    );
    let page = Page::from_import(&canvas(), layout.clone()).unwrap();
    assert_eq!(page.to_layout(), layout);
    assert_eq!(
        read_layout(&page.to_json()).unwrap().regions,
        layout.regions
    );
    assert_eq!(page.only(Granularity::Word).annotation_count(), 2);
}

#[test]
fn a_page_of_paragraphs_or_loose_words_still_has_text() {
    for granularity in ["paragraph", "word"] {
        let page = saved(&page(&[]), |items| {
            items.push(drawn(granularity, "alone", "0,0,9,9"))
        });
        assert_eq!(
            read_layout(&page.to_json())
                .unwrap()
                .lines()
                .next()
                .unwrap()
                .text,
            "alone"
        );
    }
}

#[test]
fn an_edit_rewrites_only_the_index_rows_that_it_touches_and_makes_a_small_delta() {
    let lines: Vec<_> = (0..40).map(|n| format!("line {n} of the page")).collect();
    let old = page(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    let new = without(
        &retyped(&old, "line 7 of the page", "line 7 of a\0page"),
        "line 3 of the page",
    );
    let changes = new.index_changes(&old);
    assert_eq!(
        changes
            .upserts
            .iter()
            .map(|row| &row.text)
            .collect::<Vec<_>>(),
        ["line 2 of the page", "line 7 of a page"]
    );
    assert_eq!(
        changes.upserts[0].next,
        Some(key(&old, "line 4 of the page"))
    );
    assert_eq!(changes.removals, [key(&old, "line 3 of the page")]);

    assert_eq!(changes.retyped, [key(&old, "line 7 of the page")]);

    let (delta, old, new) = (new.delta_from(&old), old.to_stored(), new.to_stored());
    assert!(delta.len() < old.len() / 20);
    let made_of = |source| Page::from_steps(&canvas(), &[source, &delta]).map(|it| it.to_stored());
    assert_eq!(made_of(&old).unwrap(), new);
    assert_eq!(made_of(&new), Err(PageError::Corrupt));
}

#[test]
fn a_delta_of_the_first_stored_format_is_checked_by_the_whole_page() {
    let newer = page(&["!one", "!two"]).to_stored();
    let older: Vec<_> = newer
        .split_inclusive(|&byte| byte == b'\n')
        .take(6)
        .collect();
    let read = |count| {
        let delta = format!("{:08x}\n=0 {count}\n", crc32fast::hash(&older.concat()));
        Page::from_steps(&canvas(), &[&newer[..], delta.as_bytes()]).map(|page| page.text())
    };
    assert_eq!(
        [read(6), read(7)],
        [Ok("one".into()), Err(PageError::Corrupt)]
    );
}

#[test]
fn a_correction_counts_code_points_and_lines_but_not_comments() {
    let baseline = page(&["naive cat", "!x"]);
    let after = without(&retyped(&baseline, "naive cat", "nai\u{308}ve  Cat"), "x");
    let after = saved(&after, |items| {
        items.push(json!({"bodyValue": "note", "target": canvas().uri()}))
    });
    let correction = Correction::between(&baseline, &after);
    assert_eq!(
        (
            correction.distance,
            correction.baseline_characters,
            correction.corrected_characters
        ),
        (4, 11, 9)
    );
    assert_eq!(
        (
            correction.segmentation.precision(),
            correction.segmentation.recall()
        ),
        (0.5, 1.0)
    );
}
