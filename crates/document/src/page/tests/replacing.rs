use super::*;
use crate::search::Literal;

fn chosen(page: &Page, find: &str) -> Vec<Stretches> {
    let matches = page.matches(&Literal::new(find, false, false), 100);
    matches.into_iter().map(|it| it.stretches).collect()
}

fn replaced(page: &Page, find: &str, new: &str) -> (Page, Vec<Substitution>) {
    page.with_replaced(&chosen(page, find), new).unwrap()
}

fn marked(page: &Page) -> Vec<String> {
    let line = page.line(page.lines()[0].key).unwrap();
    let letters = |mark: crate::marks::Mark| line.text().chars().take(mark.end).skip(mark.start);
    let marks = line.marks().into_iter();
    marks.map(|mark| letters(mark).collect()).collect()
}

#[test]
fn a_replacement_keeps_word_boxes_and_marks() {
    let before = saved(&page(&["Æ Smyt paid Smyt ten", "other"]), |items| {
        saying(items, "Æ Smyt paid Smyt ten")["marks"] = json!([
            {"type": "person", "start": 2, "end": 6},
            {"type": "unclear", "start": 14, "end": 20},
        ]);
    });
    let found = before.matches(&Literal::new("Smyt", false, false), 100);
    assert_eq!(found[0].boxes, [100, 300].map(|x| Rect::new(x, 0, 90, 40)));

    let (after, _) = replaced(&before, "Smyt", "Smythe");

    assert_eq!(after.text(), "Æ Smythe paid Smythe ten\nother");
    assert_eq!(marked(&after), ["Smythe", "Smythe ten"]);
    assert_eq!(words(&after, 0)[3], ("Smythe", 300, 90));
    assert_eq!(writers(&after), [Writer::Person, Writer::Model].map(Some));
}

#[test]
fn a_removed_word_takes_one_space_along() {
    let (after, _) = replaced(&page(&["um so um um it um", "um"]), "um", "");

    assert_eq!(after.lines()[0].text.trim_end(), "so it");
    assert_eq!(words(&after, 0), [("so", 100, 90), ("it", 400, 90)]);
    assert_eq!(after.lines()[1].text, "");
}

#[test]
fn a_line_that_has_changed_since_it_was_seen_is_left_alone() {
    let before = page(&["tbe cat", "tbe dog"]);
    let seen = chosen(&before, "tbe");

    let (after, made) = (retyped(&before, "tbe cat", "a tbe").with_replaced(&seen, "the")).unwrap();

    assert_eq!((&*after.text(), made.len()), ("a tbe\nthe dog", 1));
}

#[test]
fn an_undo_takes_back_what_nobody_has_touched_since() {
    let before = page(&["Ann a", "Ann b Ann", "Ann c", "Ann d", "Anne e"]);
    let (after, made) = replaced(&before, "Ann", "Anne");
    let undone = |page: &Page| page.without_replaced([&before, &after], &made).unwrap();
    assert!(undone(&after).0.is_same_as(&before));

    let since = retyped(&after, "Anne b Anne", "Dear Annette b Anne");
    let since = without(&retyped(&since, "Anne c", "Anne c, Anne"), "Anne d");
    let (page, restored) = undone(&since);

    assert_eq!(
        page.text(),
        "Ann a\nDear Annette b Ann\nAnn c, Anne\nAnne e"
    );
    assert_eq!((restored, writers(&page)[0]), (3, Some(Writer::Model)));
}

#[test]
fn a_struck_word_strikes_no_other_and_comes_back_struck_after_a_later_edit() {
    let before = saved(&page(&["paid ten twelve pence"]), |items| {
        saying(items, "paid ten twelve pence")["marks"] =
            json!([{"type": "deleted", "start": 5, "end": 8}]);
    });

    let (after, made) = replaced(&before, "ten twelve", "twelve");
    let edited = retyped(&after, "paid twelve pence", "paid twelve pounds");
    let (undone, _) = edited.without_replaced([&before, &after], &made).unwrap();

    assert_eq!(marked(&after), [""; 0]);
    assert_eq!(
        (&*undone.text(), marked(&undone)),
        ("paid ten twelve pounds", vec!["ten".to_owned()])
    );
}

#[test]
fn an_earlier_revision_takes_the_notes_that_were_written_since_once() {
    let note = |page: &Page, ids: &[&str]| {
        let notes: Vec<_> = ids
            .iter()
            .map(|id| json!({"id": id, "text": "ask Ann"}))
            .collect();
        saved(page, |items| {
            saying(items, "one")["privateNotes"] = json!(notes)
        })
    };
    let earlier = note(&page(&["one"]), &["a"]);

    let restored = earlier.clone().with_notes_of(&note(&earlier, &["a", "b"]));

    assert_eq!(restored.to_json().matches("ask Ann").count(), 2);
}

fn named() -> Page {
    saved(&page(&["to Smyth", "and he paid"]), |items| {
        saying(items, "to Smyth")["marks"] = json!([{
            "type": "person", "start": 3, "end": 8, "value": "John Smyth", "properties": {"lastname": "Smyth"},
        }]);
        saying(items, "and he paid")["marks"] =
            json!([{"type": "person", "start": 4, "end": 6, "value": "Smyth"}]);
    })
}

#[test]
fn a_name_is_replaced_in_the_values_of_marks_and_comes_back_there() {
    let before = named();
    let found = before.matches(&Literal::new("Smyth", false, false), 100);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.mark.is_some())),
        [false, true, true, true]
    );
    assert_eq!(found[3].boxes[0].x, 100);

    let (after, made) = replaced(&before, "Smyth", "N.");

    assert_eq!((&*after.text(), made.len()), ("to N.\nand he paid", 4));
    assert!(after.to_json().contains("John N.") && !after.to_json().contains("Smyth"));
    assert!(!replaced(&before, "Smyth", "").0.to_json().contains("Smyth"));
    let edited = retyped(&after, "and he paid", "and he paid ten");
    let (undone, restored) = edited.without_replaced([&before, &after], &made).unwrap();
    assert_eq!((chosen(&undone, "Smyth").len(), restored), (4, 4));
}

#[test]
fn a_value_cannot_be_made_too_long() {
    let page = named();
    assert!(
        page.with_replaced(&chosen(&page, "John"), &"n".repeat(1000))
            .is_err()
    );
}

#[test]
fn the_index_lets_through_a_page_that_has_a_name_only_in_a_mark() {
    let lines = without(&named(), "to Smyth").placed_lines();
    let terms = crate::search::Text::of(lines.iter().map(|it| (&*it.text, &it.hints))).terms();
    let demands = Literal::new("Smyth", false, false).demands();

    assert!(!demands.is_empty() && demands.iter().all(|it| !it.terms.is_disjoint(&terms)));
}
