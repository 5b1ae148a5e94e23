//! Finds the stretches of a piece of text that have no ink, at which the layout step may part it.

use std::ops::Range;

use crate::{Picture, layout::Found, picture::Planes, strip::Strip};

/// The piece is looked at in `ROWS` rows, with `BEYOND` more above and below.
const ROWS: usize = 20;
const BEYOND: usize = 3;
const MAX_COLUMNS: usize = 4000;
/// How far from the paper's shade towards the darkest a pixel is ink.
const INK: f32 = 0.4;
/// A narrower blank, in columns, is inside a word.
const NARROWEST: usize = ROWS / 5;
/// A blank of this width at either end is trimmed to `MARGIN`. A wider one is more likely to be faint writing.
const OVERSHOOT: Range<usize> = ROWS * 3 / 4..ROWS * 2;
const MARGIN: usize = ROWS / 3;

/// A printed rule that crosses the strip counts as blank.
pub(super) fn find(picture: Picture, strip: &Strip) -> Found {
    let (columns, rows) = (
        ((ROWS as f32 * strip.length / strip.height) as usize).clamp(1, MAX_COLUMNS),
        ROWS + 2 * BEYOND,
    );
    let taller = Strip {
        height: strip.height * rows as f32 / ROWS as f32,
        ..*strip
    };
    let (planes, area) = (
        picture.cut(&taller, columns, rows, &Planes::PLAIN),
        columns * rows,
    );
    let shades: Vec<_> = (0..area)
        .map(|at| planes[at] + planes[area + at] + planes[2 * area + at])
        .collect();
    let mut sorted = shades.clone();
    let [darkest, paper] = [area / 50, area * 2 / 3]
        .map(|rank| *sorted.select_nth_unstable_by(rank, f32::total_cmp).1);
    let is_ink = |column: usize, row: usize| {
        shades[row * columns + column] < paper - INK * (paper - darkest)
    };

    let around = |column: usize| column.saturating_sub(1)..(column + 2).min(columns);
    let middle = BEYOND + ROWS / 5..rows - BEYOND - ROWS / 5;
    // No letter runs through its own line and on into the next.
    let is_rule = |column| {
        let is_stroke = |mut rows: Range<usize>| {
            rows.all(|row| around(column).any(|column| is_ink(column, row)))
        };
        is_stroke(0..middle.end) || is_stroke(middle.start..rows)
    };
    let is_blank = |column| !middle.clone().any(|row| is_ink(column, row)) || is_rule(column);
    let blank: Vec<_> = (0..columns).map(is_blank).collect();

    let (mut blanks, mut start, mut kept) = (Vec::new(), 0, [0, columns]);
    for run in blank.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        match (run[0], start == 0, end == columns) {
            (true, false, false) if run.len() >= NARROWEST => blanks.push([start, end]),
            (true, true, false) if OVERSHOOT.contains(&run.len()) => kept[0] = end - MARGIN,
            (true, false, true) if OVERSHOOT.contains(&run.len()) => kept[1] = start + MARGIN,
            _ => {}
        }
        start = end;
    }
    let share = |column: usize| column as f32 / columns as f32;
    let place = |column| strip.at((share(column) - 0.5) * strip.length, 0.0);
    Found {
        strip: strip.part(share(kept[0]), share(kept[1])),
        blanks: blanks.iter().map(|ends| ends.map(place)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use scribe_document::geometry::Size;

    use super::*;

    #[test]
    fn a_gap_is_blank_even_with_a_rule_through_it_and_bare_paper_is_trimmed() {
        let in_word = |x: usize| {
            [32..100, 130..200, 240..290]
                .iter()
                .any(|word| word.contains(&x))
                && x % 4 < 2
        };
        let is_ink =
            |at: usize| at % 300 == 220 || in_word(at % 300) && (24..36).contains(&(at / 300));
        let samples: Vec<u8> = (0..300 * 60)
            .map(|at| if is_ink(at) { 40 } else { 200 })
            .collect();

        let Found { strip, blanks } = find(
            Picture::new(Size::new(300, 60), &samples),
            &Strip::upright(0.0, 20.0, 300.0, 20.0),
        );

        assert_eq!(strip.corners()[0][0].round(), 26.0);
        assert_eq!(
            blanks
                .iter()
                .map(|ends| ends.map(|[x, _]| x.round()))
                .collect::<Vec<_>>(),
            [[98.0, 132.0], [198.0, 240.0]]
        );
    }
}
