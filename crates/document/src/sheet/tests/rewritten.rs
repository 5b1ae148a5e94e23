//! Sheets in which a spreadsheet has taken text for numbers and dates.

use super::*;

fn fonds(folders: &[&str]) -> Vec<Described> {
    let item = |folder| Described {
        id: ItemId::generate(),
        folder: format!("Fonds/{folder}"),
        ..items().remove(0)
    };
    folders.iter().map(item).collect()
}

/// The folders of the items that get a title.
fn titled(rows: &str, items: &[Described]) -> Result<Vec<String>, String> {
    let after = applied(rows, items)?
        .into_iter()
        .filter(|it| it.title != "Untitled");
    Ok(after.map(|it| it.folder.replace("Fonds/", "")).collect())
}

#[test]
fn a_name_that_a_spreadsheet_may_have_made_of_another_is_ambiguous() {
    for (cell, other) in [
        ("2.2", "2.20"),
        ("12", "0012"),
        ("5000", "5E3"),
        ("06-May", "5-6"),
        ("02.03.2004", "2.3.4"),
    ] {
        let items = fonds(&[cell, other]);
        let error = titled(&format!("folder,title\n{cell},a\n"), &items).unwrap_err();
        assert!(
            ["line 2", cell, other, "id"]
                .iter()
                .all(|it| error.contains(it)),
            "{error}"
        );

        assert_eq!(
            titled(&format!("folder,title\n{other},a\n"), &items).unwrap(),
            [other]
        );
        for settled in [
            format!("folder,title\n=\"{cell}\",a\n"),
            format!("id,folder,title\n{},{cell},a\n", items[0].id),
            format!("folder,title\n{cell},a\n{other},Untitled\n"),
        ] {
            assert_eq!(titled(&settled, &items).unwrap(), [cell], "{settled}");
        }
    }
}

#[test]
fn an_identifier_that_lost_its_zeros_does_not_land_on_a_folder_of_that_name() {
    let mut items = fonds(&["a", "12"]);
    items[0].record.identifier = "012".into();
    assert!(
        titled("identifier,title\n12,a\n", &items)
            .unwrap_err()
            .contains("012")
    );
}

#[test]
fn a_row_that_names_no_item_says_what_it_may_have_been() {
    let sheet = Sheet::read(b"folder,title\n12,a\n").unwrap();
    let matched = sheet.match_with(&fonds(&["012"])).unwrap();
    assert!(matched.changes.is_empty() && matched.unmatched[0].contains("\"012\""));
}

#[test]
fn a_value_that_was_rewritten_is_refused_and_one_that_differs_is_applied() {
    let change = |stored: &str, cell: &str| {
        let mut items = fonds(&["a"]);
        items[0].record.fields = fields(&[("Date", stored)]);
        applied(format!("folder;Date\na;{cell}\n"), &items)
    };
    for (stored, cells) in [
        (
            "1931-06-07",
            "6/7/1931|07/06/1931|07.06.31|7-Jun-31|6/7/1931 0:00|11481|1931/6/7",
        ),
        ("1931-06", "Jun-31|6/1/1931|Jun 31"),
        ("7 June 1931", "07-Jun-31"),
        ("06/07/1931", "6/7/1931"),
        ("5-6", "06-May|5-Jun|5/6/2026|2026-05-06|05/06/26"),
        ("1.10", "1.1|01. Okt"),
        ("2,50", "2,5"),
        ("+4420", "4420"),
        ("39015012345678912", "39015012345678900"),
    ] {
        for cell in cells.split('|') {
            let error = change(stored, cell).unwrap_err();
            assert!(
                ["line 2", "Date", stored, cell, "spreadsheet rewrote"]
                    .iter()
                    .all(|it| error.contains(it)),
                "{error}"
            );
            assert!(change(stored, &format!("=\"{cell}\"")).is_ok());
        }
    }
    for (stored, cells) in [
        (
            "1931-06-07",
            "6/8/1931|6/7/1932|6/7/1831|7 June 1931|1931|1931-06",
        ),
        ("6/7/1931", "7/6/1931|1931-06-07"),
        ("1.1", "1.10|1.1.2|1.1.12"),
        ("7", "007|8"),
    ] {
        for cell in cells.split('|') {
            assert_eq!(
                change(stored, cell).unwrap()[0].record.fields[0].value,
                cell
            );
        }
    }
}
