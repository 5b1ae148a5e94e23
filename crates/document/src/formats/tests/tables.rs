use super::*;
use crate::{
    formats::{Format, Rows, plain_text},
    geometry::Point,
    table::Span,
};

/// `(row, column, more attributes, text)`. Cells are 200 by 100, and every line lies in the first.
fn table(cells: &[(u32, u32, &str, &str)]) -> String {
    let cell = |&(row, column, more, text): &(u32, u32, &str, &str)| {
        let (x, y) = (200 * (column % 9), 100 * (row % 9));
        let (right, bottom) = (
            x + if more.contains("colSpan='2'") {
                400
            } else {
                200
            },
            y + 100,
        );
        format!(
            "<TableCell row='{row}' col='{column}' {more}><Coords points='{x},{y} {x},{bottom} {right},{bottom} {right},{y}'/>\
             <TextLine><Coords points='10,10 90,40'/><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine></TableCell>"
        )
    };
    let cells: String = cells.iter().map(cell).collect();
    format!(
        "<PcGts><Page imageWidth='2000' imageHeight='900'><TableRegion>{cells}</TableRegion></Page></PcGts>"
    )
}

fn register() -> String {
    table(&[
        (1, 0, "", "Ida"),
        (2, 0, "", "Tom"),
        (0, 0, "colSpan='2'", "Baptisms"),
        (2, 1, "", "=1+1"),
        (1, 1, "", "1801"),
    ])
}

fn rows(pages: &[&Layout<FileSpace>]) -> Vec<String> {
    let mut rows = Rows::default();
    for (number, page) in (1..).zip(pages) {
        rows.add(&format!("p{number}"), page).unwrap();
    }
    rows.finish().iter().map(|row| row.join("|")).collect()
}

#[test]
fn cells_in_any_order_are_read_row_by_row_in_every_export() {
    let (read, order) = (
        layout(&register()),
        ["Baptisms", "Ida", "1801", "Tom", "=1+1"],
    );
    assert_eq!(plain_text(&read).lines().collect::<Vec<_>>(), order);
    for format in [Format::Hocr, Format::Alto, Format::Page] {
        assert_eq!(texts(&format.write(&read, SOURCE)), order);
    }
    assert_eq!(layout(&Format::Page.write(&read, SOURCE)), read);

    let table = read.regions[0].table.as_ref().unwrap();
    let span = Span {
        row: 0,
        column: 0,
        rows: 1,
        columns: 2,
    };
    assert_eq!(table.spans, [span]);
    let corners = [(0, 0), (400, 0), (400, 100), (0, 100)];
    assert_eq!(table.corners(span), corners.map(|(x, y)| Point::new(x, y)));
}

#[test]
fn a_spreadsheet_has_a_row_for_each_row_and_the_names_when_they_are_new() {
    let (mut named, narrow) = (layout(&register()), layout(&table(&[(1, 1, "", "x")])));
    assert_eq!(rows(&[&narrow]), ["p1|x"]);
    named.regions[0].table.as_mut().unwrap().names = vec!["Name".into()];
    let page = |n| ["Baptisms|", "Ida|1801", "Tom|=1+1"].map(|row| format!("p{n}|{row}"));
    let expected = [
        &["page|Name|".into()][..],
        &page(1),
        &page(2),
        &["p3|x|".into()],
    ]
    .concat();
    assert_eq!(rows(&[&named, &named, &narrow]), expected);
}

#[test]
fn a_grid_that_cannot_be_kept_is_named_and_its_text_stays_in_order() {
    let overlapping = table(&[(0, 1, "", "b"), (0, 0, "colSpan='2'", "a"), (0, 1, "", "c")]);
    let huge = table(&[(99_999, 0, "", "c"), (0, 0, "", "a"), (0, 4000, "", "b")]);
    for (file, cause) in [(&overlapping, "overlapped"), (&huge, "over the limits")] {
        assert_eq!(texts(file), ["a", "b", "c"]);
        assert!(accepted(file).warnings.concat().contains(cause));
    }
    assert_eq!(rows(&[&layout(&overlapping)]), ["p1|a|b c"]);
}
