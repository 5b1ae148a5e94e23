//! Parts pieces that the detector ran across a narrow gutter. In one line such a gutter looks like a space; what
//! gives it away is that row after row has a blank in the same place, with a word starting at its edge.

use super::{
    LARGE, is_elongated,
    piece::{Blank, MARGIN, Piece},
};
use crate::quantile::median;

/// In heights: the blanks of a gutter share at least this width, and the words after them start this close together.
const CLEAR: f32 = 0.3;
const FLUSH: f32 = 0.3;
/// A blank speaks for a gutter if it is this many times the page's usual space. A typewriter's spaces line up by chance.
const UNUSUAL: f32 = 1.3;
const ROWS: usize = 4;
/// A blank this many heights wide always parts its piece. If no gutter runs through it, the parts are joined again.
const OPEN: f32 = 1.2;
/// In heights: a note in the margin reaches this far out from an edge that most of the nearest rows keep to, loosely.
const NOTE: f32 = 3.0;
const LOOSELY: f32 = 0.5;
const NEAREST: usize = 10;

/// Each piece comes with its blanks, from left to right, and so does each part.
pub(super) fn part(pieces: &[Piece], blanks: &[Vec<Blank>]) -> (Vec<Piece>, Vec<Vec<Blank>>) {
    let mut page: Vec<_> = pieces
        .iter()
        .zip(blanks.iter().map(Vec::as_slice))
        .collect();
    page.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    let lines = page.iter().filter(|(piece, _)| is_elongated(&piece.strip));
    let spaces = lines
        .flat_map(|(piece, blanks)| blanks.iter().map(|[from, to]| (to - from) / piece.height));
    let unusual = UNUSUAL * median(spaces).unwrap_or(0.0);

    let (mut parted, mut kept) = (Vec::new(), Vec::new());
    for (rank, &(piece, blanks)) in page.iter().enumerate() {
        let is_gutter = |blank: Blank| {
            if !is_elongated(&piece.strip) {
                return false;
            }
            if blank[1] - blank[0] > OPEN * piece.height || ends_note(&page, rank, blank) {
                return true;
            }
            let above = witnesses(page[..rank].iter().rev(), blank, piece.height, unusual);
            let below = witnesses(page[rank + 1..].iter(), blank, piece.height, unusual);
            // A line that runs across the end of a gutter may well have a space there.
            if blank[1] - blank[0] > unusual * piece.height {
                1 + above + below >= ROWS
            } else {
                above.min(below) >= ROWS / 2
            }
        };
        for part in piece.parted(blanks, is_gutter) {
            let is_inside = |[from, to]: &Blank| part.left < *from && *to < part.right;
            kept.push(blanks.iter().copied().filter(is_inside).collect());
            parted.push(part);
        }
    }
    (parted, kept)
}

/// Whether the piece of this rank starts far out in the margin, and has this blank where the text around it starts.
fn ends_note(page: &[(&Piece, &[Blank])], rank: usize, [from, to]: Blank) -> bool {
    let (piece, blanks) = page[rank];
    if from - piece.left < NOTE * piece.height || piece.right - to < 2.0 * (from - piece.left) {
        return false;
    }
    let inside = (to + piece.right) / 2.0;
    let starts = |&(other, _): &(&Piece, _)| {
        (other.left < inside && inside < other.right).then_some(other.left)
    };
    let above = page[..rank]
        .iter()
        .rev()
        .filter_map(starts)
        .take(NEAREST / 2);
    let below = page[rank + 1..].iter().filter_map(starts);
    let starts: Vec<_> = above.chain(below).take(NEAREST).collect();
    let Some(edge) = median(starts.iter().copied()) else {
        return false;
    };
    let is_flush = |start: f32| (start - edge).abs() < LOOSELY * piece.height;
    let nearest = (blanks.iter().map(|it| it[1]))
        .min_by(|a, b| (a - edge).abs().total_cmp(&(b - edge).abs()));
    // Otherwise it is a heading across columns.
    let width = |is_counted: &dyn Fn(&Piece) -> bool| {
        let counted = page.iter().filter(|(other, _)| is_counted(other));
        counted.map(|(other, _)| other.width()).sum::<f32>()
    };
    let is_margin = || 5.0 * width(&|it| it.x() < edge) < width(&|it| is_flush(it.left));
    nearest == Some(to)
        && is_flush(to)
        && 10 * starts.iter().filter(|&&it| is_flush(it)).count() >= 7 * NEAREST
        && is_margin()
}

/// How many rows start a word where the blank ends, before one has ink in the way.
fn witnesses<'a>(
    rows: impl Iterator<Item = &'a (&'a Piece, &'a [Blank])>,
    [_, edge]: Blank,
    height: f32,
    unusual: f32,
) -> usize {
    // Short of the edge, since another row may start a little earlier.
    let channel = [
        edge - (FLUSH / 2.0 + CLEAR) * height,
        edge - FLUSH / 2.0 * height,
    ];
    let is_flush = |start: f32| (start - edge).abs() < FLUSH * height;
    let speaks = |&(piece, blanks): &(&Piece, &[Blank])| {
        let is_alike = height < LARGE * piece.height && piece.height < LARGE * height;
        if piece.right <= channel[0] + MARGIN * height || piece.left >= channel[0] {
            return Some(is_flush(piece.left) && is_alike);
        }
        let [from, to] = blanks
            .iter()
            .find(|[from, to]| to.min(channel[1]) - from.max(channel[0]) > CLEAR / 2.0 * height)?;
        Some(is_flush(*to) && is_alike && to - from > unusual * piece.height)
    };
    rows.map_while(speaks)
        .filter(|&speaks| speaks)
        .take(ROWS)
        .count()
}
