use proptest::{prelude::*, sample::Index};

use super::*;
use crate::{
    geometry::Rotation,
    metrics::{Correction, character_errors},
};

fn items(page: &Page) -> Vec<Value> {
    serde_json::from_str::<Value>(&page.to_json()).unwrap()["items"]
        .as_array()
        .unwrap()
        .clone()
}

/// As a client does it: one after another.
fn applied(mut items: Vec<Value>, changes: &Changes) -> Vec<Value> {
    items.retain(|item| !changes.removed_ids.iter().any(|id| item["id"] == *id));
    for Change { json, after_id } in &changes.annotations {
        let new: Value = serde_json::from_str(json).unwrap();
        let own = items.iter().position(|item| item["id"] == new["id"]);
        own.map(|at| items.remove(at));
        let at = match after_id.as_deref() {
            None => own.unwrap_or(items.len()),
            Some("") => 0,
            Some(id) => items.iter().position(|item| item["id"] == id).unwrap() + 1,
        };
        items.insert(at, new);
    }
    items
}

fn change(annotation: &Value, after_id: Option<&str>) -> Change {
    Change {
        json: annotation.to_string(),
        after_id: after_id.map(Into::into),
    }
}

fn named(id: &str) -> Value {
    let mut line = drawn("line", id, "0,900,99,9");
    line["id"] = id.into();
    line
}

#[test]
fn a_moved_line_is_the_only_change() {
    let old = page(&["!a", "!b", "!c", "!d"]);
    let new = saved(&old, |items| items[1..].rotate_right(1));
    let changes = new.changes_since(&old);
    assert_eq!(
        changes.annotations,
        [change(&items(&old)[4], items(&old)[0]["id"].as_str())]
    );
    assert_eq!(old.revise_by(&changes).unwrap().text(), "d\na\nb\nc");
}

#[test]
fn new_annotations_go_where_they_ask_in_whatever_order_they_come() {
    let old = page(&["!a", "!b"]);
    let a = canvas().annotation_id(key(&old, "a"));
    let annotations = [
        ("last", None),
        ("y", Some("x")),
        ("x", Some(&*a)),
        ("z", Some(&a)),
        ("first", Some("")),
    ];
    let annotations = annotations
        .map(|(id, after)| change(&named(id), after))
        .into();
    let new = old.revise_by(&Changes {
        annotations,
        ..Changes::default()
    });
    assert_eq!(new.unwrap().text(), "first\na\nx\ny\nz\nb\nlast");
}

#[test]
fn changes_that_cannot_be_placed_are_refused_by_their_place_in_the_request() {
    let old = page(&["a b"]);
    let line = canvas().annotation_id(key(&old, "a b"));
    let refusal = |removed: &[&str], annotations: &[Change]| {
        let removed_ids = removed.iter().map(|&id| id.into()).collect();
        let changes = Changes {
            removed_ids,
            annotations: annotations.into(),
            page_json: None,
        };
        old.revise_by(&changes).unwrap_err().to_string()
    };
    let (x, y) = (
        |after| change(&named("x"), after),
        |after| change(&named("y"), after),
    );
    for (refusal, start) in [
        (
            refusal(&[&line, "none"], &[]),
            "changes.removed_ids[1] names no",
        ),
        (
            refusal(&[], &[x(None), x(None)]),
            "changes.annotations[1]: another",
        ),
        (
            refusal(&[&line], &[change(&items(&old)[1], None)]),
            "changes.annotations[0]: another",
        ),
        (
            refusal(&[&line], &[x(None), y(Some(&line))]),
            "changes.annotations[1]: its after_id",
        ),
        (
            refusal(&[], &[x(Some("y")), y(Some("x"))]),
            "changes.annotations[0]: its after_id",
        ),
        (
            refusal(&[], &[x(None), change(&json!({}), Some(""))]),
            "changes.annotations[1]: it has no target",
        ),
        (
            refusal(
                &[],
                &[change(&json!({"id": line, "target": canvas().uri()}), None)],
            ),
            "changes.annotations[0]: it lacks",
        ),
        (
            refusal(
                &[],
                &[Change {
                    json: "{} {}".into(),
                    after_id: None,
                }],
            ),
            "changes.annotations[0]: trailing",
        ),
    ] {
        assert!(refusal.starts_with(start), "{refusal}");
    }
}

#[test]
fn a_new_comment_may_point_at_a_line_that_was_not_sent() {
    let old = page(&["!a", "!b"]);
    let comment = |target: &Value| Changes {
        annotations: vec![change(
            &json!({"bodyValue": "why?", "target": target}),
            None,
        )],
        ..Changes::default()
    };
    let line = &items(&old)[1]["id"];
    let new = old.revise_by(&comment(line)).unwrap();
    assert_eq!(&items(&new)[3]["target"], line);
    assert!(old.revise_by(&comment(&"urn:elsewhere".into())).is_err());
}

#[test]
fn the_pages_own_properties_travel_only_when_they_change() {
    let old = page(&["a b"]);
    let with = |json: &str| {
        old.revise_by(&Changes {
            page_json: Some(json.into()),
            ..Changes::default()
        })
    };
    let new = with(r#"{"label": "Folio 1", "items": []}"#).unwrap();
    assert_eq!(
        (new.text(), old.changes_since(&old)),
        (old.text(), Changes::default())
    );
    assert_eq!(
        with(&new.changes_since(&old).page_json.unwrap())
            .unwrap()
            .to_json(),
        new.to_json()
    );
    assert!(new.to_json().contains("Folio 1") && with(&old.to_json()).is_err());
}

#[test]
fn a_turn_is_a_change_and_a_delta_like_any_other() {
    let old = without(&page(&["a b", "c"]), "c");
    let new = old.reframed(&canvas().framed(Size::new(3000, 2000), Rotation::new(1)));
    assert_eq!(applied(items(&old), &new.changes_since(&old)), items(&new));
    let steps = [old.to_stored(), new.delta_from(&old)];
    assert_eq!(
        Page::from_steps(&canvas(), &steps).unwrap().to_stored(),
        new.to_stored()
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn changes_give_what_the_whole_draft_gives(edits in prop::collection::vec((0..4, any::<[Index; 2]>()), 0..6)) {
        let old = page(&["one two", "!three", "four five six", "!seven", "eight"]);
        let mut draft = items(&old);
        for (n, (kind, [one, other])) in edits.into_iter().enumerate() {
            let at = one.index(draft.len());
            match kind {
                0 => draft[at]["body"][0]["value"] = ["uno", "five  four", ""][other.index(3)].into(),
                1 => _ = draft.remove(at),
                2 => draft.insert(at, named(&canvas().annotation_id(AnnotationKey::of(&n.to_string())))),
                _ => {
                    let moved = draft.remove(at);
                    draft.insert(other.index(draft.len()), moved);
                }
            }
        }
        let ids = |items: &[Value]| Vec::from_iter(items.iter().map(|item| item["id"].as_str().unwrap().to_owned()));
        let (before, after) = (items(&old), ids(&draft));
        let mut changes = Changes { removed_ids: ids(&before), ..Changes::default() };
        changes.removed_ids.retain(|id| !after.contains(id));
        let mut unplaced = applied(before.clone(), &changes);
        for (at, item) in draft.iter().enumerate() {
            if unplaced.get(at) != Some(item) {
                changes.annotations.push(change(item, Some(after[..at].last().map_or("", String::as_str))));
                unplaced = applied(before.clone(), &changes);
            }
        }

        let new = old.revise_by(&changes).unwrap();
        let whole = old.revise(&json!({ "items": draft }).to_string()).unwrap();

        prop_assert_eq!((new.to_layout(), writers(&new)), (whole.to_layout(), writers(&whole)));
        prop_assert_eq!(applied(before, &new.changes_since(&old)), items(&new));
        let steps = [old.to_stored(), new.delta_from(&old)];
        prop_assert_eq!(Page::from_steps(&canvas(), &steps).unwrap().to_stored(), new.to_stored());
        let reworded = new.items.iter().map(|item| item.edit().text("again").finish()).collect::<Vec<_>>();
        for page in [&new, &new.with_items(reworded)] {
            for line in page.all(Granularity::Line) {
                let own = page.all(Granularity::Word).filter(|word| word.parent == Some(line.key));
                prop_assert!(page.words(line.key).iter().map(|it| &it.json).eq(own.map(|it| &it.json)));
            }
        }
        prop_assert_eq!(Correction::distance(&old, &new), character_errors(&old.text(), &new.text()).distance);
    }
}
