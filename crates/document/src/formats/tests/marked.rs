//! Random pages with marks and a table.

use proptest::{collection::vec, option, prelude::*, sample::Index, sample::select};

use crate::{
    geometry::{FileSpace, Rect, Size},
    layout::{Layout, Line, Region},
    marks::{self, Mark},
    table::{Cell, Span, Table},
};

const KINDS: &[&str] = &[
    "deleted",
    "added",
    "unclear",
    "gap",
    "supplied",
    "abbreviation",
    "error",
    "superscript",
    "underline",
    "person",
    "place",
    "date",
    "italic",
    "3.trade",
    "år",
];
const VALUES: &[&str] = &[
    "received",
    " a; b: {c} \\u0041 ",
    "<&\"𐐷",
    "1801-05-03",
    "1801-02-30",
];

/// Its text is a pattern: each `x` is yet to become a letter.
fn line() -> impl Strategy<Value = Line<FileSpace>> {
    let mark = (
        select(KINDS),
        any::<[Index; 2]>(),
        option::of(select(VALUES)),
        option::weighted(0.2, select(VALUES)),
    );
    let kind = option::of(select(&["HeadingLine", "a {b;}"][..]));
    (
        "x{1,3}( x{1,3}){0,4}",
        vec(mark, 0..5),
        kind,
        100..1300_u32,
        100..900_u32,
    )
        .prop_map(|(text, marks, kind, x, y)| {
            let mark =
                |(kind, ends, value, property): (&str, [Index; 2], Option<&str>, Option<&str>)| {
                    let [a, b] = ends.map(|end| end.index(text.len() + 1));
                    let mark = Mark {
                        value: value.map(Into::into),
                        properties: property
                            .map(|it| ("note".into(), it.into()))
                            .into_iter()
                            .collect(),
                        ..Mark::new(kind.into(), a.min(b)..a.max(b))
                    };
                    mark.check(text.len()).is_ok().then_some(mark)
                };
            Line {
                kind: kind.map(Into::into),
                marks: marks::sorted(marks.into_iter().filter_map(mark).collect()),
                ..Line::new(Rect::new(x, y, 300, 40).into(), &*text)
            }
        })
}

fn table() -> impl Strategy<Value = Table<FileSpace>> {
    (1..4_u32, 1..4_u32, 0..30_u32, any::<[bool; 4]>()).prop_map(
        |(rows, columns, slope, [spans, is_named, has_header, from_the_right])| {
            let row = |n| [100, 100 + n * 300, 1600, 100 + n * 300 + slope].into();
            let column = |n| [130 + n * 450, 100, 130 + n * 450 - slope, 1000].into();
            let mut table = Table::new(
                (0..=rows).map(row).collect(),
                (0..=columns).map(column).collect(),
            );
            if from_the_right && columns > 1 {
                table.columns.reverse();
            }
            if spans && rows > 2 && columns > 2 {
                table.spans.push(Span {
                    row: 1,
                    column: 0,
                    rows: 2,
                    columns: 2,
                });
            }
            if is_named {
                table.names.push("Name; {born}".into());
            }
            table.header_rows = has_header.into();
            table
        },
    )
}

/// A table, where some lines belong to another cell than they lie in, and a region of text. No letter comes twice.
pub fn marked_page() -> impl Strategy<Value = Layout<FileSpace>> {
    let cell = option::of((0..3_usize, 0..3_usize).prop_map(|(row, column)| Cell { row, column }));
    (table(), vec((line(), cell), 1..5), vec(line(), 0..3)).prop_map(|(table, cells, prose)| {
        let lines = cells.into_iter().map(|(line, cell)| Line { cell, ..line });
        let shape = || Rect::new(100, 100, 1500, 930).into();
        let table = Region {
            table: Some(table),
            ..Region::new("table", shape(), lines.collect())
        };
        let mut layout = Layout {
            size: Size::new(2000, 3000),
            regions: vec![table, Region::new("text", shape(), prose)],
        };
        // Deseret letters take two UTF-16 units.
        let mut letters = ('\u{100}'..'\u{17f}')
            .zip('\u{10400}'..'\u{1044f}')
            .flat_map(<[char; 2]>::from);
        for line in layout.lines_mut() {
            let letter = |sign| {
                if sign == 'x' {
                    letters.next().unwrap()
                } else {
                    sign
                }
            };
            line.text = line.text.chars().map(letter).collect();
        }
        layout.settle();
        layout
    })
}
