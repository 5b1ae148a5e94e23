//! The lines of writing across a table, and which of them start a row.

use std::collections::BTreeMap;

use crate::{
    layout::{piece::Piece, rule::Rule},
    quantile::median,
};

/// In heights: writing in another column that is no further up or down is on the same line.
const LEVEL: f32 = 0.55;
/// A step down of this many times the usual one leaves a gap.
const GAP: f32 = 1.35;
/// Between upright rules, so many lines over the first level one are one row of headings.
const HEADING_LINES: usize = 5;

pub(super) struct Band {
    /// That of its longest entry.
    pub y: f32,
    /// By column.
    pub entries: BTreeMap<usize, Piece>,
    /// The printed rule over it.
    pub rule: Option<Rule>,
    pub follows_gap: bool,
}

/// From the top down. `rules` run across the table, which has its middle at `x`.
pub(super) fn find(
    mut parts: Vec<(usize, Piece)>,
    rules: &[Rule],
    x: f32,
    height: f32,
) -> Vec<Band> {
    parts.sort_by(|a, b| b.1.width().total_cmp(&a.1.width()));
    let mut lines: Vec<(f32, BTreeMap<usize, Vec<Piece>>)> = Vec::new();
    for (column, part) in parts {
        let below = lines.partition_point(|(y, _)| *y < part.y);
        let near = below.saturating_sub(1)..lines.len().min(below + 1);
        let open = lines[near].iter_mut().filter(|(y, cells)| {
            let mut others = cells.get(&column).into_iter().flatten();
            let is_stacked = |other: &Piece| {
                other
                    .drop_to(&part)
                    .is_some_and(|it| it.abs() > height / 3.0)
            };
            (y - part.y).abs() < LEVEL * height && !others.any(is_stacked)
        });
        match open.min_by(|a, b| (a.0 - part.y).abs().total_cmp(&(b.0 - part.y).abs())) {
            Some((_, cells)) => cells.entry(column).or_default().push(part),
            None => lines.insert(below, (part.y, [(column, vec![part])].into())),
        }
    }
    let steps = lines.windows(2).map(|pair| pair[1].0 - pair[0].0);
    let (usual, mut above) = (median(steps).unwrap_or(height), f32::MIN);
    let band = |(y, cells): (f32, BTreeMap<usize, Vec<Piece>>)| {
        let above = std::mem::replace(&mut above, y);
        // Joined-up writing has long strokes of its own.
        let clear = above + height / 4.0..y - height / 4.0;
        let mut between = rules.iter().filter(|rule| clear.contains(&rule.at(x)));
        let entries = cells.into_iter().map(|(at, it)| (at, Piece::through(&it)));
        Band {
            y,
            entries: entries.collect(),
            rule: between.next().copied(),
            follows_gap: y - above > GAP * usual,
        }
    };
    lines.into_iter().map(band).collect()
}

/// Which bands start a row. A short entry does not wrap, so a second one in its column starts another. Where rules or
/// gaps do not show the rows, an entry in the first column does.
pub(super) fn row_starts(bands: &[Band], is_short: &[bool], has_uprights: bool) -> Vec<bool> {
    let count = |is_so: &dyn Fn(&Band) -> bool| bands[1..].iter().filter(|it| is_so(it)).count();
    let short = is_short.iter().filter(|&&it| it).count();
    let in_short = |band: &Band| band.entries.keys().filter(|&&at| is_short[at]).count();
    let full = count(&|band| 2 * in_short(band) > short);
    let are_enough = |count: usize| count >= 2 && 5 * count >= 3 * full;
    let is_ruled = are_enough(count(&|band| band.rule.is_some()));
    let is_spaced = !is_ruled && short == 0 && are_enough(count(&|band| band.follows_gap));
    let heading = bands.iter().skip(1).position(|band| band.rule.is_some());
    let heading = heading.filter(|&last| has_uprights && last < HEADING_LINES.min(bands.len() / 3));

    let mut filled = vec![false; is_short.len()];
    let starts = |(at, band): (usize, &Band)| {
        let repeats = band
            .entries
            .keys()
            .filter(|&&it| is_short[it] && filled[it]);
        let is_marked = match (is_ruled, is_spaced) {
            (true, _) => false,
            (_, true) => band.follows_gap,
            _ => band.entries.contains_key(&0),
        };
        let starts = at == 0
            || band.rule.is_some()
            || heading.is_none_or(|last| at > last) && (is_marked || 2 * repeats.count() > short);
        if starts {
            filled.fill(false);
        }
        band.entries.keys().for_each(|&it| filled[it] = true);
        starts
    };
    bands.iter().enumerate().map(starts).collect()
}
