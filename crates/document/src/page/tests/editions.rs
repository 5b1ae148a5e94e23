//! Marks, notes and tables under saves and jobs.

use super::*;
use crate::{
    marks::Kind,
    table::{Cell, Table},
};

const NOTE: &str = "Reed or Reid?";

fn marked_text(page: &Page) -> Vec<(Kind, String)> {
    let layout = page.to_layout();
    let of_line = |line: &Line<_>| {
        let letters = |start, end| line.text.chars().take(end).skip(start).collect();
        let marks = line.marks.iter();
        Vec::from_iter(marks.map(|it| (it.kind.clone(), letters(it.start, it.end))))
    };
    layout.lines().flat_map(of_line).collect()
}

fn edited() -> Page {
    saved(&page(&["to Alma Reed", "ten pence"]), |items| {
        let line = saying(items, "to Alma Reed");
        line["marks"] = json!([{"type": "person", "start": 3, "end": 12}]);
        saying(items, "ten pence")["privateNotes"] = json!([{"id": "1", "text": NOTE}]);
    })
}

/// Two rows of 100 px, and columns that part at 500.
fn grid() -> Value {
    json!({
        "rows": [[0, 0, 1000, 0], [0, 100, 1000, 100], [0, 200, 1000, 200]],
        "columns": [[0, 0, 0, 200], [500, 0, 500, 200], [1000, 0, 1000, 200]],
    })
}

fn table_of(lines: &[(&str, &str)]) -> Page {
    saved(&Page::empty(&canvas()), |items| {
        let mut region = drawn("block", "", "0,0,1000,200");
        (region["id"], region["table"]) = ("region".into(), grid());
        items.push(region);
        for (text, xywh) in lines {
            let mut line = drawn("line", text, xywh);
            line["parent"] = "region".into();
            items.push(line);
        }
    })
}

#[test]
fn a_client_that_knows_nothing_of_marks_cannot_leave_them_on_the_wrong_letters() {
    let person = |name: &str| vec![(Kind::Person, name.to_owned())];
    let by_line = retyped(&edited(), "to Alma Reed", "Paid to Alma Reed, baker");
    assert_eq!(marked_text(&by_line), person("Alma Reed"));
    let by_word = retyped(&retyped(&edited(), "to", "unto"), "Reed", "Reade");
    assert_eq!(marked_text(&by_word), person("Alma Reade"));
    assert_eq!(
        marked_text(&retyped(&edited(), "to Alma Reed", "of the other")),
        []
    );
    let copied = saved(&edited(), |items| {
        let mut copy = saying(items, "to Alma Reed").clone();
        copy["body"][0]["value"] = "Reed".into();
        items.push(copy);
    });
    assert_eq!(marked_text(&copied)[1..], person("Reed"));
}

#[test]
fn unsound_marks_notes_and_grids_are_refused_and_a_clients_own_properties_are_not() {
    let with = |text: &str, name: &str, value: Value| {
        let result = try_saving(&page(&["ink"]), |items| saying(items, text)[name] = value);
        result.map(drop).map_err(|error| error.to_string())
    };
    let mark = |kind: &str, start: u32, end: u32| json!({"type": kind, "start": start, "end": end});
    let changed = |name: &str, value: Value| {
        let mut table = grid();
        table[name] = value;
        table
    };
    let span = json!({"row": 0, "column": 0, "rows": 2, "columns": 1});
    for (text, name, value, cause) in [
        ("ink", "marks", json!([mark("added", 1, 4)]), "3 characters"),
        ("ink", "marks", json!([mark("added", 1, 1)]), "only a gap"),
        (
            "ink",
            "marks",
            json!([mark("a b", 0, 1)]),
            "letters, digits",
        ),
        (
            "ink",
            "marks",
            json!(vec![mark("added", 0, 1); 21]),
            "20 on one",
        ),
        (
            "ink",
            "marks",
            json!([{"type": "added", "start": -1}]),
            "marks cannot be read",
        ),
        (
            "ink",
            "privateNotes",
            json!([{"id": "1", "text": ""}]),
            "1 to 4000",
        ),
        ("ink", "cellPoint", json!([1]), "cellPoint"),
        (
            "",
            "table",
            changed("rows", json!([[0, 0, 9, 0]])),
            "outer edges",
        ),
        (
            "",
            "table",
            changed("rows", json!([[0, 0, 9, 0], [0, 9, 2001, 9]])),
            "inside",
        ),
        (
            "",
            "table",
            changed("spans", json!([span, span])),
            "overlap",
        ),
    ] {
        let refusal = with(text, name, value).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(with("ink", "marks", json!(["7/10"])), Ok(()));
    assert_eq!(with("", "table", json!("oak")), Ok(()));
}

#[test]
fn a_job_leaves_a_marked_line_and_reports_no_note() {
    let page = edited();
    assert_eq!(writers(&page), [Some(Writer::Person), Some(Writer::Model)]);
    let reading = Reading {
        text: "read again".into(),
        ..Reading::default()
    };
    let readings = page.lines().into_iter().map(|it| (it.key, reading.clone()));
    let result = page.with_readings(readings).unwrap();
    let merged = page.merge_job(&page, &result, Overwrite::Drafts);
    let merged = merged.unwrap().unwrap();

    assert_eq!(merged.text(), "to Alma Reed\nread again");
    assert_eq!(marked_text(&merged), marked_text(&page));
    assert!(merged.to_json().contains(NOTE));
    let reported = page.stored_line_with(key(&page, "ten pence"), &reading);
    for json in [
        reported.unwrap(),
        page.unread().to_json(),
        page.without_notes().to_json(),
    ] {
        assert!(!json.contains(NOTE));
    }
}

#[test]
fn notes_go_to_the_line_that_takes_their_lines_place() {
    let holder = |page: Page| {
        let mut items = page.items.iter().filter(|it| it.json.contains(NOTE));
        items.next().unwrap().text().to_owned()
    };
    assert_eq!(
        holder(edited().with_ocr_of(&page(&["a", "b", "c"])).unwrap()),
        "b"
    );
    assert_eq!(holder(edited().with_ocr_of(&page(&["a"])).unwrap()), "a");
    let same_file = page(&["to Alma Reed", "ten pence"]);
    assert_eq!(
        holder(edited().updated_from(&same_file).unwrap()),
        "ten pence"
    );
}

#[test]
fn a_table_is_read_row_by_row_after_every_change() {
    let page = table_of(&[
        ("c", "10,110,90,40"),
        ("b", "510,10,90,40"),
        ("a1", "10,10,90,40"),
        ("a2", "10,50,90,40"),
    ]);
    assert_eq!(page.text(), "a1\na2\nb\nc");
    let held = saved(&page, |items| {
        saying(items, "a1")["cellPoint"] = json!([750, 150])
    });
    assert_eq!(held.text(), "a2\nb\nc\na1");
    let spanning = saved(&held, |items| {
        items[0]["table"]["spans"] = json!([{"row": 0, "column": 1, "rows": 2, "columns": 1}]);
    });
    assert_eq!(spanning.text(), "a2\nb\na1\nc");
    let from_the_right = saved(&page, |items| {
        items[0]["table"]["columns"]
            .as_array_mut()
            .unwrap()
            .reverse();
    });
    assert_eq!(from_the_right.text(), "b\na1\na2\nc");

    let across = table_of(&[("left right", "0,10,900,40"), ("more", "10,50,90,40")]);
    let halves = across.split_line_in_two(key(&across, "left right"), 1);
    assert_eq!(halves.unwrap().text(), "left\nmore\nright");
}

#[test]
fn lines_that_a_job_finds_go_into_the_table_that_a_person_drew() {
    let (input, drawn) = (Page::empty(&canvas()), table_of(&[]));
    let found = page(&["one", "two", "three", "four", "below"]);
    let merged = drawn.merge_job(&input, &found, Overwrite::Drafts);
    let layout = merged.unwrap().unwrap().to_layout();

    let table: Table<CanvasSpace> = serde_json::from_value(grid()).unwrap();
    assert_eq!(layout.regions[0].table, Some(table));
    let row = |row| Some(Cell { row, column: 1 });
    let cells: Vec<_> = layout.lines().map(|line| line.cell).collect();
    assert_eq!(cells, [row(0), row(0), row(1), row(1), None]);
}

#[test]
fn a_nul_is_saved_as_a_space_and_one_that_was_stored_reads_as_one() {
    let typed = saved(&page(&["to Alma Reed"]), |items| {
        let line = saying(items, "to Alma Reed");
        line["body"][0]["value"] = "to Alma\0Reed".into();
        line["marks"] = json!([{"type": "person", "start": 3, "end": 12, "value": "Reed,\0A."}]);
    });
    assert!(!typed.to_json().contains("u0000"), "{}", typed.to_json());
    let stored = String::from_utf8(typed.to_stored()).unwrap();
    let stored = stored
        .replace("Alma Reed", r"Alma\u0000Reed")
        .replace("Reed, A.", r"Reed,\u0000A.");
    let older = Page::from_stored(&canvas(), stored.as_bytes()).unwrap();
    assert!(older.to_json().contains("u0000"));

    for page in [typed, older] {
        let line = page.to_layout().lines().next().unwrap().clone();
        assert_eq!((&*line.text, line.words.len()), ("to Alma Reed", 3));
        assert_eq!(marked_text(&page), [(Kind::Person, "Alma Reed".into())]);
        assert_eq!(line.marks[0].value.as_deref(), Some("Reed, A."));
    }
}
