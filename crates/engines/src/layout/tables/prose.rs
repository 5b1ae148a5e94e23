//! Tells running text from cells: its lines are long, and one after another they end at about the same place.

use super::{LOOSE, Page};

/// In heights.
const LONG: f32 = 7.0;
const INDENT: f32 = 2.0;
/// Of a line's width: how far the ends of ragged text differ.
const RAGGED: f32 = 0.15;
/// So many full lines are more than a cell. Twice as many are more than chance among rows of one line.
const LINES: usize = 4;
/// A step down of this many times the next one leaves a gap.
const GAP: f32 = 1.35;

pub(super) fn find(page: &Page) -> Vec<bool> {
    let count = page.pieces.len();
    // A paragraph's last line may stand between two full ones.
    let next = |at: usize| {
        let below = std::iter::successors(page.below[at], |&it| page.below[it]);
        let mut below = below.take(2).take_while(|&it| !starts_row(page, it));
        below.find(|&it| are_alike(page, at, it))
    };
    let next: Vec<_> = (0..count).map(next).collect();
    let mut is_first = vec![true; count];
    next.iter().flatten().for_each(|&at| is_first[at] = false);

    let mut is_prose = vec![false; count];
    for first in (0..count).filter(|&at| is_first[at]) {
        let lines = std::iter::successors(Some(first), |&at| next[at]);
        let lines: Vec<_> = lines.take(count).collect();
        let has_cell = |&&at: &&usize| page.beside(at).any(|it| page.pieces[it].span() < LONG);
        let skips = lines
            .windows(2)
            .filter(|it| page.below[it[0]] != Some(it[1]));
        let is_even = 3 * skips.count() <= lines.len();
        let is_loose = page.step(first) > Some(LOOSE * page.pieces[first].height);
        if is_even
            && lines.len() >= LINES << usize::from(is_loose)
            && 4 * lines.iter().filter(has_cell).count() < 3 * lines.len()
        {
            for at in lines {
                let piece = &page.pieces[at];
                let ends_paragraph = |&it: &usize| {
                    let last = &page.pieces[it];
                    (last.left - piece.left).abs() < INDENT * piece.height
                        && last.y - piece.y < 1.5 * piece.height
                };
                is_prose[at] = true;
                let last = page.below[at].filter(ends_paragraph);
                last.into_iter().for_each(|it| is_prose[it] = true);
            }
        }
    }
    is_prose
}

fn are_alike(page: &Page, a: usize, b: usize) -> bool {
    let (a, b) = (&page.pieces[a], &page.pieces[b]);
    a.span().min(b.span()) >= LONG
        && (a.left - b.left).abs() < INDENT * a.height
        && (a.right - b.right).abs() < RAGGED * a.width().max(b.width())
}

/// Whether text begins after a gap both here and next to it. Columns of prose seldom do.
fn starts_row(page: &Page, at: usize) -> bool {
    let follows_gap = |at: usize| {
        let step = |other: Option<usize>| Some((page.pieces[other?].y - page.pieces[at].y).abs());
        step(page.below[at])
            .is_some_and(|next| step(page.above[at]).is_none_or(|it| it > GAP * next))
    };
    follows_gap(at) && page.beside(at).any(follows_gap)
}
