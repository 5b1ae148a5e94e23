//! Joins pieces that stand side by side.

use super::{gutters::Gutter, neighbours::Neighbours, piece::Piece};
use crate::strip::Strip;

pub(super) struct Row {
    pub whole: Piece,
    pub lines: Vec<Strip>,
    /// Indices of its pieces.
    pub pieces: Vec<usize>,
    pub is_note: bool,
    /// The table that it stands in for.
    pub table: Option<usize>,
}

/// `tables` says for each piece which table it stands in for.
pub(super) fn join(
    pieces: &[Piece],
    tables: &[Option<usize>],
    neighbours: &[Neighbours],
    gutters: &[Gutter],
    word_gap: f32,
) -> Vec<Row> {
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
        let are_text = tables[index].or(tables[right]).is_none();
        (are_text && !gutters.iter().any(is_parted)).then_some(right)
    };
    let starts = (0..pieces.len())
        .filter(|&index| neighbours[index].left.and_then(|left| next(&left)) != Some(index));
    let row = |start: usize| {
        let indices: Vec<_> = std::iter::successors(Some(start), next).collect();
        let members: Vec<_> = indices.iter().map(|&index| pieces[index]).collect();
        let lines = members.chunk_by(|a, b| b.left - a.right < word_gap * a.height.max(b.height));
        let lines = lines.map(|line| Piece::through(line).strip).collect();
        Row {
            whole: Piece::through(&members),
            lines,
            pieces: indices,
            is_note: false,
            table: tables[start],
        }
    };
    starts.map(row).collect()
}
