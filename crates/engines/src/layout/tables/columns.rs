//! Finds the edges between a table's columns, and parts the pieces that run across them.

use super::{Extent, Page};
use crate::{
    layout::{
        piece::{Blank, Piece},
        rule::Rule,
    },
    quantile::median,
};

/// In heights: a wider blank may part two cells, and a narrower one is a space, unless it lies on an edge.
pub(super) const CELL_GAP: f32 = 0.7;
const ON_EDGE: f32 = 0.4;
/// In heights: how far from an edge such a blank may end.
const NEAR: f32 = 0.3;
/// Between two columns, at most this share of the entries of the emptier one runs across.
const CROSSING: f32 = 0.3;
/// In heights: rules that stand closer, with nothing between them, are one.
const DOUBLE: f32 = 1.5;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub rule: Rule,
    /// Of the white space on each side. `None` for a printed rule.
    pub slack: Option<f32>,
}

/// From left to right, with the outer ones.
pub(super) fn edges(page: &Page, members: &[usize], rules: &[Rule], height: f32) -> Vec<Edge> {
    let extent = Extent::of(members.iter().map(|&at| &page.pieces[at]));
    let (middle, slope) = (
        (extent.top + extent.bottom) / 2.0,
        median(rules.iter().map(|rule| rule.slope)).unwrap_or(0.0),
    );
    let ruled = rules.iter().map(|&rule| Edge { rule, slack: None });
    let mut edges: Vec<_> = ruled.collect();
    let (mut entries, pad) = (Vec::new(), ON_EDGE * height / 2.0);
    for &at in members {
        let is_wide = |[from, to]: Blank| to - from > CELL_GAP * page.pieces[at].height;
        let parts = page.pieces[at].parted(&page.blanks[at], |blank| {
            is_wide(blank) || edges.iter().any(|it| it.takes(&page.pieces[at], blank))
        });
        let upright =
            |it: Piece| [it.left - pad, it.right + pad].map(|x| x - slope * (it.y - middle));
        entries.extend(parts.into_iter().map(upright));
    }

    let place = |edge: &Edge| edge.rule.at(middle);
    let open = |x: f32, slack: f32| Edge {
        rule: Rule::through([middle, x], slope),
        slack: Some(slack),
    };
    let fewest = if rules.is_empty() { 2.0 } else { 4.0 };
    for [from, to] in valleys(&entries, fewest) {
        let is_ruled = |edge: &Edge| (from - height..to + height).contains(&place(edge));
        if !edges.iter().filter(|it| it.slack.is_none()).any(is_ruled) {
            edges.push(open((from + to) / 2.0, (to - from) / 2.0 + pad));
        }
    }
    let centres: Vec<_> = entries.iter().map(|[from, to]| (from + to) / 2.0).collect();
    if (centres.iter()).any(|&x| edges.iter().all(|edge| x < place(edge))) {
        edges.push(open(extent.left - height / 2.0, 0.0));
    }
    if (centres.iter()).any(|&x| edges.iter().all(|edge| x > place(edge))) {
        edges.push(open(extent.right + height / 2.0, 0.0));
    }
    edges.sort_by(|a, b| place(a).total_cmp(&place(b)));
    edges.dedup_by(|edge, kept| {
        let between = place(kept)..place(edge);
        between.end - between.start < DOUBLE * height
            && !centres.iter().any(|x| between.contains(x))
    });
    edges
}

impl Edge {
    /// Whether a piece is to be parted at this blank.
    pub fn takes(&self, piece: &Piece, [from, to]: Blank) -> bool {
        let (x, reach) = (
            self.rule.at(piece.y),
            self.slack.unwrap_or(0.0) + NEAR * piece.height,
        );
        let is_there = match self.slack {
            Some(_) => to - from > ON_EDGE * piece.height,
            None => (self.rule.from..self.rule.to).contains(&piece.y),
        };
        is_there && from < x + reach && x - reach < to && piece.left < x && x < piece.right
    }
}

/// The stretches that few entries cover, between others that at least `fewest` do.
fn valleys(entries: &[Blank], fewest: f32) -> Vec<Blank> {
    let steps = entries
        .iter()
        .flat_map(|&[from, to]| [(from, 1.0), (to, -1.0)]);
    let mut steps: Vec<(f32, f32)> = steps.collect();
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut valleys, mut cover, mut peak) = (Vec::new(), 0.0_f32, 0.0_f32);
    let mut lowest: Option<(f32, Blank)> = None;
    for pair in steps.windows(2) {
        let stretch = [pair[0].0, pair[1].0];
        cover += pair[0].1;
        let beside = peak.min(cover);
        if let Some((_, valley)) = lowest.filter(|it| beside >= fewest && it.0 <= CROSSING * beside)
        {
            valleys.push(valley);
            peak = 0.0;
        }
        let is_lower = |&(low, [from, to]): &(f32, Blank)| {
            cover < low || cover == low && stretch[1] - stretch[0] > to - from
        };
        if cover > peak {
            (peak, lowest) = (cover, None);
        } else if lowest.as_ref().is_none_or(is_lower) {
            lowest = Some((cover, stretch));
        }
    }
    valleys
}
