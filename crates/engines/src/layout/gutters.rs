//! Finds the channels of white space that part columns, pages of a spread, and notes from the text beside them.
//!
//! A channel is tried just outside each end of each piece, and runs up and down until text crosses it. Most are
//! chance gaps between words. What stands on its two banks tells those from gutters, and from the gaps of a table.

use super::{BREAK, LARGE, neighbours::Neighbours, piece::Piece};
use crate::{quantile::median, strip::Strip};

/// The order of rows keeps one bit for each gutter. The longest are kept.
pub(super) const MAX_GUTTERS: usize = 128;
/// A piece that ends within this many heights of a channel is flush with it.
const FLUSH: f32 = 0.5;
/// This many flush pieces are the edge of a column.
const EDGE_ROWS: usize = 4;
/// Or this many, where the text runs on across the channel's end: spaces that fall under each other look the same.
const RIVER_ROWS: usize = 7;
/// A channel this many heights wide is no gap between words.
const WIDE: f32 = 1.5;
/// In heights: a line of running text is longer than `PROSE`, a cell of a table shorter than `CELL`, and the number of
/// an item in a list shorter than `MARKER`.
const PROSE: f32 = 8.0;
const CELL: f32 = 4.0;
const MARKER: f32 = 2.0;
/// An item's number stands within this many heights of its text.
const TAB: f32 = 1.2;
/// A step down of this many times the usual one, on both banks at once, ends a set of columns.
const SECTION: f32 = 2.5;
/// Notes take less than this share of the width of the text that they stand beside.
const NOTE_WIDTH: f32 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

pub(super) struct Gutter {
    x: f32,
    top: f32,
    bottom: f32,
    /// The pieces on one bank, if they are marginal notes, and those on the other.
    pub notes: Option<(Vec<usize>, Vec<usize>)>,
}

impl Gutter {
    /// `None` above it, below it or across it.
    pub fn side(&self, piece: &Piece) -> Option<Side> {
        let side = (piece.right <= self.x)
            .then_some(Side::Left)
            .or((piece.left >= self.x).then_some(Side::Right));
        side.filter(|_| (self.top..=self.bottom).contains(&piece.y_at(self.x)))
    }
}

struct Page<'a> {
    pieces: &'a [Piece],
    neighbours: &'a [Neighbours],
    /// Indices, from the top down.
    downwards: Vec<usize>,
}

/// The pieces on one side of a channel with nothing between them and it, from the top down.
struct Bank<'a> {
    page: &'a Page<'a>,
    side: Side,
    x: f32,
    members: Vec<usize>,
}

pub(super) fn find(pieces: &[Piece], neighbours: &[Neighbours], sheet: &Strip) -> Vec<Gutter> {
    let mut downwards: Vec<_> = (0..pieces.len()).collect();
    downwards.sort_by(|&a, &b| pieces[a].y.total_cmp(&pieces[b].y));
    let page = Page {
        pieces,
        neighbours,
        downwards,
    };
    let mut found = Vec::new();
    for (rank, piece) in page
        .downwards
        .iter()
        .map(|&index| &pieces[index])
        .enumerate()
    {
        for x in [
            piece.left - piece.height / 20.0,
            piece.right + piece.height / 20.0,
        ] {
            let is_fold =
                sheet.length > sheet.height && (x - sheet.centre[0]).abs() < sheet.length / 8.0;
            found.extend(page.channel(x, rank, is_fold));
        }
    }
    found.sort_by(|a, b| (b.bottom - b.top).total_cmp(&(a.bottom - a.top)));
    let mut gutters: Vec<Gutter> = Vec::new();
    for gutter in found {
        let sides: Vec<_> = pieces
            .iter()
            .filter_map(|piece| Some((piece, gutter.side(piece)?)))
            .collect();
        let repeats = |kept: &Gutter| {
            sides
                .iter()
                .all(|&(piece, side)| kept.side(piece) == Some(side))
        };
        if gutters.len() < MAX_GUTTERS && !gutters.iter().any(repeats) {
            gutters.push(gutter);
        }
    }
    gutters
}

impl Page<'_> {
    /// The gutter at `x` that passes the piece of this rank, if it is one. The fold of a spread has no sections.
    fn channel(&self, x: f32, rank: usize, is_fold: bool) -> Option<Gutter> {
        let crosses = |&index: &usize| self.pieces[index].left < x && x < self.pieces[index].right;
        let start = self.downwards[..rank]
            .iter()
            .rposition(crosses)
            .map_or(0, |above| above + 1);
        let end = self.downwards[rank..]
            .iter()
            .position(crosses)
            .map_or(self.downwards.len(), |below| rank + below);
        let (mut beside, y) = (
            &self.downwards[start..end],
            self.pieces[self.downwards[rank]].y,
        );
        if !is_fold {
            let step = SECTION
                * self
                    .bank(beside, x, Side::Left)
                    .step()
                    .min(self.bank(beside, x, Side::Right).step());
            let mut sections = beside.chunk_by(|&a, &b| self.pieces[b].y - self.pieces[a].y < step);
            beside = sections.find(|section| self.pieces[section[section.len() - 1]].y >= y)?;
        }
        let (left, right) = (
            self.bank(beside, x, Side::Left),
            self.bank(beside, x, Side::Right),
        );
        let runs_on = |crossing: Option<usize>, last: usize| {
            let crossing = crossing
                .and_then(|rank| self.downwards.get(rank))
                .map(|&index| &self.pieces[index]);
            let (last, step) = (
                &self.pieces[last],
                left.step()
                    .min(right.step())
                    .min(2.0 * self.pieces[last].height),
            );
            crossing.is_some_and(|it| {
                (it.y - last.y).abs() < BREAK * step && it.height < LARGE * last.height
            })
        };
        let ((left_top, left_bottom), (right_top, right_bottom)) =
            (left.extent()?, right.extent()?);
        let is_hemmed = runs_on(start.checked_sub(1), beside[0])
            || runs_on(Some(end), beside[beside.len() - 1]);
        let side_by_side = left_top < right_bottom && right_top < left_bottom;
        if !side_by_side
            || !are_columns(&left, &right, is_hemmed)
            || left.are_cells(&right)
            || right.are_cells(&left)
        {
            return None;
        }
        let notes = [(&left, &right), (&right, &left)]
            .into_iter()
            .find(|(notes, text)| notes.are_notes(text));
        let notes = notes.map(|(notes, text)| (notes.members.clone(), text.members.clone()));
        Some(Gutter {
            x,
            top: left_top.min(right_top),
            bottom: left_bottom.max(right_bottom),
            notes,
        })
    }

    fn bank(&self, beside: &[usize], x: f32, side: Side) -> Bank<'_> {
        let is_on_side = |index: usize| (self.pieces[index].left < x) == (side == Side::Left);
        let is_nearest = |index: usize| !self.towards(index, side).is_some_and(is_on_side);
        let members = beside
            .iter()
            .copied()
            .filter(|&index| is_on_side(index) && is_nearest(index))
            .collect();
        Bank {
            page: self,
            side,
            x,
            members,
        }
    }

    /// The neighbour of a piece on this side of a channel, in the channel's direction.
    fn towards(&self, index: usize, side: Side) -> Option<usize> {
        if side == Side::Left {
            self.neighbours[index].right
        } else {
            self.neighbours[index].left
        }
    }
}

fn are_columns(left: &Bank, right: &Bank, is_hemmed: bool) -> bool {
    let (rows, width) = (
        left.members.len().min(right.members.len()),
        left.clearance() + right.clearance(),
    );
    let has_edge =
        left.flush().max(right.flush()) >= if is_hemmed { RIVER_ROWS } else { EDGE_ROWS };
    let are_short_columns =
        !is_hemmed && rows >= 2 && right.flush() >= 2 && left.span().min(right.span()) >= PROSE;
    has_edge || are_short_columns || rows >= 3 && width >= WIDE
}

impl Bank<'_> {
    fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.members.iter().map(|&index| &self.page.pieces[index])
    }

    fn median(&self, of: impl Fn(&Piece) -> f32) -> f32 {
        median(self.pieces().map(of)).unwrap_or(f32::INFINITY)
    }

    fn span(&self) -> f32 {
        self.median(Piece::span)
    }

    /// From a piece to the channel, in heights.
    fn distance(&self, piece: &Piece) -> f32 {
        (piece.left - self.x).max(self.x - piece.right) / piece.height
    }

    fn clearance(&self) -> f32 {
        self.pieces()
            .map(|piece| self.distance(piece))
            .fold(f32::INFINITY, f32::min)
    }

    fn flush(&self) -> usize {
        self.pieces()
            .filter(|piece| self.distance(piece) < FLUSH)
            .count()
    }

    fn extent(&self) -> Option<(f32, f32)> {
        let reach = self
            .pieces()
            .map(|piece| [-0.5, 0.5].map(|half| piece.y_at(self.x) + half * piece.height));
        reach
            .map(|[top, bottom]| (top, bottom))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// The usual distance from one row to the next.
    fn step(&self) -> f32 {
        let steps = self
            .pieces()
            .zip(self.pieces().skip(1))
            .map(|(a, b)| (b.y - a.y).max(0.8 * a.height));
        median(steps).unwrap_or(f32::INFINITY)
    }

    /// Whether these are short entries that belong to the rows across the channel, as in a table or a numbered list.
    fn are_cells(&self, other: &Self) -> bool {
        let Page { pieces, .. } = self.page;
        let away = |index| self.page.towards(index, other.side);
        let apart = |a: usize, b: usize| {
            (pieces[a].left - pieces[b].right).max(pieces[b].left - pieces[a].right)
        };
        // A number that ends an entry of an index, or starts an item of a list, belongs to its own column.
        let is_attached = |index: usize, across: usize| {
            let is_text = |own: usize| pieces[own].span() >= CELL;
            let ends_entry = self.side == Side::Left && pieces[across].span() >= CELL;
            let is_close =
                |own| apart(index, own) < apart(index, across).min(TAB * pieces[index].height);
            away(index).is_some_and(|own| is_text(own) && (ends_entry || is_close(own)))
        };
        let has_row = |&&index: &&usize| {
            self.page
                .towards(index, self.side)
                .is_some_and(|across| !is_attached(index, across))
        };
        let (count, span) = (self.members.len(), self.span());
        let are_in_rows = 4 * self.members.iter().filter(has_row).count() >= 3 * count;
        // A single word before a line, with no other note near it, is that line's label.
        let mut pairs = self.pieces().zip(self.pieces().skip(1));
        let are_labels =
            self.side == Side::Left && pairs.all(|(a, b)| b.y - a.y > SECTION * a.height);
        are_in_rows
            && (span < MARKER || span < CELL && (are_labels || 2 * count >= other.members.len()))
    }

    /// Whether these stand in a margin: beside much wider text, with nothing beyond them and no wide text above or below.
    fn are_notes(&self, text: &Self) -> bool {
        let widest = NOTE_WIDTH * text.median(Piece::width);
        let (left, right) = self
            .pieces()
            .fold((f32::MAX, f32::MIN), |(left, right), it| {
                (left.min(it.left), right.max(it.right))
            });
        let is_in_margin = |piece: &&Piece| {
            piece.left < right && left < piece.right && self.distance(piece) >= 0.0
        };
        let are_outermost = self
            .members
            .iter()
            .all(|&index| self.page.towards(index, text.side).is_none());
        // Beside a picture or a headline, a narrow column is the text itself.
        let length = |bank: &Self| bank.pieces().map(Piece::span).sum::<f32>();
        are_outermost
            && length(self) < length(text)
            && right - left < widest
            && self
                .page
                .pieces
                .iter()
                .filter(is_in_margin)
                .all(|piece| piece.width() < widest)
    }
}
