//! Finds tables, before anything is taken for columns of text.
//!
//! Pieces are gathered between [`ruled`] lines, or where they are [`aligned`] row after row and are not [`prose`]. They
//! are sorted into [`bands`] and [`columns`], which the [`grid`] accepts as a table or not.

mod aligned;
mod bands;
mod columns;
mod grid;
mod prose;
mod ruled;
#[cfg(test)]
mod tests;

pub(super) use grid::Table;

use super::{
    LARGE,
    neighbours::Neighbours,
    piece::{Blank, Piece},
    rule::Rules,
};

/// In heights: pieces whose middles differ by less were set on one line.
const LEVEL: f32 = 0.2;
/// In heights: a longer step down ends a table that is not ruled.
const APART: f32 = 3.0;
/// In heights: lines that are further apart than this may have been set as rows.
const LOOSE: f32 = 1.4;
/// In heights: numbers, dates and single words are shorter.
const SHORT: f32 = 4.0;

struct Page<'a> {
    pieces: &'a [Piece],
    blanks: &'a [Vec<Blank>],
    neighbours: &'a [Neighbours],
    rules: &'a Rules,
    /// The next piece under each, and over each, unless that is too far away.
    below: Vec<Option<usize>>,
    above: Vec<Option<usize>>,
    is_prose: Vec<bool>,
    /// By a table.
    is_taken: Vec<bool>,
}

/// Also answers the pieces that are in none.
pub(super) fn find(
    pieces: &[Piece],
    blanks: &[Vec<Blank>],
    neighbours: &[Neighbours],
    rules: &Rules,
) -> (Vec<Table>, Vec<Piece>) {
    let next = |way: f32| {
        let nearest = |piece: &Piece| {
            let drops = pieces.iter().enumerate();
            let drops = drops.filter_map(|(at, other)| Some((at, way * piece.drop_to(other)?)));
            let near =
                drops.filter(|(_, drop)| (2.0 * LEVEL..APART).contains(&(drop / piece.height)));
            near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
        };
        pieces.iter().map(nearest).collect()
    };
    let mut page = Page {
        pieces,
        blanks,
        neighbours,
        rules,
        below: next(1.0),
        above: next(-1.0),
        is_prose: Vec::new(),
        is_taken: vec![false; pieces.len()],
    };
    page.is_prose = prose::find(&page);
    let mut tables = ruled::find(&mut page);
    tables.extend(aligned::find(&mut page));
    let rest = page.free().map(|at| pieces[at]).collect();
    (tables, rest)
}

impl Page<'_> {
    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.pieces.len()).filter(|&at| !self.is_taken[at])
    }

    fn take(&mut self, members: &[usize]) {
        members.iter().for_each(|&at| self.is_taken[at] = true);
    }

    fn are_level(&self, a: usize, b: usize) -> bool {
        let step = self.step(a).unwrap_or(f32::MAX);
        let (a, b) = (&self.pieces[a], &self.pieces[b]);
        let (low, high) = (a.height.min(b.height), a.height.max(b.height));
        high < LARGE * low && (a.y_at(b.left) - b.y_at(a.left)).abs() < LEVEL * high.min(step)
    }

    /// To the nearer of the pieces over and under one.
    fn step(&self, at: usize) -> Option<f32> {
        let around = [self.above[at], self.below[at]].into_iter().flatten();
        let steps = around.map(|it| (self.pieces[it].y - self.pieces[at].y).abs());
        steps.reduce(f32::min)
    }

    /// The pieces next to one that were set on its line.
    fn beside(&self, at: usize) -> impl Iterator<Item = usize> {
        let Neighbours { left, right } = self.neighbours[at];
        let both = [left, right].into_iter().flatten();
        both.filter(move |&other| self.are_level(at, other))
    }

    /// Adds the columns to the left and right whose pieces stand level with the table's, and all that then lies in it.
    fn widen(&self, members: &mut Vec<usize>) {
        let of = |members: &[usize]| Extent::of(members.iter().map(|&at| &self.pieces[at]));
        let mut refused = vec![false; self.pieces.len()];
        loop {
            let table = of(members);
            *members = self
                .free()
                .filter(|&at| table.meets(&self.pieces[at]))
                .collect();
            let table = of(members);
            let distance = |at: usize| {
                (table.left - self.pieces[at].right).max(self.pieces[at].left - table.right)
            };
            let is_open = |at: usize| !self.is_taken[at] && !table.holds(&self.pieces[at]);
            let next = members.iter().flat_map(|&at| self.beside(at));
            let next = next.filter(|&at| is_open(at) && !refused[at]);
            let Some(next) = next.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) else {
                return;
            };
            let reach = |at: usize| {
                let (piece, next) = (&self.pieces[at], &self.pieces[next]);
                (table.top..table.bottom).contains(&piece.y) && piece.drop_to(next).is_some()
            };
            let column: Vec<_> = self.free().filter(|&at| reach(at)).collect();
            let has_row = |&&at: &&usize| members.iter().any(|&it| self.are_level(at, it));
            if column.len() < 2
                || column.iter().any(|&at| self.is_prose[at] || !is_open(at))
                || 10 * column.iter().filter(has_row).count() < 9 * column.len()
            {
                // What stands beyond it is no part of the table either.
                let is_left = |at: usize| self.pieces[at].left < table.left;
                let side = self.free().filter(|&at| is_left(at) == is_left(next));
                side.for_each(|at| refused[at] = true);
                continue;
            }
            members.extend(column);
        }
    }
}

#[derive(Clone, Copy)]
struct Extent {
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
}

impl Extent {
    fn of<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let nothing = Self {
            left: f32::MAX,
            right: f32::MIN,
            top: f32::MAX,
            bottom: f32::MIN,
        };
        pieces.fold(nothing, |all, piece| Self {
            left: all.left.min(piece.left),
            right: all.right.max(piece.right),
            top: all.top.min(piece.y - piece.height / 2.0),
            bottom: all.bottom.max(piece.y + piece.height / 2.0),
        })
    }

    /// A short piece may stand out a little.
    fn meets(&self, piece: &Piece) -> bool {
        let overlaps = piece.left < self.right && self.left < piece.right && piece.span() < SHORT;
        self.holds(piece) || overlaps && (self.top..self.bottom).contains(&piece.y)
    }

    fn holds(&self, piece: &Piece) -> bool {
        (self.left..self.right).contains(&piece.x()) && (self.top..self.bottom).contains(&piece.y)
    }
}
