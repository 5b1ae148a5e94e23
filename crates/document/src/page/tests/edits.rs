use super::*;
use crate::geometry::Point;

#[test]
fn new_word_boxes_follow_length_and_direction() {
    let page = page(&["!a bbb cccc", "!אב ab c דה"])
        .split_page_into_words()
        .unwrap();
    assert_eq!(
        words(&page, 0),
        [("a", 0, 100), ("bbb", 200, 300), ("cccc", 600, 400)]
    );
    assert_eq!(
        words(&page, 1),
        [
            ("אב", 800, 200),
            ("ab", 300, 200),
            ("c", 600, 100),
            ("דה", 0, 200)
        ]
    );
}

#[test]
fn a_column_of_unspaced_text_is_divided_downwards() {
    let page = saved(&page(&[]), |items| {
        items.push(drawn("line", "東京大学", "10,0,40,400"))
    });
    let split = page
        .split_line_into_words(key(&page, "東京大学"), &["東京".into(), "大学".into()])
        .unwrap();
    assert_eq!(
        split.get(key(&split, "大学")).unwrap().bounds,
        Rect::new(10, 200, 40, 200)
    );
    assert_eq!(saved(&split, |_| ()).text(), "東京大学");
}

#[test]
fn a_split_line_divides_its_words_outline_and_baseline_and_a_join_restores_them() {
    let mut layout = layout(&["a b c"]);
    let line = &mut layout.regions[0].lines[0];
    line.shape.outline = line.shape.bounds.corners().into();
    line.baseline = vec![Point::new(0, 30), Point::new(1000, 50)];
    let page = Page::from_import(&canvas(), layout).unwrap();

    let split = page.split_line_in_two(key(&page, "a b c"), 2).unwrap();
    let [first, second] = &split.lines()[..] else {
        panic!()
    };
    assert_eq!(
        (first.key, first.text.as_str(), words(&split, 1)),
        (key(&page, "a b c"), "a b", vec![("c", 200, 90)])
    );
    assert_eq!(
        Rect::around(&second.shape.outline),
        Some(Rect::new(200, 0, 90, 40))
    );
    assert_eq!(second.baseline, [Point::new(200, 34), Point::new(290, 36)]);

    let joined = split.join_lines(&[second.key, first.key]).unwrap();
    assert_eq!(
        (joined.text(), words(&joined, 0)),
        (page.text(), words(&page, 0))
    );
    assert_eq!(
        (joined.lines()[0].key, joined.lines()[0].shape.outline.len()),
        (first.key, 4)
    );
}

#[test]
fn the_first_half_of_a_right_to_left_line_is_on_the_right() {
    let page = page(&["!אב גד"]);
    let split = page.split_line_in_two(key(&page, "אב גד"), 0).unwrap();
    assert_eq!(
        (split.text().as_str(), split.line_boxes()[0]),
        ("אב\nגד", Rect::new(600, 0, 400, 40))
    );
}

#[test]
fn joined_words_leave_their_lines() {
    let page = page(&["a b c", "d e"]);
    let join = |texts: &[&str]| {
        page.join_words_into_line(
            &texts
                .iter()
                .map(|text| key(&page, text))
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(join(&["d", "c"]).unwrap().text(), "a b\nc d\ne");
    assert_eq!(join(&["a", "b"]).unwrap().text(), "a b\nc\nd e");
    let whole = join(&["d", "e"]).unwrap();
    assert_eq!((whole.lines(), words(&whole, 1)), (page.lines(), vec![]));
}

#[test]
fn an_impossible_edit_says_why() {
    let page = page(&["a b", "!"]);
    let (line, word) = (key(&page, "a b"), key(&page, "a"));
    assert!(matches!(
        page.split_line_in_two(line, 2),
        Err(PageError::Impossible(_))
    ));
    assert!(matches!(
        page.split_line_into_words(page.lines()[1].key, &[]),
        Err(PageError::Impossible(_))
    ));
    assert!(matches!(
        page.join_lines(&[line, line]),
        Err(PageError::Impossible(_))
    ));
    assert!(matches!(
        page.join_lines(&[line, word]),
        Err(PageError::NotSelectable(Granularity::Line))
    ));
}
