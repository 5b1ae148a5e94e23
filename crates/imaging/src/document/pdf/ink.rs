//! How much of the writing on a page lies under the words of its text layer.
//!
//! Writing is thin strokes that run both ways, on even paper. That leaves out rules, borders and photographs.

use scribe_document::{
    geometry::{ImageSpace, Size},
    layout::Layout,
};

use crate::Raster;

/// Measures in pixels are for a page of at most this length.
const LONGEST_SIDE: u32 = 2000;
const CELL: usize = 32;
const THICKEST_STROKE: usize = 12;
/// How much darker than its paper ink is, of 255.
const CONTRAST: u8 = 40;
const DARKEST_PAPER: u8 = 80;
/// About two words. A page with no more than this outside its layer has only specks there.
const SPECKS: usize = 250;
/// A word that is higher than this part of the page is a watermark, and its box says nothing of what lies under it.
const WATERMARK: u32 = 12;

/// At which to look at a page.
pub fn size(page: Size<ImageSpace>) -> Size<ImageSpace> {
    let scale = f64::min(
        1.0,
        f64::from(LONGEST_SIDE) / f64::from(page.width.max(page.height)),
    );
    let side = |length: u32| ((f64::from(length) * scale).round() as u32).max(1);
    Size::new(side(page.width), side(page.height))
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The shade of its ground, if much of it has one light shade.
    paper: Option<u8>,
    /// How often its rows or its columns cross a stroke, whichever is less; and how many of those are under words.
    strokes: usize,
    covered: usize,
}

/// From 0 to 1.
pub fn share_under(words: &Layout<ImageSpace>, page: &Raster) -> f64 {
    let (width, height) = (page.size().width as usize, page.size().height as usize);
    let covered = covered(words);
    let (columns, rows) = (width / CELL, height / CELL);
    let cell = |at: usize| {
        let (left, top) = (at % columns * CELL, at / columns * CELL);
        let shades =
            std::array::from_fn(|y| std::array::from_fn(|x| page.shade(left + x, top + y)));
        Cell::new(&shades, |x, y| covered[(top + y) * width + left + x])
    };
    let cells = Vec::from_iter((0..columns * rows).map(cell));
    let (mut all, mut under_words) = (0, 0);
    for (at, cell) in cells.iter().enumerate() {
        let near = |middle: usize, end: usize| middle.saturating_sub(3)..end.min(middle + 4);
        let around = near(at / columns, rows)
            .flat_map(|y| near(at % columns, columns).map(move |x| y * columns + x));
        let is_alike = |&other: &usize| {
            let papers = cell.paper.zip(cells[other].paper);
            papers.is_some_and(|(own, other)| own.abs_diff(other) < CONTRAST / 2)
        };
        // An even patch of a photograph has few others like it around it.
        if 7 * around.clone().filter(is_alike).count() >= 6 * around.count() {
            (all, under_words) = (all + cell.strokes, under_words + cell.covered);
        }
    }
    if all - under_words <= SPECKS {
        1.0
    } else {
        under_words as f64 / all as f64
    }
}

impl Cell {
    fn new(shades: &[[u8; CELL]; CELL], is_covered: impl Fn(usize, usize) -> bool) -> Self {
        let mut sorted = shades.as_flattened().to_vec();
        sorted.sort_unstable();
        let (darkest, paper) = (sorted[0], sorted[sorted.len() * 3 / 4]);
        let grain = 8.max((paper - darkest) / 8);
        let even = sorted
            .iter()
            .filter(|shade| shade.abs_diff(paper) <= grain)
            .count();
        let mut cell = Self {
            paper: (paper >= DARKEST_PAPER && 5 * even >= 2 * sorted.len()).then_some(paper),
            ..Self::default()
        };
        if paper - darkest < CONTRAST {
            return cell;
        }
        let is_ink = |x: usize, y: usize| shades[y][x] < darkest.midpoint(paper);
        let across = crossings(is_ink, &is_covered);
        let down = crossings(|y, x| is_ink(x, y), |y, x| is_covered(x, y));
        (cell.strokes, cell.covered) = across.min(down);
        cell
    }
}

/// How many thin runs of ink the rows have, and how many of them are covered.
fn crossings(
    is_ink: impl Fn(usize, usize) -> bool,
    is_covered: impl Fn(usize, usize) -> bool,
) -> (usize, usize) {
    let (mut all, mut covered) = (0, 0);
    for y in 0..CELL {
        let mut run = 0;
        for x in 0..CELL {
            if is_ink(x, y) {
                run += 1;
            } else if (1..=THICKEST_STROKE).contains(&std::mem::take(&mut run)) {
                (all, covered) = (all + 1, covered + usize::from(is_covered(x, y)));
            }
        }
    }
    (all, covered)
}

/// For each pixel, whether it is in or just beside a word's box.
fn covered(words: &Layout<ImageSpace>) -> Vec<bool> {
    let Size { width, height, .. } = words.size;
    let mut covered = vec![false; width as usize * height as usize];
    for word in words.lines().flat_map(|line| &line.words) {
        let bounds = word.shape.bounds;
        let thickness = bounds.width.min(bounds.height);
        if thickness > width.max(height) / WATERMARK {
            continue;
        }
        let margin = 2 + thickness / 3;
        let span = |start: u32, end: u32, limit: u32| {
            start.saturating_sub(margin) as usize..limit.min(end + margin) as usize
        };
        for y in span(bounds.y, bounds.bottom(), height) {
            covered[y * width as usize..][span(bounds.x, bounds.right(), width)].fill(true);
        }
    }
    covered
}
