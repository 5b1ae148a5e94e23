//! Settles a form's columns on a page, and tells whether they hold its text.

use std::collections::HashSet;

use super::{
    Form,
    frame::{Rule, slot},
    sheet::{Sheet, Word, median},
};

/// In heights: how far a rule may move, and in what steps.
const PLAY: f32 = 0.8;
const STEPS: i32 = 8;
/// Of the words, and of the runs of words, this share more than on the form may lie across a rule.
const CUT_WORDS: f32 = 0.15;
const CUT_RUNS: f32 = 0.75;

/// Each rule takes the place of one that layout found near it, or else the nearest that cuts least off words.
pub(super) fn settle(rules: &[Rule], body: &Sheet, found: &[Rule]) -> Vec<Rule> {
    let middle = median(body.words().map(|word| word.y)).unwrap_or(0.0);
    let settled = |(at, &rule): (usize, &Rule)| {
        let distance = |other: &Rule| (other.at(middle) - rule.at(middle)).abs();
        let beside = [at.wrapping_sub(1), at + 1].map(|at| rules.get(at).map(distance));
        let room = beside.into_iter().flatten().fold(f32::MAX, f32::min);
        let play = (PLAY * body.height).min(room / 3.0);
        let cost = |other: &Rule| {
            let cuts = body.words().map(|word| cut_off(word, word, *other));
            cuts.map(|cut| cut.min(body.height)).sum::<f32>() + distance(other)
        };
        let cheaper = |a: &Rule, b: &Rule| cost(a).total_cmp(&cost(b));
        let near = found.iter().copied().filter(|it| distance(it) < play);
        let moved = (-STEPS..=STEPS).map(|step| rule.moved(play * step as f32 / STEPS as f32));
        let best = near.min_by(cheaper).or_else(|| moved.min_by(cheaper));
        best.unwrap_or(rule)
    };
    rules.iter().enumerate().map(settled).collect()
}

/// Prose runs across the rules, and a title stands in one column.
pub(super) fn hold(form: &Form, rules: &[Rule], body: &Sheet) -> bool {
    let used = |rules: &[Rule], sheet: &Sheet| {
        let columns = sheet.words().map(|word| slot(rules, word.x(), word.y));
        columns.collect::<HashSet<_>>().len()
    };
    let [words, runs] = cut_shares(rules, body);
    let [form_words, form_runs] = cut_shares(&form.columns, &form.inside);
    2 * used(rules, body) > used(&form.columns, &form.inside)
        && words <= form_words + CUT_WORDS
        && runs <= form_runs + CUT_RUNS
}

fn cut_shares(rules: &[Rule], sheet: &Sheet) -> [f32; 2] {
    let is_cut = |first: &Word, last: &Word| {
        let mut inner = rules[1..rules.len() - 1].iter();
        inner.any(|&rule| cut_off(first, last, rule) > sheet.height / 2.0)
    };
    let words = sheet.words().filter(|word| is_cut(word, word)).count();
    let runs = sheet.runs.iter();
    let runs = runs.filter(|run| is_cut(&run[0], &run[run.len() - 1]));
    [
        words as f32 / sheet.words().count() as f32,
        runs.count() as f32 / sheet.runs.len() as f32,
    ]
}

/// The shorter part that a rule cuts off these words.
fn cut_off(first: &Word, last: &Word, rule: Rule) -> f32 {
    let x = rule.at(first.y);
    (x - first.start).min(last.end - x).max(0.0)
}
