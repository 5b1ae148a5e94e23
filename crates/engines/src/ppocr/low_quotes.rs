//! Finds the „ that opens a quotation in German and other languages. The alphabet lacks it, so the network passes it
//! over, or reads commas.

use std::ops::Range;

use super::spelling::{Letter, Spelling};
use crate::{Picture, picture::Planes, quantile::quantile, strip::Strip};

/// The line is looked at in this many rows. The other measures are in those.
const ROWS: usize = 40;
const MAX_COLUMNS: usize = 4000;
/// A comma starts no higher above the baseline, ends at least this far below it, and is at least this high.
const ABOVE: f32 = 10.0;
const BELOW: f32 = 2.0;
const HIGH: usize = 5;
/// The two strokes together are this wide. A space stands before them, and at most a narrow one after.
const WIDTH: Range<usize> = 6..20;
const SPACE: usize = 7;
const AFTER: usize = 10;
/// The baseline is that of so many letters on each side.
const AROUND: usize = 8;
/// A line that is read with less confidence may be handwritten, with stray strokes of every kind.
const PRINTED: f32 = 0.92;

/// Ink between two blank columns.
struct Blot {
    columns: Range<usize>,
    rows: Range<usize>,
}

pub(super) fn mend(spelling: &mut Spelling, picture: Picture, strip: &Strip) {
    let total: f32 = spelling
        .letters
        .iter()
        .map(|letter| letter.confidence)
        .sum();
    if total <= PRINTED * spelling.letters.len() as f32 {
        return;
    }
    let columns = ((ROWS as f32 * strip.length / strip.height) as usize).clamp(1, MAX_COLUMNS);
    let blots = blots(&picture.cut(strip, columns, ROWS, &Planes::PLAIN), columns);
    let steps = spelling.steps;
    for quote in quotes(&blots) {
        let [first, last] = [quote.start, quote.end - 1].map(|it| it * steps / columns);
        let letters = &mut spelling.letters;
        let is_comma =
            |letter: &Letter| matches!(&*letter.text, "," | "\u{ff0c}" | "\"" | "“" | "”");
        let is_space = |letter: &Letter| letter.text.trim().is_empty();
        let start = letters.partition_point(|it| it.last + usize::from(is_comma(it)) < first);
        let within = letters[start..].iter();
        let read = within.take_while(|it| it.first <= last + 1 && (is_comma(it) || is_space(it)));
        let end = start + read.count();
        let opens = |it: &&Letter| it.first >= last && it.text.starts_with(char::is_alphanumeric);
        let is_in_word =
            start == end && start > 0 && letters[start - 1].text.ends_with(char::is_alphanumeric);
        if let Some(&Letter { confidence, .. }) = letters.get(end).filter(opens)
            && !is_in_word
        {
            let letter = |text: &str| Letter {
                text: text.into(),
                first,
                last,
                confidence,
            };
            letters.splice(start..end, [letter(" "), letter("„")]);
        }
    }
}

fn blots(planes: &[f32], columns: usize) -> Vec<Blot> {
    let shades = &planes[columns * ROWS..2 * columns * ROWS];
    let mut sorted = shades.to_vec();
    let [darkest, paper] = [shades.len() / 50, shades.len() * 2 / 3]
        .map(|rank| *sorted.select_nth_unstable_by(rank, f32::total_cmp).1);
    let mut blots: Vec<Blot> = Vec::new();
    for column in 0..columns {
        // The outermost rows may show the lines above and below.
        let is_ink = |row: &usize| shades[row * columns + column] < (darkest + paper) / 2.0;
        let mut ink = (ROWS / 8..ROWS - ROWS / 16).filter(is_ink);
        let Some(top) = ink.next() else { continue };
        let bottom = ink.next_back().unwrap_or(top) + 1;
        match blots.last_mut().filter(|blot| blot.columns.end == column) {
            Some(blot) => {
                blot.columns.end += 1;
                blot.rows = blot.rows.start.min(top)..blot.rows.end.max(bottom);
            }
            None => blots.push(Blot {
                columns: column..column + 1,
                rows: top..bottom,
            }),
        }
    }
    blots
}

/// The columns of each two commas, apart or run together, that stand at the start of a word.
fn quotes(blots: &[Blot]) -> Vec<Range<usize>> {
    let is_comma = |at: usize| {
        let around = &blots[at.saturating_sub(AROUND)..blots.len().min(at + AROUND)];
        let feet = around.iter().map(|blot| (blot.rows.end as f32, 1.0));
        let (baseline, rows) = (quantile(feet, 0.4).unwrap_or(0.0), &blots[at].rows);
        (baseline - ABOVE..baseline).contains(&(rows.start as f32))
            && rows.end as f32 >= baseline + BELOW
            && rows.len() >= HIGH
    };
    let gap_before = |at: usize| blots[at].columns.start - blots[at - 1].columns.end;
    let starts =
        (0..blots.len()).filter(|&at| (at == 0 || gap_before(at) >= SPACE) && is_comma(at));
    let quote = |first: usize| {
        let next = (first + 1..blots.len()).take(2).find(|&at| !is_comma(at))?;
        let columns = blots[first].columns.start..blots[next - 1].columns.end;
        let is_double = next - first == 2 || 4 * columns.len() >= 3 * blots[first].rows.len();
        (is_double && WIDTH.contains(&columns.len()) && gap_before(next) < AFTER).then_some(columns)
    };
    starts.filter_map(quote).collect()
}
