//! Cuts a page into strips and columns, wherever no block lies across.

use super::rows::Cell;
use crate::geometry::{FileSpace, Rect};

/// A block, on the level page.
pub struct Placed {
    pub bounds: Rect<FileSpace>,
    pub cells: Vec<Cell>,
    pub is_prose: bool,
}

pub type Column<'a> = Vec<&'a Placed>;
pub type Strip<'a> = Vec<Column<'a>>;

/// From the top.
pub fn strips(blocks: Column<'_>) -> impl Iterator<Item = Strip<'_>> {
    // The boxes of close lines overlap a little.
    let core = |block: &Placed| {
        let margin = block.cells[0].bounds.height / 5;
        (
            block.bounds.y + margin,
            block.bounds.bottom().saturating_sub(margin),
        )
    };
    bands(blocks, core).into_iter().map(columns)
}

pub fn columns(blocks: Column<'_>) -> Strip<'_> {
    bands(blocks, |block| (block.bounds.x, block.bounds.right()))
}

/// Groups of the blocks whose spans overlap, in order.
fn bands(mut blocks: Column<'_>, span: impl Fn(&Placed) -> (u32, u32)) -> Strip<'_> {
    blocks.sort_by_key(|block| span(block));
    let (mut bands, mut reach) = (Strip::new(), 0);
    for block in blocks {
        let (start, end) = span(block);
        match bands.last_mut() {
            Some(band) if start < reach => band.push(block),
            _ => bands.push(vec![block]),
        }
        reach = reach.max(end);
    }
    bands
}

/// Columns go on from strip to strip for as long as they stay apart, and are read one after the other.
pub fn in_reading_order(mut blocks: Column<'_>, depth: usize) -> Column<'_> {
    if depth == 0 {
        blocks.sort_by_key(|block| block.bounds.y);
        return blocks;
    }
    let mut sections: Vec<Strip<'_>> = Vec::new();
    for strip in strips(blocks) {
        let open = sections.last_mut().filter(|section| section.len() > 1);
        let joined = open
            .as_ref()
            .map(|section| columns([section.concat(), strip.concat()].concat()));
        match open.zip(joined) {
            Some((section, joined)) if joined.len() > 1 => *section = joined,
            _ => sections.push(strip),
        }
    }
    let columns = sections.into_iter().flatten();
    columns
        .flat_map(|column| in_reading_order(column, depth - 1))
        .collect()
}
