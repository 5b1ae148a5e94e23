//! Makes regions of rows that are in reading order.

use std::collections::HashSet;

use super::{BREAK, Block, Kind, LARGE, rows::Row, tables::Table};
use crate::quantile::{median, quantile};

/// A heading is a region of a few rows, each this many times as high as the page's usual row.
const HEADING: f32 = 1.3;
const HEADING_ROWS: usize = 3;

/// A table comes where the first of its rows does.
pub(super) fn gather(mut rows: Vec<Row>, tables: &[Table]) -> Vec<Block> {
    let height = quantile(
        rows.iter().map(|row| (row.whole.height, row.whole.width())),
        0.5,
    )
    .unwrap_or(1.0);
    let step =
        |above: &Row, below: &Row| above.whole.drop_to(&below.whole).filter(|&step| step > 0.0);
    let steps = rows
        .windows(2)
        .filter_map(|pair| Some(step(&pair[0], &pair[1])? / pair[0].whole.height));
    let spacing = median(steps).unwrap_or(1.0).clamp(0.8, 2.5);
    let mut placed = HashSet::new();
    rows.retain(|row| row.table.is_none_or(|table| placed.insert(table)));
    let continues = |above: &Row, below: &Row| {
        let (low, high) = (
            above.whole.height.min(below.whole.height),
            above.whole.height.max(below.whole.height),
        );
        let is_near = step(above, below).is_some_and(|step| step < BREAK * spacing * high);
        let are_text = above.table.or(below.table).is_none();
        are_text && is_near && high < LARGE * low && above.is_note == below.is_note
    };
    let block = |rows: &[Row]| {
        if let Some(table) = rows[0].table {
            return tables[table].block();
        }
        let is_heading = rows.len() <= HEADING_ROWS
            && rows.iter().all(|row| row.whole.height >= HEADING * height);
        let kind = if is_heading {
            Kind::Heading
        } else {
            Kind::Text
        };
        let lines = rows
            .iter()
            .flat_map(|row| row.lines.iter().copied())
            .collect();
        Block {
            kind: if rows[0].is_note {
                Kind::Marginalia
            } else {
                kind
            },
            lines,
            grid: None,
        }
    };
    rows.chunk_by(continues).map(block).collect()
}
