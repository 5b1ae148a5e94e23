//! Tells from the shape of a page's paragraphs which way its script runs.

use super::piece::Piece;
use crate::strip::Strip;

/// In heights: a line of text is longer than `LONG`, the last of a paragraph falls short by more than `SHORT`, and
/// starts within `FLUSH` of the line above, which is no more than `STEP` away.
const LONG: f32 = 7.0;
const SHORT: f32 = 2.5;
const FLUSH: f32 = 0.5;
const STEP: f32 = 2.0;

/// Whether short lines keep to the right, nearly without exception.
pub(crate) fn runs_leftwards(strips: &[Strip], direction: f32) -> bool {
    let level = |strip: &Strip| Piece::new(strip.facing(direction).turned(-direction));
    let pieces: Vec<_> = strips.iter().map(level).collect();
    let (mut left, mut right) = (0, 0);
    for full in pieces.iter().filter(|piece| piece.span() > LONG) {
        let is_next = |it: &&Piece| {
            (full.drop_to(it)).is_some_and(|drop| (0.5..STEP).contains(&(drop / full.height)))
        };
        let below: Vec<_> = pieces.iter().filter(is_next).collect();
        let nearest = below.iter().map(|it| it.y).fold(f32::MAX, f32::min);
        let mut row = below.iter().filter(|it| it.y - nearest < full.height / 2.0);
        if let (Some(next), None) = (row.next(), row.next()) {
            let [start, end] =
                [next.left - full.left, full.right - next.right].map(|it| it / full.height);
            left += usize::from(start.abs() < FLUSH && end > SHORT);
            right += usize::from(end.abs() < FLUSH && start > SHORT);
        }
    }
    right >= 2 + 4 * left
}
