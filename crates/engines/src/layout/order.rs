//! Puts rows in reading order.
//!
//! A row comes before those that it stands over, and before those to the right of a gutter that it is to the left of.
//! Where that leaves a choice, the highest row is next. Marginal notes follow the text that they stand beside.

use super::{
    gutters::{Gutter, MAX_GUTTERS, Side},
    rows::Row,
};

const _: () = assert!(MAX_GUTTERS <= u128::BITS as usize);

pub(super) fn sort(rows: Vec<Row>, gutters: &[Gutter]) -> Vec<Row> {
    let margins = || gutters.iter().filter_map(|gutter| gutter.notes.as_ref());
    let (mut sorted, mut notes) = (rows, Vec::new());
    for (in_margin, beside) in margins() {
        let found: Vec<_> = sorted.extract_if(.., |row| holds(row, in_margin)).collect();
        notes.push((found, beside));
    }
    let mut sorted = by_precedence(sorted, gutters);
    for (mut found, beside) in notes {
        found.sort_by(|a, b| a.whole.y.total_cmp(&b.whole.y));
        let after = sorted.iter().rposition(|row| holds(row, beside)).map_or(sorted.len(), |last| last + 1);
        sorted.splice(after..after, found.into_iter().map(|row| Row { is_note: true, ..row }));
    }
    sorted
}

fn holds(row: &Row, pieces: &[usize]) -> bool {
    row.pieces.iter().any(|piece| pieces.contains(piece))
}

fn by_precedence(mut rows: Vec<Row>, gutters: &[Gutter]) -> Vec<Row> {
    rows.sort_by(|a, b| a.whole.y.total_cmp(&b.whole.y));
    let bits = |row: &Row, side| {
        gutters.iter().fold(0_u128, |bits, gutter| bits << 1 | u128::from(gutter.side(&row.whole) == Some(side)))
    };
    let sides: Vec<_> = rows.iter().map(|row| (bits(row, Side::Left), bits(row, Side::Right))).collect();
    let precedes = |a: usize, b: usize| {
        sides[a].0 & sides[b].1 != 0 || rows[a].whole.drop_to(&rows[b].whole).is_some_and(|drop| drop > 0.0)
    };
    let all = 0..rows.len();
    let mut open: Vec<_> = all.clone().map(|row| (row, all.clone().filter(|&it| precedes(it, row)).count())).collect();
    let mut places = vec![0; rows.len()];
    // Should the rules go round in a circle, the row that waits for the fewest breaks it.
    while let Some(next) = (0..open.len()).min_by_key(|&at| open[at].1) {
        let (row, _) = open.remove(next);
        places[row] = rows.len() - open.len();
        open.iter_mut().filter(|(other, _)| precedes(row, *other)).for_each(|(_, waits_for)| *waits_for -= 1);
    }
    let mut placed: Vec<_> = places.into_iter().zip(rows).collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, row)| row).collect()
}
