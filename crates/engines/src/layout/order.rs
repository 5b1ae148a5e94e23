//! Puts rows in reading order.
//!
//! A row comes before those that it stands over, and before those to the right of a gutter that it is to the left of.
//! Where that leaves a choice, the highest row is next. Marginal notes follow the text that they stand beside,
//! the left margin first.

use super::{
    gutters::{Gutter, MAX_GUTTERS, Side},
    rows::Row,
};

const _: () = assert!(MAX_GUTTERS <= u128::BITS as usize);

pub(super) fn sort(rows: Vec<Row>, gutters: &[Gutter]) -> Vec<Row> {
    let margins: Vec<_> = gutters
        .iter()
        .filter_map(|gutter| gutter.notes.as_ref())
        .collect();
    let (notes, text): (Vec<_>, _) = rows
        .into_iter()
        .partition(|row| margins.iter().any(|(notes, _)| holds(row, notes)));
    let text = by_precedence(text, gutters);
    let ends: Vec<_> = margins
        .iter()
        .map(|(_, beside)| text.iter().rposition(|row| holds(row, beside)))
        .collect();
    let notes = notes.into_iter().map(|row| {
        let ends = margins
            .iter()
            .zip(&ends)
            .filter(|((notes, _), _)| holds(&row, notes));
        let after = ends.filter_map(|(_, end)| *end).max().unwrap_or(text.len());
        let is_right = text
            .get(after)
            .is_some_and(|last| last.whole.left < row.whole.left);
        (
            (after, Some(is_right)),
            Row {
                is_note: true,
                ..row
            },
        )
    });
    let notes: Vec<_> = notes.collect();
    let mut placed: Vec<_> = text
        .into_iter()
        .enumerate()
        .map(|(at, row)| ((at, None), row))
        .chain(notes)
        .collect();
    placed.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.whole.y.total_cmp(&b.1.whole.y)));
    placed.into_iter().map(|(_, row)| row).collect()
}

fn holds(row: &Row, pieces: &[usize]) -> bool {
    row.pieces.iter().any(|piece| pieces.contains(piece))
}

fn by_precedence(mut rows: Vec<Row>, gutters: &[Gutter]) -> Vec<Row> {
    rows.sort_by(|a, b| a.whole.y.total_cmp(&b.whole.y));
    let bits = |row: &Row, side| {
        gutters.iter().fold(0_u128, |bits, gutter| {
            bits << 1 | u128::from(gutter.side(&row.whole) == Some(side))
        })
    };
    let sides: Vec<_> = rows
        .iter()
        .map(|row| (bits(row, Side::Left), bits(row, Side::Right)))
        .collect();
    let precedes = |a: usize, b: usize| {
        sides[a].0 & sides[b].1 != 0
            || rows[a]
                .whole
                .drop_to(&rows[b].whole)
                .is_some_and(|drop| drop > 0.0)
    };
    let all = 0..rows.len();
    let mut open: Vec<_> = all
        .clone()
        .map(|row| (row, all.clone().filter(|&it| precedes(it, row)).count()))
        .collect();
    let mut places = vec![0; rows.len()];
    // Should the rules go round in a circle, the row that waits for the fewest breaks it.
    while let Some(next) = (0..open.len()).min_by_key(|&at| open[at].1) {
        let (row, _) = open.remove(next);
        places[row] = rows.len() - open.len();
        open.iter_mut()
            .filter(|(other, _)| precedes(row, *other))
            .for_each(|(_, waits_for)| *waits_for -= 1);
    }
    let mut placed: Vec<_> = places.into_iter().zip(rows).collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, row)| row).collect()
}
