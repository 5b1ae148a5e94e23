mod rewritten;
mod workbooks;

use scribe_domain::{Described, ItemId, ItemRecord, RecordField};

use super::*;

fn items() -> Vec<Described> {
    let item = |folder: &str| Described {
        id: ItemId::generate(),
        title: "Untitled".into(),
        collection: Default::default(),
        folder: folder.into(),
        external_reference_id: String::new(),
        record: ItemRecord::default(),
    };
    [
        "Papers/Boîte 1/001",
        "Papers/Boîte 1/002",
        "Papers/Box 2/001",
    ]
    .map(item)
    .into()
}

fn applied(csv: impl AsRef<[u8]>, items: &[Described]) -> Result<Vec<Described>, String> {
    let matched = Sheet::read(csv.as_ref())
        .and_then(|sheet| sheet.match_with(items))
        .map_err(|it| it.to_string())?;
    let after = |item: &Described| {
        matched
            .changes
            .get(&item.id)
            .map_or(item.clone(), |row| row.applied_to(item).unwrap())
    };
    Ok(items.iter().map(after).collect())
}

fn fields(pairs: &[(&str, &str)]) -> Vec<RecordField> {
    pairs
        .iter()
        .map(|&(label, value)| RecordField {
            label: label.into(),
            value: value.into(),
        })
        .collect()
}

#[test]
fn a_sheet_as_people_save_it_says_the_same_as_a_clean_one() {
    let (items, clean) = (
        items(),
        "folder,title,Subject,Subject\nBoîte 1/001,\"Tea, again\",Trade,Ships\n",
    );
    let expected = applied(clean, &items).unwrap();
    assert_eq!(expected[0].title, "Tea, again");
    assert_eq!(
        expected[0].record.fields,
        fields(&[("Subject", "Trade"), ("Subject", "Ships")])
    );
    assert_eq!(expected[1..], items[1..]);

    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(applied(utf16, &items).unwrap(), expected);
    for saved in [
        "\u{feff}sep=;\r\nFOLDER ;dc.title;Subject;Subject;\r\n;;;;\r\nBoi\u{302}te 1\\001\\;Tea, again;Trade;Ships;\r\n",
        "Finding aid\r\rfolder\tTitle\tSubject\tSubject\r=\"boîte 1/001\"\t Tea, again \tTrade\tShips",
        "ID,folder,title,Subject,Subject\n7,Papers/Boîte 1/001,\"Tea, again\",Trade,Ships\nID,folder,title,Subject,Subject\n",
    ] {
        assert_eq!(applied(saved, &items).unwrap(), expected, "{saved:?}");
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 10] = [
        (b"folder,title\n002,Caf\xe9\n", "not in UTF-8"),
        (b"PK\x03\x04", "workbook"),
        (b"name,title\na,b\n", "no header"),
        (
            b"folder,title,Title\n002,a,b\n",
            "line 1: two columns are named title",
        ),
        (
            b"folder,title\n002,Tea, again\n",
            "line 2: cell 3 has no header",
        ),
        (
            b"folder,title\n002,\"Tea\nBox 2/001,b\n",
            "line 2: a quotation mark",
        ),
        (b"folder,title\n001,a\n", "line 2: 2 items have the folder"),
        (
            b"folder,title\n002,a\n002,b\n",
            "line 3: line 2 is about the same item",
        ),
        (b"folder,identifier\n002,3.9E+13\n", "rounded identifier"),
        (b"folder,title\n002,#REF!\n", "formula that failed"),
    ];
    for (csv, cause) in cases {
        let error = applied(csv, &items()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_empty_cell_clears_its_field_and_a_missing_one_leaves_it() {
    let mut items = items();
    items[1].record = ItemRecord {
        rights: "Ours".into(),
        language: "fr".into(),
        fields: fields(&[("Date", "1850")]),
        ..Default::default()
    };
    let after = applied("identifier,title,rights,language\n002,,\n", &items)
        .unwrap()
        .remove(1);
    assert_eq!(after.title, "Untitled");
    assert_eq!(
        after.record,
        ItemRecord {
            identifier: "002".into(),
            rights: String::new(),
            ..items[1].record.clone()
        }
    );
}

#[test]
fn what_is_written_holds_no_formula_and_reads_back_unchanged() {
    let mut items = items();
    items[0].title = "=SUM(A1)".into();
    items[1].title = "'=quoted".into();
    items[2].record.fields = fields(&[("Title", "-1"), ("@note", "two\nlines"), ("Title", "#N/A")]);
    let csv = write(&items, TableFormat::Csv).unwrap();

    let mut table = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(&*csv);
    assert!(table.records().all(|row| {
        row.unwrap()
            .iter()
            .all(|cell| !cell.starts_with(['=', '+', '-', '@']))
    }));
    assert_eq!(
        Sheet::read(&csv)
            .unwrap()
            .match_with(&items)
            .unwrap()
            .unchanged,
        3
    );
}

#[test]
fn text_that_a_spreadsheet_took_for_a_number_is_refused() {
    let mut items = items();
    items[1].record = ItemRecord {
        identifier: "00123".into(),
        fields: fields(&[("Shelf", "1.10")]),
        ..Default::default()
    };
    for (cells, cause) in [
        ("123,1.10", "made 123 of 00123"),
        ("00123,1.1", "made 1.1 of 1.10"),
        ("00123,3.9E+13", "rounded Shelf"),
    ] {
        let error = applied(format!("folder,identifier,Shelf\n002,{cells}\n"), &items).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(
        applied("folder,identifier\n002,124\n", &items).unwrap()[1]
            .record
            .identifier,
        "124"
    );
}
