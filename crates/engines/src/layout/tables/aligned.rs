//! Gathers the pieces of a table that has no upright rules: from a row whose gaps the next row has too, up and down for
//! as long as most of those stay open.

use super::{APART, Extent, Page, Table, columns::CELL_GAP, grid};
use crate::layout::{LARGE, piece::Blank};

/// In heights: two rows share at least this much of a gap.
const SHARED: f32 = 0.3;
/// This share of the pieces on one side of a gap are level with one on the other, in a sample of at most so many.
const IN_STEP: f32 = 0.7;
const SAMPLE: usize = 50;

pub(super) fn find(page: &mut Page) -> Vec<Table> {
    let mut seeds = seeds(page);
    seeds.sort_by_key(|(_, gaps)| gaps.len());
    let (mut tables, mut is_tried) = (Vec::new(), page.is_taken.clone());
    while let Some((row, gaps)) = seeds.pop() {
        if row.iter().any(|&at| is_tried[at]) {
            continue;
        }
        let mut members = row.clone();
        for way in [-1.0, 1.0] {
            members.extend(grow(page, &row, &gaps, way));
        }
        if let Some(x) = seam(page, &members, &gaps) {
            let (left, right) = row.iter().partition(|&&at| page.pieces[at].x() < x);
            let before = gaps.iter().copied().filter(|gap| gap[1] < x).collect();
            let after = gaps.iter().copied().filter(|gap| gap[0] > x).collect();
            let sides: [(Vec<_>, Vec<_>); 2] = [(left, before), (right, after)];
            seeds.extend(sides.into_iter().filter(|(_, gaps)| !gaps.is_empty()));
            continue;
        }
        page.widen(&mut members);
        members.iter().for_each(|&at| is_tried[at] = true);
        if let Some(table) = grid::accept(page, &members, &[]) {
            page.take(&members);
            tables.push(table);
        }
    }
    tables
}

/// A gap whose two sides were level by chance in a row or two, as are a table and a chart beside it.
fn seam(page: &Page, members: &[usize], gaps: &[Blank]) -> Option<f32> {
    let level_share = |&[from, to]: &Blank| {
        let x = (from + to) / 2.0;
        let (left, right): (Vec<usize>, Vec<_>) =
            members.iter().partition(|&&at| page.pieces[at].x() < x);
        let (few, many) = if left.len() < right.len() {
            (left, right)
        } else {
            (right, left)
        };
        let sample = few.iter().step_by(few.len() / SAMPLE + 1);
        let level = sample
            .clone()
            .filter(|&&at| many.iter().any(|&it| page.are_level(at, it)));
        (x, level.count() as f32 / sample.count().max(1) as f32)
    };
    let least = gaps
        .iter()
        .map(level_share)
        .min_by(|a, b| a.1.total_cmp(&b.1));
    least.filter(|&(_, share)| share < IN_STEP).map(|(x, _)| x)
}

/// Rows of pieces that may be cells, each with its gaps.
fn seeds(page: &Page) -> Vec<(Vec<usize>, Vec<Blank>)> {
    let right_of = |at: usize| {
        let right = page.neighbours[at].right?;
        let is_cell = |it: usize| !page.is_prose[it] && !page.is_taken[it];
        let is_mutual = page.neighbours[right].left == Some(at);
        (is_mutual && is_cell(at) && is_cell(right) && page.are_level(at, right)).then_some(right)
    };
    let gap = |at: usize| Some([page.pieces[at].right, page.pieces[right_of(at)?].left]);
    let shared = |at: usize| {
        let [from, to] = gap(at)?;
        let mut others = [page.above[at], page.below[at]].into_iter().flatten();
        others.find_map(|other| {
            let both = gap(other).map(|[start, end]| [from.max(start), to.min(end)]);
            both.filter(|[from, to]| to - from > SHARED * page.pieces[at].height)
        })
    };
    let next = |&at: &usize| {
        let is_space = |[from, to]: Blank| to - from < CELL_GAP * page.pieces[at].height;
        right_of(at).filter(|_| shared(at).is_some() || gap(at).is_some_and(is_space))
    };
    let is_first = |at: &usize| page.neighbours[*at].left.and_then(|it| next(&it)) != Some(*at);
    let seed = |first: usize| {
        let row: Vec<_> = std::iter::successors(Some(first), next).collect();
        let gaps: Vec<_> = row.iter().filter_map(|&at| shared(at)).collect();
        (!gaps.is_empty()).then_some((row, gaps))
    };
    page.free().filter(is_first).filter_map(seed).collect()
}

/// The pieces under the row or, with a `way` of -1, over it. A title or a note at the far end is left out.
fn grow(page: &Page, row: &[usize], gaps: &[Blank], way: f32) -> Vec<usize> {
    let pieces = page.pieces;
    let extent = Extent::of(row.iter().map(|&at| &pieces[at]));
    let (height, mut y) = (pieces[row[0]].height, way * pieces[row[0]].y);
    let mut ahead: Vec<_> = (0..pieces.len())
        .filter(|at| !row.contains(at) && way * pieces[*at].y > y)
        .filter(|&at| pieces[at].left < extent.right && extent.left < pieces[at].right)
        .collect();
    ahead.sort_by(|&a, &b| (way * pieces[a].y).total_cmp(&(way * pieces[b].y)));
    let closes = |at: usize, &[from, to]: &Blank| {
        let is_open = |&[start, end]: &Blank| {
            start < to && from < end && end - start > CELL_GAP * pieces[at].height
        };
        pieces[at].left < from && to < pieces[at].right && !page.blanks[at].iter().any(is_open)
    };

    let (mut members, mut kept, mut rest) = (Vec::new(), 0, &ahead[..]);
    let mut widest = 0.0_f32;
    while let Some(&first) = rest.first() {
        let count =
            rest.partition_point(|&at| way * (pieces[at].y - pieces[first].y) < height / 2.0);
        let (band, step) = (&rest[..count], way * pieces[first].y - y);
        let is_closed = |gap: &&Blank| band.iter().any(|&at| closes(at, gap));
        let closed = gaps.iter().filter(is_closed).count();
        let is_foreign = |&at: &usize| {
            page.is_prose[at] || page.is_taken[at] || pieces[at].height > LARGE * LARGE * height
        };
        if step > APART * height
            || 2 * closed > gaps.len()
            || closed > 0 && count == 1 && pieces[first].left < gaps[0][0]
            || band.iter().any(is_foreign)
        {
            break;
        }
        members.extend(band);
        let is_wrapped = kept + count == members.len() && way > 0.0 && step < 1.2 * height;
        let is_first_column = pieces[first].left < gaps[0][0];
        let has_gap = gaps.iter().any(|&[from, to]| {
            band.iter().any(|&at| pieces[at].left < from)
                && band.iter().any(|&at| pieces[at].right > to)
        });
        widest = widest.max(step);
        let has_tall_rows = widest > LARGE * step;
        if has_gap || is_wrapped && has_tall_rows || !is_first_column && (count > 1 || is_wrapped) {
            kept = members.len();
        }
        (y, rest) = (way * pieces[first].y, &rest[count..]);
    }
    members.truncate(kept);
    members
}
