use proptest::{prelude::*, sample::Index};

use super::*;

fn line() -> impl Strategy<Value = String> {
    "!?([a-c\"\\\\]{1,3}|[א-ג]{1,3}|[東京へ。]{1,3})( ([a-c,]{1,3}|[א-ג]{1,3}|[東京]{1,2})){0,5}"
}

/// A page whose every annotation carries its own marks, at each level of its JSON.
fn marked(lines: &[String]) -> (Page, Vec<String>) {
    let mut marks = Vec::new();
    let mut mark = || {
        marks.push(format!("<{}>", marks.len()));
        json!(marks.last())
    };
    let page = saved(
        &page(&lines.iter().map(String::as_str).collect::<Vec<_>>()),
        |items| {
            for item in items {
                (item["mark"], item["body"][0]["mark"]) = (mark(), mark());
                (item["target"]["mark"], item["target"]["selector"]["mark"]) = (mark(), mark());
                item["body"]
                    .as_array_mut()
                    .unwrap()
                    .push(json!({"purpose": "commenting", "value": mark()}));
            }
        },
    );
    (page, marks)
}

fn letters(page: &Page) -> Vec<char> {
    let mut letters: Vec<_> = page
        .text()
        .chars()
        .filter(|letter| !letter.is_whitespace())
        .collect();
    letters.sort_unstable();
    letters
}

/// Words spell their lines, and the JSON says what the headers say.
fn assert_sound(page: &Page) {
    for line in page.all(Granularity::Line) {
        let words = page.words(line.key);
        assert!(
            words.is_empty() || text::spells(reconcile::texts(words), line.text()),
            "{}",
            page.to_json()
        );
    }
    assert!(
        page.all(Granularity::Word)
            .all(|word| page.line(word.parent.unwrap()).is_some())
    );
    assert_eq!(
        Page::empty(&canvas())
            .revise(&page.to_json())
            .unwrap()
            .to_layout(),
        page.to_layout()
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn splits_and_joins_keep_all_text_and_unknown_properties(
        lines in prop::collection::vec(line(), 1..4),
        steps in prop::collection::vec((0..5, any::<[Index; 3]>()), 1..6),
    ) {
        let (start, marks) = marked(&lines);
        let mut page = start.clone();
        for (operation, picks) in steps {
            let pick = |granularity| {
                let keys: Vec<_> = page.all(granularity).map(|item| item.key).collect();
                picks.iter().filter(|_| !keys.is_empty()).map(|pick| *pick.get(&keys)).collect::<Vec<_>>()
            };
            let line = pick(Granularity::Line)[0];
            let edited = match operation {
                0 => page.split_line_into_words(line, &[]),
                1 => page.split_page_into_words(),
                2 => page.split_line_in_two(line, picks[1].index(4)),
                3 => page.join_lines(&pick(Granularity::Line)),
                _ => page.join_words_into_line(&pick(Granularity::Word)),
            };
            page = match edited {
                Err(PageError::Impossible(_)) => continue,
                edited => edited.unwrap(),
            };
            assert_sound(&page);
            prop_assert_eq!(letters(&page), letters(&start));
            let json = start.revise(&page.to_json()).unwrap().to_json();
            prop_assert!(marks.iter().all(|mark| json.contains(mark)), "operation {}", operation);
        }
    }

    #[test]
    fn any_retyping_is_stored_as_typed_and_can_be_taken_back(before in line(), typed in line(), cut in any::<Index>()) {
        let old = page(&[&before]);
        let kept: String = old.text().chars().take(cut.index(12)).collect();
        let typed = format!("{kept}{typed}");
        let new = retyped(&old, &old.text(), &typed);
        prop_assert_eq!(new.text(), typed);
        assert_sound(&new);
        let steps = [old.to_stored(), new.delta_from(&old), old.delta_from(&new)];
        prop_assert_eq!(Page::from_steps(&canvas(), &steps[..2]).unwrap().to_stored(), new.to_stored());
        prop_assert_eq!(&Page::from_steps(&canvas(), &steps).unwrap().to_stored(), &steps[0]);
    }
}
