//! Joins pieces that stand side by side.

use super::{gutters::Gutter, piece::Piece};
use crate::strip::Strip;

/// Pieces are in one row when their middles differ by less than this share of their mean height.
const LEVEL: f32 = 0.45;
/// A piece that is this many times as high as another, such as an initial, is not in its row.
const UNLIKE: f32 = 2.2;
/// A wider gap, in heights, parts two lines of one row: the cells of a table, or a running head and its page number.
const WORD_GAP: f32 = 2.5;

/// The next pieces in a piece's row, however far away.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub left: Option<usize>,
    pub right: Option<usize>,
}

pub(super) struct Row {
    pub whole: Piece,
    pub lines: Vec<Strip>,
    /// Indices of its pieces.
    pub pieces: Vec<usize>,
    pub is_note: bool,
}

pub(super) fn neighbours(pieces: &[Piece]) -> Vec<Neighbours> {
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

pub(super) fn join(pieces: &[Piece], neighbours: &[Neighbours], gutters: &[Gutter]) -> Vec<Row> {
    let next = |&index: &usize| {
        let right = neighbours[index]
            .right
            .filter(|&right| neighbours[right].left == Some(index))?;
        let is_parted = |gutter: &Gutter| {
            gutter
                .side(&pieces[index])
                .zip(gutter.side(&pieces[right]))
                .is_some_and(|(a, b)| a != b)
        };
        (!gutters.iter().any(is_parted)).then_some(right)
    };
    let starts = (0..pieces.len())
        .filter(|&index| neighbours[index].left.and_then(|left| next(&left)) != Some(index));
    let row = |start| {
        let indices: Vec<_> = std::iter::successors(Some(start), next).collect();
        let members: Vec<_> = indices.iter().map(|&index| pieces[index]).collect();
        let lines = members.chunk_by(|a, b| b.left - a.right < WORD_GAP * a.height.max(b.height));
        let lines = lines.map(|line| Piece::through(line).strip).collect();
        Row {
            whole: Piece::through(&members),
            lines,
            pieces: indices,
            is_note: false,
        }
    };
    starts.map(row).collect()
}
