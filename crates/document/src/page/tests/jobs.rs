use super::{Writer::*, *};

fn read_as(input: &Page, texts: &[&str]) -> Page {
    let reading = |text: &&str| Reading {
        text: (*text).into(),
        ..Reading::default()
    };
    input
        .with_readings(
            input
                .lines()
                .iter()
                .map(|line| line.key)
                .zip(texts.iter().map(reading)),
        )
        .unwrap()
}

#[test]
fn a_job_fills_only_the_lines_that_people_left_alone() {
    let input = retyped(
        &page(&["!earlier", "!typed", "!deleted", "!moved", "left alone"]),
        "earlier",
        "Earlier",
    );
    let result = read_as(&input, &["1", "2", "3", "4", "left 5"]);
    let newest = saved(
        &without(&retyped(&input, "typed", "Typed"), "deleted"),
        |items| {
            saying(items, "moved")["target"]["selector"]["value"] = "xywh=0,900,500,40".into();
            saying(items, "left alone")["mine"] = "kept".into();
        },
    );
    let merged = newest
        .merge_job(&input, &result, Overwrite::Drafts)
        .unwrap()
        .unwrap();
    assert_eq!(merged.text(), "Earlier\nTyped\nmoved\nleft 5");
    assert_eq!(words(&merged, 3), [("left", 0, 90), ("5", 100, 90)]);
    assert!(merged.to_json().contains(r#""mine":"kept""#));
}

#[test]
fn detections_give_way_to_lines_that_people_drew_or_deleted() {
    let input = Page::empty(&canvas());
    let result = page(&[
        "first one",
        "second one",
        "third one",
        "fourth one",
        "fifth one",
    ]);
    let drafted = saved(&input, |items| {
        items.push(json!({"bodyValue": "note", "target": canvas().uri()}));
        items.push(drawn("line", "mine", "10,52,400,36"));
        items.push(drawn("line", "", "0,100,900,40"));
        items.push(drawn("line", "regretted", "0,150,1000,40"));
        items.push(drawn("line", "between", "0,191,500,8"));
    });
    let merged = without(&drafted, "regretted")
        .merge_job(&input, &result, Overwrite::Drafts)
        .unwrap()
        .unwrap();
    assert_eq!(
        merged.text(),
        "first one\nmine\nthird one\nbetween\nfifth one"
    );
    assert_eq!(
        writers(&merged),
        [Model, Person, Model, Person, Model].map(Some)
    );
    assert_eq!(
        (merged.lines()[2].key, words(&merged, 2).len()),
        (drafted.lines()[1].key, 2)
    );
    assert_eq!(
        (merged.annotation_count(), merged.to_layout().regions.len()),
        (13, 1)
    );
}

#[test]
fn lines_deleted_before_a_job_began_are_detected_again() {
    let input = without(&page(&["!old"]), "old");
    assert_eq!(
        input
            .merge_job(&input, &page(&["!new"]), Overwrite::Drafts)
            .unwrap()
            .unwrap()
            .text(),
        "new"
    );
}

#[test]
fn a_job_with_nothing_left_to_fill_is_told_but_a_blank_page_completes() {
    let input = page(&["!only"]);
    assert!(
        retyped(&input, "only", "Only")
            .merge_job(&input, &read_as(&input, &["1"]), Overwrite::Drafts)
            .unwrap()
            .is_none()
    );
    let empty = Page::empty(&canvas());
    let covered = saved(&empty, |items| {
        items.push(drawn("line", "mine", "0,0,1000,40"))
    });
    assert!(
        covered
            .merge_job(&empty, &input, Overwrite::Drafts)
            .unwrap()
            .is_none()
    );
    assert!(
        empty
            .merge_job(&empty, &empty, Overwrite::Drafts)
            .unwrap()
            .is_some()
    );
}

#[test]
fn reprocessing_replaces_corrections_and_keeps_comments() {
    let corrected = retyped(&page(&["a b"]), "a b", "a c");
    let commented = saved(&corrected, |items| {
        items.push(json!({"bodyValue": "note", "target": canvas().uri()}))
    });
    let fresh = commented.with_ocr_of(&page(&["!new"])).unwrap();
    assert_eq!(
        (fresh.text().as_str(), fresh.annotation_count()),
        ("new", 3)
    );
    let is_corrected = |page: &Page| {
        page.items
            .iter()
            .any(|line| line.written_by() == Some(Writer::Person))
    };
    assert!(is_corrected(&commented) && !is_corrected(&fresh));
}

#[test]
fn a_detected_line_that_someone_saved_and_moved_is_not_added_again() {
    let (input, result) = (Page::empty(&canvas()), page(&["first one", "second one"]));
    for adopted in [
        &["first one"][..],
        &["first one", "first"],
        &["first"],
        &["", "first one"],
    ] {
        let newest = saved(&input, |items| {
            let mut reported: Value = serde_json::from_str(&result.to_json()).unwrap();
            for text in adopted {
                let mut item = saying(reported["items"].as_array_mut().unwrap(), text).clone();
                item["target"]["selector"]["value"] = "xywh=0,900,500,40".into();
                items.push(item);
            }
        });
        let merged = newest
            .merge_job(&input, &result, Overwrite::Drafts)
            .unwrap()
            .unwrap();
        let keys: std::collections::HashSet<_> = merged.items.iter().map(|item| item.key).collect();
        assert_eq!(keys.len(), merged.annotation_count(), "{adopted:?}");
        assert!(merged.text().contains("second one"));
    }
}

#[test]
fn an_updated_file_keeps_the_ids_of_the_lines_that_stayed_in_place() {
    let old = page(&["one two", "three"]);
    let file = Page::from_import(&canvas(), layout(&["One two", "three", "four"])).unwrap();
    let updated = old.updated_from(&file).unwrap();
    assert_eq!(updated.text(), "One two\nthree\nfour");
    assert_eq!(
        [key(&updated, "One two"), key(&updated, "two")],
        [key(&old, "one two"), key(&old, "two")]
    );
    assert_eq!(words(&updated, 0), [("One", 0, 90), ("two", 100, 90)]);
    assert!(updated.updated_from(&file).unwrap().is_same_as(&updated));
}
