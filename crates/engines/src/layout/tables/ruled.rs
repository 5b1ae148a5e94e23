//! Gathers the pieces between upright rules that run down the page together.

use super::{Extent, Page, Table, grid};
use crate::{layout::rule::Rule, quantile::median};

/// Rules belong together if each runs along this share of the other.
const TOGETHER: f32 = 0.5;
/// The longest are tried.
const MAX_TRIES: usize = 50;

pub(super) fn find(page: &mut Page) -> Vec<Table> {
    let mut rules = page.rules.upright.clone();
    rules.sort_by(|a, b| a.length().total_cmp(&b.length()));
    let mut tables = Vec::new();
    for _ in 0..MAX_TRIES {
        let Some(lead) = rules.pop() else { break };
        let is_with = |rule: &mut Rule| rule.share_of([lead.from, lead.to]) > TOGETHER;
        let mut together: Vec<_> = rules.extract_if(.., is_with).chain([lead]).collect();
        let middle = (lead.from + lead.to) / 2.0;
        together.sort_by(|a, b| a.at(middle).total_cmp(&b.at(middle)));
        let sets = together.chunk_by(|a, b| are_joined(page, a, b));
        for set in sets.filter(|set| set.len() > 1).collect::<Vec<_>>() {
            let mut members = between(page, set);
            if members.is_empty() {
                continue;
            }
            page.widen(&mut members);
            if let Some(table) = grid::accept(page, &members, set) {
                page.take(&members);
                tables.push(table);
            }
        }
    }
    tables
}

/// The two tables of a spread, or a table and the edge of its page, have no rule from one to the other.
fn are_joined(page: &Page, left: &Rule, right: &Rule) -> bool {
    let (top, bottom) = (left.from.max(right.from), left.to.min(right.to));
    let slack = median(page.pieces.iter().map(|it| it.height)).unwrap_or(0.0);
    let [from, to] = [left, right].map(|rule| rule.at((top + bottom) / 2.0));
    let mut level = page.rules.level.iter();
    let inside = between(page, &[*left, *right]).len();
    to - from < slack
        || inside > 2
        || level.any(|rule| {
            (top - slack..bottom + slack).contains(&rule.at(from))
                && rule.share_of([from, to]) > 0.8
        })
}

/// From the height where most of the rules start to that where most end.
fn between(page: &Page, rules: &[Rule]) -> Vec<usize> {
    let top = median(rules.iter().map(|rule| rule.from)).unwrap_or(0.0);
    let bottom = -median(rules.iter().map(|rule| -rule.to)).unwrap_or(0.0);
    let is_inside = |&at: &usize| {
        let piece = &page.pieces[at];
        let extent = Extent {
            left: rules[0].at(piece.y),
            right: rules[rules.len() - 1].at(piece.y),
            top,
            bottom,
        };
        extent.holds(piece)
    };
    page.free().filter(is_inside).collect()
}
