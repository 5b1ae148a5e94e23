//! Tells light writing on dark film from dark writing on paper, also where that paper lies on a black cloth.

use scribe_document::geometry::{ImageSpace, Size};

/// How many pixels along each side tell the shade of the ground.
const GROUND_SAMPLES: usize = 128;
/// The long side is cut into this many cells, which hold a few letters each.
const CELLS: usize = 48;
const SMALLEST_CELL: usize = 48;
/// How many rows of a cell are looked at.
const CELL_ROWS: usize = 16;
/// Grain and stains have less.
const CONTRAST: u8 = 48;

/// Whether the middle of the image is dark, and its strokes are mostly lighter than what surrounds them.
pub(crate) fn is_negative(size: Size<ImageSpace>, shade: impl Fn(usize, usize) -> u8) -> bool {
    let (width, height) = (size.width as usize, size.height as usize);
    if !has_dark_middle(width, height, &shade) {
        return false;
    }
    let side = SMALLEST_CELL.max(width.max(height) / CELLS);
    let (mut light, mut dark) = (0, 0);
    for top in (0..height).step_by(side) {
        for left in (0..width).step_by(side) {
            let rows = (top..height.min(top + side)).step_by(side / CELL_ROWS);
            let row = |y| Vec::from_iter((left..width.min(left + side)).map(|x| shade(x, y)));
            match strokes(&Vec::from_iter(rows.map(row))) {
                Strokes::Light(count) => light += count,
                Strokes::Dark(count) => dark += count,
                Strokes::Unclear => {}
            }
        }
    }
    light > 8 * dark
}

/// Whether most of it is darker than the grey half way between its extremes, or than middle grey.
fn has_dark_middle(width: usize, height: usize, shade: impl Fn(usize, usize) -> u8) -> bool {
    let along = |side: usize| {
        (0..GROUND_SAMPLES).map(move |step| side / 6 + side * 2 * step / (3 * GROUND_SAMPLES))
    };
    let places = along(height).flat_map(|y| along(width).map(move |x| (x, y)));
    let mut shades = Vec::from_iter(places.map(|(x, y)| shade(x, y)));
    shades.sort_unstable();
    shades[shades.len() / 2] < shades[0].midpoint(shades[shades.len() - 1]).max(128)
}

/// With how often a row crosses one.
enum Strokes {
    Light(usize),
    Dark(usize),
    Unclear,
}

/// Writing is the smaller part of a cell, on a ground of one shade, which a photograph seldom has. The edge of a leaf is no stroke, since no row crosses it and comes back.
fn strokes(rows: &[Vec<u8>]) -> Strokes {
    let shades = || rows.iter().flatten().copied();
    let (low, high) = shades().fold((255, 0), |(low, high): (u8, u8), shade| {
        (low.min(shade), high.max(shade))
    });
    if high - low < CONTRAST {
        return Strokes::Unclear;
    }
    let is_light = |shade: u8| shade > low.midpoint(high);
    let crossings = |row: &Vec<u8>| {
        let runs = row.chunk_by(|&one, &next| is_light(one) == is_light(next));
        (runs.count() - 1) / 2
    };
    let count = rows.iter().map(crossings).sum();
    let is_ground = |extreme: u8| {
        let near = shades().filter(|shade| shade.abs_diff(extreme) <= (high - low) / 4);
        2 * near.count() > shades().count()
    };
    match (is_ground(low), is_ground(high)) {
        (true, _) => Strokes::Light(count),
        (_, true) => Strokes::Dark(count),
        _ => Strokes::Unclear,
    }
}
