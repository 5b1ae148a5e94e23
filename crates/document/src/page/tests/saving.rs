use super::{Writer::*, *};

#[test]
fn an_unchanged_draft_changes_nothing_however_it_is_indented() {
    let page = page(&["the cat sat", "!on the mat"]);
    let pretty =
        serde_json::to_string_pretty(&serde_json::from_str::<Value>(&page.to_json()).unwrap())
            .unwrap();
    assert_eq!(page.revise(&pretty).unwrap().to_stored(), page.to_stored());
}

#[test]
fn words_follow_their_line_and_unchanged_ones_keep_their_boxes() {
    let page = page(&["thecat sat o n tbe mat", "below it"]);
    let after = retyped(&page, "thecat sat o n tbe mat", "the cat sat on the mat");
    assert_eq!(
        words(&after, 0)[..3],
        [("the", 0, 38), ("cat", 51, 39), ("sat", 100, 90)]
    );
    assert_eq!(words(&after, 0)[5], ("mat", 500, 90));
    assert_eq!(key(&after, "mat"), key(&page, "mat"));
    assert_eq!(writers(&after), [Some(Person), Some(Model)]);
    let confidences: Vec<_> = after.to_layout().regions[0].lines[0]
        .words
        .iter()
        .map(|word| word.confidence)
        .collect();
    assert_eq!(confidences, [None, None, Some(0.5), None, None, Some(0.5)]);
}

#[test]
fn an_inserted_word_gets_a_box_between_its_neighbours() {
    let after = retyped(&page(&["one three"]), "one three", "one two three");
    assert_eq!(
        words(&after, 0),
        [("one", 0, 90), ("two", 38, 114), ("three", 100, 90)]
    );
}

#[test]
fn a_line_follows_its_words_and_keeps_its_spacing() {
    let mut layout = layout(&["Dear Sjr ,"]);
    layout.regions[0].lines[0].text = "Dear Sjr,".into();
    let page = Page::from_import(&canvas(), layout).unwrap();
    let after = retyped(&page, "Sjr", "Sir");
    assert_eq!(
        (after.text().as_str(), writers(&after)),
        ("Dear Sir,", vec![Some(Person)])
    );
    assert_eq!(without(&after, "Dear").text(), "Sir,");
}

#[test]
fn unspaced_words_stay_whole_from_either_side() {
    let page = page(&["東京 大字 病院"]);
    assert_eq!(retyped(&page, "大字", "大学").text(), "東京大学病院");
    let after = retyped(&page, "東京大字病院", "東京大学病院");
    assert_eq!(
        words(&after, 0),
        [("東京", 0, 90), ("大学", 100, 90), ("病院", 200, 90)]
    );
}

#[test]
fn the_line_wins_when_both_sides_changed() {
    let after = saved(&page(&["a b"]), |items| {
        saying(items, "a b")["body"][0]["value"] = "a c".into();
        saying(items, "b")["body"][0]["value"] = "d".into();
    });
    assert_eq!(words(&after, 0), [("a", 0, 90), ("c", 100, 90)]);
}

#[test]
fn a_client_cannot_claim_or_disown_a_line() {
    let page = retyped(&page(&["!one", "!two"]), "one", "One");
    let after = saved(&page, |items| {
        saying(items, "One")["writtenBy"] = "model".into();
        saying(items, "two")["writtenBy"] = "person".into();
        items.push(drawn("line", "", "0,500,100,40"));
    });
    assert_eq!(writers(&after), [Some(Person), Some(Model), None]);
}

#[test]
fn a_word_stays_with_its_line_where_lines_overlap() {
    let mut skewed = layout(&["up here", "down there"]);
    skewed.regions[0].lines[0].shape = Rect::new(0, 0, 1000, 200).into();
    let page = Page::from_import(&canvas(), skewed).unwrap();
    let stripped = saved(&page, |items| {
        items
            .iter_mut()
            .for_each(|item| _ = item.as_object_mut().unwrap().shift_remove("parent"));
        items.sort_by_key(|item| item["textGranularity"] == "word");
    });
    assert_eq!(
        (stripped.text(), words(&stripped, 1).len()),
        (page.text(), 2)
    );

    let after = without(&page, "down there");
    assert_eq!(
        (after.text().as_str(), after.annotation_count()),
        ("up here", 4)
    );
}

#[test]
fn foreign_and_repeated_ids_are_replaced_and_references_follow() {
    let after = saved(&Page::empty(&canvas()), |items| {
        items.push(json!({"id": "note", "bodyValue": "see", "target": "urn:line"}));
        for row in ["0", "50"] {
            let mut pair = [("line", "urn:line"), ("word", "urn:word")].map(|(granularity, id)| {
                let mut item = drawn(granularity, "hello", &format!("0,{row},100,40"));
                item["id"] = id.into();
                item
            });
            pair[1]["parent"] = "urn:line".into();
            items.extend(pair);
        }
    });
    let public: Value = serde_json::from_str(&after.to_json()).unwrap();
    let ids: std::collections::HashSet<_> = public["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| &item["id"])
        .collect();
    assert_eq!(ids.len(), 5);
    assert!(
        ids.iter()
            .all(|id| id.as_str().unwrap().starts_with(&canvas().page_id()))
    );
    assert_eq!(public["items"][0]["target"], public["items"][1]["id"]);
    assert_eq!(
        (
            words(&after, 0).len(),
            words(&after, 1).len(),
            after.text().as_str()
        ),
        (1, 1, "hello\nhello")
    );
}

#[test]
fn other_spellings_of_body_and_target_are_read_and_can_be_edited() {
    let uri = canvas().uri().to_owned();
    let fragment = |value: &str| json!({"type": "FragmentSelector", "value": value});
    let svg = json!({"type": "SvgSelector", "value": "<svg><polygon points='20 30 220.2 30 220 90'/></svg>"});
    let targets = [
        json!({"id": format!("{uri}#xywh=20,30,200,60"), "type": "Canvas"}),
        json!([{"source": {"id": uri, "type": "Canvas"}, "selector": [fragment("xywh=pixel:20,30,200,60")]}]),
        json!({"source": uri, "selector": {"type": "Choice", "items": [fragment("t=1&xywh=percent:1,1,10,2")]}}),
        json!({"source": uri, "selector": svg}),
    ];
    for target in targets {
        for (name, body) in [
            ("bodyValue", json!("a b")),
            ("body", json!({"value": "a b"})),
        ] {
            let item = json!({"textGranularity": "line", name: body, "target": target});
            let page = saved(&Page::empty(&canvas()), |items| items.push(item));
            assert_eq!(page.line_boxes(), [Rect::new(20, 30, 200, 60)], "{target}");
            let split = page.split_line_in_two(key(&page, "a b"), 0).unwrap();
            let reread = Page::empty(&canvas()).revise(&split.to_json()).unwrap();
            assert_eq!(reread.text(), "a\nb");
            assert_eq!(
                reread.line_boxes(),
                [Rect::new(20, 30, 66, 60), Rect::new(153, 30, 67, 60)],
                "{target}"
            );
        }
    }
}

#[test]
fn a_refusal_names_the_annotation_and_the_cause() {
    let elsewhere = format!("{}0#xywh=0,0,5,5", canvas().uri());
    let nested = (0..70).fold(json!(1), |inner, _| json!([inner]));
    let faults = [
        ("target", json!(elsewhere), "this image's Canvas"),
        ("target", json!(canvas().uri()), "FragmentSelector"),
        (
            "target",
            drawn("line", "", "1990,0,11,5")["target"].clone(),
            "inside the 2000 by 3000 Canvas",
        ),
        (
            "target",
            drawn("line", "", "0,0,0,5")["target"].clone(),
            "at least 1 by 1",
        ),
        (
            "target",
            drawn("line", "", "0.5,0,5,5")["target"].clone(),
            "whole pixels",
        ),
        ("textGranularity", json!("sentence"), "textGranularity"),
        ("body", json!([{"value": 7}]), "TextualBody"),
        ("deep", nested, "64 levels"),
    ];
    for (name, value, cause) in faults {
        let message = try_saving(&page(&["!text"]), |items| items[1][name] = value)
            .unwrap_err()
            .to_string();
        assert!(
            message.contains("items[1]") && message.contains(cause),
            "{message}"
        );
    }
    let comment = json!({"bodyValue": "note", "target": elsewhere});
    assert!(try_saving(&page(&[]), |items| items.push(comment)).is_err());
    for json in [
        "",
        "[[]]",
        "{}",
        r#"{"items":[]} x"#,
        r#"{"type":"Manifest","items":[]}"#,
        r#"{"a":"\ud800","items":[]}"#,
    ] {
        assert!(
            matches!(page(&[]).revise(json), Err(PageError::Malformed(_))),
            "{json}"
        );
    }
}

#[test]
fn limits_refuse_people_and_imports_but_an_engine_only_loses_its_words() {
    let small = Site::new("https://scribe.test")
        .with_max_annotations(4)
        .canvas(ImageId(7), None, canvas().size());
    let too_many = Err(PageError::TooManyAnnotations { limit: 4 });
    assert_eq!(
        Page::from_import(&small, layout(&["a b c"])).map(drop),
        too_many
    );
    let page = Page::from_engine(&small, layout(&["a b c"])).unwrap();
    assert_eq!(
        (page.text().as_str(), page.annotation_count()),
        ("a b c", 2)
    );
    assert_eq!(page.split_page_into_words().map(drop), too_many);
    let padded = try_saving(&page, |items| {
        items[0]["padding"] = "x".repeat(PAGE_BYTES).into()
    });
    assert_eq!(padded.map(drop), Err(PageError::TooLarge));
}

#[test]
fn a_draft_that_is_nearly_the_stored_page_is_checked_like_any_other() {
    let page = page(&["one two", "three"]);
    let json = page.to_json();
    for at in (0..json.len()).filter(|&at| b"{}[],:".contains(&json.as_bytes()[at])) {
        let (before, after) = json.split_at(at);
        for draft in [
            format!("{before}{}", &after[1..]),
            format!("{before},{after}"),
            format!("{before} {after}"),
        ] {
            let read = |draft: &str| page.revise(draft).map(|page| page.text()).ok();
            assert_eq!(read(&draft), read(&format!(" {draft}")), "{draft}");
        }
    }
}

#[test]
fn a_line_retyped_over_many_saves_gets_the_boxes_of_one_save() {
    let measured = page(&["Tlie fcrry lcft tho harbonr at sevcn"]);
    for typed in [
        "The ferry left the harbour at seven",
        "המעבורת עזבה את הנמל בשבע",
    ] {
        let retype = |page: &Page, text: &str| {
            saved(page, |items| items[1]["body"][0]["value"] = text.into())
        };
        let mut slowly = measured.clone();
        for (length, _) in typed.char_indices().step_by(2) {
            slowly = retype(&slowly, &typed[..length]);
        }
        let (slowly, at_once) = (retype(&slowly, typed), retype(&measured, typed));
        assert_eq!(words(&slowly, 0), words(&at_once, 0));
        assert!(words(&slowly, 0).iter().all(|&(_, _, width)| width > 50));
        assert!(!slowly.to_json().contains("fcrry"));
    }
}

#[test]
fn a_box_drawn_during_retyping_is_what_later_text_is_fitted_against() {
    let halfway = retyped(&page(&["a b c"]), "a b c", "one two");
    let drawn = saved(&halfway, |items| {
        saying(items, "one")["target"]["selector"]["value"] = "xywh=5,0,50,40".into()
    });
    assert_eq!(
        words(&retyped(&drawn, "one two", "one two three"), 0)[0],
        ("one", 5, 50)
    );
}

#[test]
fn a_models_reading_is_credited_to_it_until_someone_changes_it() {
    let after = saved(&page(&["!one", "!two"]), |items| {
        for (old, text) in [("one", "read"), ("two", "read and changed")] {
            let line = saying(items, old);
            (line["body"][0]["value"], line["modelReading"]) = (text.into(), "read".into());
        }
    });
    assert_eq!(writers(&after), [Some(Model), Some(Person)]);
    assert!(!after.to_json().contains("modelReading"));
}
