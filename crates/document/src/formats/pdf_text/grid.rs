//! The grid of a table whose lines know their cells.

use std::collections::HashMap;

use crate::{
    geometry::{FileSpace, Point, Rect},
    layout::Region,
    table::{Cell, DrawnCell, MAX_CELLS, Table},
};

/// `None` for a region that is no table.
pub fn of(region: &Region<FileSpace>) -> Option<Table<FileSpace>> {
    let lines = region.lines.iter();
    let placed: Vec<_> = lines
        .map(|line| Some((line.cell?, line.shape.bounds)))
        .collect::<Option<_>>()?;
    let extents = |index: fn(Cell) -> usize| {
        let mut extents = HashMap::<_, Rect<_>>::new();
        for &(cell, bounds) in &placed {
            let extent = extents.entry(index(cell)).or_insert(bounds);
            *extent = extent.union(bounds);
        }
        extents
    };
    let (rows, columns) = (extents(|cell| cell.row), extents(|cell| cell.column));
    // Text is ragged, so a cell is taken to be where its row and its column cross.
    let drawn = |&(cell, _): &(Cell, _)| {
        let (row, column) = (rows[&cell.row], columns[&cell.column]);
        let across = [row.x.max(column.x), row.right().min(column.right())];
        let down = [row.y.max(column.y), row.bottom().min(column.bottom())];
        let corners = across
            .into_iter()
            .flat_map(|x| down.map(|y| Point::new(x, y)));
        DrawnCell {
            span: cell.into(),
            outline: corners.collect(),
        }
    };
    let cells: Vec<_> = placed.iter().map(drawn).collect();
    Table::enclosing(&cells, region.shape.bounds, MAX_CELLS)
}
