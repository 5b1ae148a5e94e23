use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::*;

fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write(0, 0, "Read me first")
        .unwrap();
    let sheet = workbook.add_worksheet();
    sheet.write_row(2, 1, ["folder", "Note"]).unwrap();
    fill(sheet.write(3, 1, "002").unwrap());
    workbook.save_to_buffer().unwrap()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(
            *name,
            SimpleFileOptions::default().compression_level(Some(1)),
        )
        .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The cell for `Note`, and further rows.
fn ods(note: &str, rows: &str) -> Vec<u8> {
    let text = |text| {
        format!(
            "<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let [folder, label, name] = ["folder", "Note", "002"].map(text);
    let padding = "<table:table-cell table:number-columns-repeated='16000'/>";
    let content = format!(
        "<office:document-content><table:table table:name='Boxes'>\
         <table:table-row table:number-rows-repeated='2'>{padding}</table:table-row>\
         <table:table-row><table:table-cell/>{folder}{label}{padding}</table:table-row>\
         <table:table-row><table:table-cell/>{name}{note}</table:table-row>{rows}\
         <table:table-row table:number-rows-repeated='1000000'>{padding}</table:table-row>\
         </table:table></office:document-content>"
    );
    zipped(&[
        (
            "mimetype",
            b"application/vnd.oasis.opendocument.spreadsheet",
        ),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn note(file: Vec<u8>) -> Result<String, String> {
    let mut items = items();
    items[1].record.fields = fields(&[("Note", "1.20")]);
    let fields = applied(file, &items)?.remove(1).record.fields;
    Ok(fields.into_iter().map(|it| it.value).collect())
}

#[test]
fn a_cell_of_an_xlsx_file_reads_as_it_is_shown_and_a_date_as_iso() {
    let number = |value: f64, format: &str| {
        let format = Format::new().set_num_format(format);
        note(xlsx(|sheet| {
            _ = sheet.write_with_format(3, 2, value, &format).unwrap()
        }))
    };
    for (value, format, text) in [
        (1850.0, "General", "1850"),
        (0.1 + 0.2, "General", "0.3"),
        (7.0, "000", "007"),
        (12.0, r#""MS "0000"#, "MS 0012"),
        (123456.0, r"00\-000", "123-456"),
        (-2.5, "0.00", "-2.50"),
        (0.07, "0%", "7%"),
        (11481.0, "dd/mm/yyyy", "1931-06-07"),
        (11481.5, "[$-de-DE]d mmmm yy", "1931-06-07 12:00:00"),
        (11475.0, "mmm-yy", "1931-06"),
        (0.75, "h:mm", "18:00:00"),
    ] {
        assert_eq!(number(value, format).unwrap(), text);
    }
    for (value, format, cause) in [
        (1.2, "General", "line 4: a spreadsheet rewrote"),
        (46085.0, "d-mmm", "shows no year"),
        (3.9e16, "General", "rounded"),
    ] {
        assert!(
            number(value, format).unwrap_err().contains(cause),
            "{cause}"
        );
    }
    assert_eq!(
        note(xlsx(|sheet| _ = sheet.write(3, 2, "1.2"))).unwrap(),
        "1.2"
    );
    assert_eq!(note(xlsx(|_| {})).unwrap(), "");
    let failed = xlsx(|sheet| _ = sheet.write(3, 2, Formula::new("1/0").set_result("#DIV/0!")));
    assert!(note(failed).unwrap_err().contains("formula that failed"));
}

#[test]
fn a_formula_that_was_never_worked_out_does_not_clear_its_field() {
    let file = xlsx(|sheet| _ = sheet.write(3, 2, Formula::new("B4")));
    let mut zip = ZipArchive::new(Cursor::new(file)).unwrap();
    let all = 0..zip.len();
    let without_result = |index| {
        let mut part = zip.by_index(index).unwrap();
        let xml = std::io::read_to_string(&mut part).unwrap();
        (
            String::from_utf8(part.name_raw().into()).unwrap(),
            xml.replace("</f><v>0</v>", "</f><v/>"),
        )
    };
    let parts: Vec<_> = all.map(without_result).collect();
    let parts: Vec<_> = parts
        .iter()
        .map(|(name, xml)| (&**name, xml.as_bytes()))
        .collect();
    assert!(
        note(zipped(&parts))
            .unwrap_err()
            .contains("line 4: a formula has no result")
    );
}

#[test]
fn a_cell_of_an_ods_file_reads_as_it_is_shown_and_a_date_as_iso() {
    let cell = |attributes, inside| {
        note(ods(
            &format!("<table:table-cell {attributes}>{inside}</table:table-cell>"),
            "",
        ))
    };
    let comment =
        "<office:annotation><text:p>Sure?</text:p></office:annotation><text:p>007</text:p>";
    for (attributes, inside, text) in [
        ("office:value-type='float' office:value='7'", comment, "007"),
        (
            "office:value-type='date' office:date-value='1931-06-07'",
            "<text:p>6/7/31</text:p>",
            "1931-06-07",
        ),
        (
            "office:value-type='string'",
            "<text:p>a &amp; b</text:p><text:p>c</text:p>",
            "a & b\nc",
        ),
        ("", "", ""),
    ] {
        assert_eq!(cell(attributes, inside).unwrap(), text);
    }
    let error = cell(
        "office:value-type='float' office:value='1.2'",
        "<text:p>1.2</text:p>",
    )
    .unwrap_err();
    assert!(error.contains("line 4: a spreadsheet rewrote"), "{error}");
}

#[test]
fn an_exported_workbook_has_only_text_and_reads_back_unchanged() {
    let mut items = items();
    let values = [
        "=1+1",
        "'=quoted",
        "007",
        "1.1",
        "3-4",
        "#N/A",
        "3.9E+13",
        "two\nlines",
        "_x000A_ <&>",
    ];
    items[0].record.fields = fields(&values.map(|value| ("Note", value)));
    let file = write(&items, TableFormat::Xlsx).unwrap();
    assert_eq!(
        Sheet::read(&file)
            .unwrap()
            .match_with(&items)
            .unwrap()
            .unchanged,
        3
    );
}

#[test]
fn two_sheets_with_a_header_are_ambiguous_unless_one_is_hidden() {
    let read = |is_hidden| {
        let mut workbook = Workbook::new();
        for (name, is_hidden) in [("New", false), ("Old", is_hidden)] {
            let sheet = workbook
                .add_worksheet()
                .set_name(name)
                .unwrap()
                .set_hidden(is_hidden);
            sheet
                .write_row_matrix(0, 0, [["folder", "Note"], ["002", name]])
                .unwrap();
        }
        note(workbook.save_to_buffer().unwrap())
    };
    assert!(read(false).unwrap_err().contains(r#""New" and "Old""#));
    assert_eq!(read(true).unwrap(), "New");
}

#[test]
fn a_small_file_that_would_fill_the_memory_is_refused() {
    let row = |rows, columns, inside| {
        format!(
            "<table:table-row table:number-rows-repeated='{rows}'><table:table-cell office:value-type='string' \
             table:number-columns-repeated='{columns}'>{inside}</table:table-cell></table:table-row>"
        )
    };
    let long = "a".repeat(30_000);
    let styles = format!("<a><name val='{long}'/>{}</a>", "<xf/>".repeat(10_000));
    for (file, limit) in [
        (
            zipped(&[("xl/sharedStrings.xml", &vec![b' '; 65 << 20])]),
            "once unpacked",
        ),
        (zipped(&[("xl/styles.xml", styles.as_bytes())]), "of styles"),
        (ods("", &row(90_000, 900, "x")), "cells"),
        (
            ods("", &row(9000, 1, "<text:s text:c='30000'/>")),
            "of text",
        ),
        (
            xlsx(|sheet| _ = sheet.write(1_048_575, 16_383, "x")),
            "columns",
        ),
        (
            xlsx(|sheet| _ = sheet.write_column(9, 999, ["x"; 2001])),
            "cells",
        ),
        (
            xlsx(|sheet| _ = sheet.write_column(9, 1, vec![&*long; 2300])),
            "of text",
        ),
    ] {
        let error = note(file).unwrap_err();
        assert!(
            error.contains("at most") && error.contains(limit),
            "{limit}: {error}"
        );
    }
}

#[test]
fn a_merged_cell_is_said_of_every_row_that_it_reaches() {
    let notes = |file: Vec<u8>| {
        let rows = Sheet::read(&file).unwrap().rows;
        Vec::from_iter(rows.iter().map(|row| row.cells[1].1.text.clone()))
    };
    let merged = xlsx(|sheet| {
        sheet
            .write(4, 1, "003")
            .unwrap()
            .write(6, 1, "004")
            .unwrap();
        sheet
            .merge_range(3, 2, 5, 2, "damp", &Format::new())
            .unwrap();
    });
    assert_eq!(notes(merged), ["damp", "damp", ""]);

    let cell = |more: &str, text: &str| {
        format!(
            "<table:table-cell office:value-type='string' {more}><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let row = |name| {
        format!(
            "<table:table-row><table:table-cell/>{}<table:covered-table-cell/></table:table-row>",
            cell("", name)
        )
    };
    let merged = ods(
        &cell("table:number-rows-spanned='2'", "damp"),
        &(row("003") + &row("004")),
    );
    assert_eq!(notes(merged), ["damp", "damp", ""]);
}
