//! Parts pieces that the detector ran across a narrow gutter. In one line such a gutter looks like a space; what
//! gives it away is that row after row has a blank in the same place, with a word starting at its edge.

use super::{
    LARGE,
    piece::{MARGIN, Piece},
    quantile,
};
use crate::strip::Strip;

/// In heights: the blanks of a gutter share at least this width, and the words after them start this close together.
const CLEAR: f32 = 0.3;
const FLUSH: f32 = 0.3;
/// A blank speaks for a gutter if it is this many times the page's usual space. A typewriter's spaces line up by chance.
const UNUSUAL: f32 = 1.3;
const ROWS: usize = 4;
/// A blank this many heights wide always parts its piece. If no gutter runs through it, the parts are joined again.
const OPEN: f32 = 1.2;

/// From left to right.
pub(super) type Blank = [f32; 2];

/// `blanks` are those of each piece, from left to right.
pub(super) fn part(pieces: &[Piece], blanks: &[Vec<Blank>]) -> Vec<Piece> {
    let mut page: Vec<_> = pieces
        .iter()
        .zip(blanks.iter().map(Vec::as_slice))
        .collect();
    page.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    let spaces = page.iter().flat_map(|(piece, blanks)| {
        blanks
            .iter()
            .map(|[from, to]| ((to - from) / piece.height, 1.0))
    });
    let unusual = UNUSUAL * quantile(spaces, 0.5).unwrap_or(0.0);

    let mut parted = Vec::new();
    for (rank, &(piece, blanks)) in page.iter().enumerate() {
        let is_gutter = |blank: &&Blank| {
            if blank[1] - blank[0] > OPEN * piece.height {
                return true;
            }
            let above = witnesses(page[..rank].iter().rev(), **blank, piece.height, unusual);
            let below = witnesses(page[rank + 1..].iter(), **blank, piece.height, unusual);
            // A line that runs across the end of a gutter may well have a space there.
            if blank[1] - blank[0] > unusual * piece.height {
                1 + above + below >= ROWS
            } else {
                above.min(below) >= ROWS / 2
            }
        };
        let Strip {
            centre: [x, _],
            length,
            angle,
            ..
        } = piece.strip;
        let (share, mut start) = (|at: f32| 0.5 + (at - x) / (length * angle.cos()), 0.0);
        for &[from, to] in blanks.iter().filter(is_gutter) {
            let margin = (MARGIN * piece.height).min((to - from) / 3.0);
            parted.push(Piece::new(piece.strip.part(start, share(from + margin))));
            start = share(to - margin);
        }
        parted.push(Piece::new(piece.strip.part(start, 1.0)));
    }
    parted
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
