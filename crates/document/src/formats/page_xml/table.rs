//! Reads a table whose cells say where they are: Transkribus's `TableCell`, or regions with PAGE's `TableCellRole`.

use super::custom;
use crate::{
    formats::{
        repair::{self, NO_BOX, Repairs},
        xml::Element,
    },
    geometry::{FileSpace, Rect},
    layout::{Line, Region, Shape},
    table::{DrawnCell, MAX_NAME_CHARACTERS, Span, Table},
};

/// Far beyond any table, and small enough to add.
const MAX_INDEX: f64 = 1e6;

pub(super) struct Place {
    span: Span,
    is_heading: bool,
}

pub(super) struct ReadCell {
    pub place: Place,
    pub shape: Shape<FileSpace>,
    pub lines: Vec<Line<FileSpace>>,
}

pub(super) fn place(cell: &Element<'_>) -> Option<Place> {
    let role = cell.child("Roles").and_then(|it| it.child("TableCellRole"));
    let (stated, [row, column]) = match role {
        Some(role) => (role, ["rowIndex", "columnIndex"]),
        None => (cell, ["row", "col"]),
    };
    let number = |name| Some(stated.number(name)?.min(MAX_INDEX) as usize);
    let count = |name| number(name).unwrap_or(1).max(1);
    let header = stated.attribute("header");
    Some(Place {
        span: Span {
            row: number(row)?,
            column: number(column)?,
            rows: count("rowSpan"),
            columns: count("colSpan"),
        },
        is_heading: header.is_some_and(|it| it == "true" || it == "1"),
    })
}

/// Gives the region of a table its cells' lines, and its grid if there is `room` for so many cells.
pub(super) fn fill(
    region: &mut Region<FileSpace>,
    element: &Element<'_>,
    mut cells: Vec<ReadCell>,
    room: &mut usize,
    repairs: &mut Repairs,
) {
    // Some programs count from 1.
    let spans = || cells.iter().map(|cell| cell.place.span);
    let first_row = spans().map(|span| span.row).min().unwrap_or(0);
    let first_column = spans().map(|span| span.column).min().unwrap_or(0);
    cells.sort_by_key(|cell| cell.place.span.first());
    let (mut drawn, mut first_plain_row) = (Vec::new(), usize::MAX);
    for ReadCell {
        place,
        shape,
        lines,
    } in cells
    {
        let span = Span {
            row: place.span.row - first_row,
            column: place.span.column - first_column,
            ..place.span
        };
        if !place.is_heading {
            first_plain_row = first_plain_row.min(span.row);
        }
        let boxes = lines.iter().map(|line| line.shape.bounds);
        let bounds = Some(shape.bounds)
            .filter(|&it| it != NO_BOX)
            .or(repair::extent(boxes));
        let outline = match shape.outline.is_empty() {
            true => bounds.into_iter().flat_map(Rect::corners).collect(),
            false => shape.outline,
        };
        drawn.push(DrawnCell { span, outline });
        let cell = Some(span.first());
        region
            .lines
            .extend(lines.into_iter().map(|line| Line { cell, ..line }));
    }
    if region.shape.bounds == NO_BOX {
        let boxes = drawn.iter().filter_map(|cell| Rect::around(&cell.outline));
        region.shape.bounds = repair::extent(boxes).unwrap_or(NO_BOX);
    }
    let Some(mut table) = Table::enclosing(&drawn, region.shape.bounds, *room) else {
        return repairs.warn(
            "a table was over the limits, so its lines were kept row by row without its grid",
        );
    };
    *room -= table.cell_count();
    let is_cut = |cell: &DrawnCell<_>| {
        cell.span != cell.span.first().into() && !table.spans.contains(&cell.span)
    };
    if drawn.iter().any(is_cut) {
        repairs.warn("a table's cells overlapped, so one was cut down to its first row and column");
    }
    table.header_rows = first_plain_row.min(table.row_count());
    table.names = names(element, table.column_count());
    region.table = Some(table);
}

/// From Scribe's own `column {index:0; name:Born;}`.
fn names(table: &Element<'_>, columns: usize) -> Vec<String> {
    let mut names = Vec::new();
    let custom = table.attribute("custom").unwrap_or_default();
    for group in custom::groups(&custom).filter(|group| group.name == "column") {
        let index = group.get("index").and_then(|it| it.parse::<usize>().ok());
        if let Some((index, name)) = index.filter(|&it| it < columns).zip(group.get("name")) {
            names.resize(names.len().max(index + 1), String::new());
            names[index] = name.chars().take(MAX_NAME_CHARACTERS).collect();
        }
    }
    names
}
