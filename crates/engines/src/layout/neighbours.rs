//! Finds what stands to the left and right of each piece.

use super::piece::Piece;

/// Pieces are in one row when their middles differ by less than this share of their mean height.
const LEVEL: f32 = 0.45;
/// A piece that is this many times as high as another, such as an initial, is not in its row.
const UNLIKE: f32 = 2.2;

/// The next pieces in a piece's row, however far away.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub left: Option<usize>,
    pub right: Option<usize>,
}

pub(super) fn find(pieces: &[Piece]) -> Vec<Neighbours> {
    let nearest = |gap_to: &dyn Fn(&Piece) -> Option<f32>| {
        let gaps = pieces
            .iter()
            .enumerate()
            .filter_map(|(index, other)| Some((index, gap_to(other)?)));
        gaps.min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(index, _)| index)
    };
    let around = |piece| Neighbours {
        left: nearest(&|other| gap(other, piece)),
        right: nearest(&|other| gap(piece, other)),
    };
    pieces.iter().map(around).collect()
}

/// From one piece to another that follows it in its row.
fn gap(first: &Piece, second: &Piece) -> Option<f32> {
    let (low, high) = (
        first.height.min(second.height),
        first.height.max(second.height),
    );
    let follows =
        first.left < second.left && first.right < second.right && second.left > first.right - low;
    let is_level =
        || (first.y_at(second.left) - second.y_at(first.right)).abs() < LEVEL * (low + high) / 2.0;
    (follows && high < UNLIKE * low && is_level()).then_some(second.left - first.right)
}
