//! Puts the text of lines that a worker found by itself on the lines that a page has.
//!
//! The two may be cut differently, and the boxes of handwriting overlap. So a line gets the words that lie along it, from
//! the found lines that fit it best. No word is given twice, and no stretch of a line gets two readings.

use std::{collections::HashSet, ops::Range};

use scribe_document::{
    geometry::{ImageSpace, Rect},
    htr,
    layout::{Layout, Line, Shape},
    text,
};

/// Of the thickness that two boxes have together, how much they must share to be one line.
const LEAST_FIT: f32 = 1.0 / 3.0;
/// Of a found line without words, how much must lie along a line. It cannot be cut.
const LEAST_INSIDE: f32 = 0.8;

/// What a found line has along one of the page's.
struct Piece<'a> {
    shape: usize,
    line: usize,
    found: &'a Line<ImageSpace>,
    /// Indices of the found line's words, or 0 for all of one that has none.
    parts: Vec<usize>,
    along: Range<u32>,
    fit: f32,
}

/// One line for each shape. Where nothing was found, its text is empty.
pub(super) fn lines_at(
    shapes: &[Shape<ImageSpace>],
    read: &Layout<ImageSpace>,
) -> Vec<Line<ImageSpace>> {
    let mut pieces = Vec::new();
    for (line, found) in read
        .lines()
        .enumerate()
        .filter(|(_, it)| !it.text.is_empty())
    {
        let shapes = shapes.iter().enumerate();
        pieces.extend(shapes.filter_map(|(shape, it)| Piece::of(shape, it.bounds, line, found)));
    }
    pieces.sort_by(|one, other| other.fit.total_cmp(&one.fit));
    let mut given = HashSet::new();
    let mut chosen = Vec::from_iter(shapes.iter().map(|_| Vec::<Piece>::new()));
    for mut piece in pieces {
        piece
            .parts
            .retain(|&part| !given.contains(&(piece.line, part)));
        let collides = |other: &Piece| {
            2 * shared(&piece.along, &other.along) > piece.along.len().min(other.along.len())
        };
        if !piece.parts.is_empty() && !chosen[piece.shape].iter().any(collides) {
            given.extend(piece.parts.iter().map(|&part| (piece.line, part)));
            chosen[piece.shape].push(piece);
        }
    }
    let line = |(shape, mut pieces): (&Shape<ImageSpace>, Vec<Piece>)| {
        // The worker's order is the script's, whichever way that runs.
        pieces.sort_by_key(|piece| piece.line);
        let mut line = htr::Line::at(shape).into_line(read.size);
        let texts = Vec::from_iter(pieces.iter().map(Piece::text));
        line.text = text::join(texts.iter().map(String::as_str));
        line.confidence = pieces
            .iter()
            .filter_map(|it| it.found.confidence)
            .reduce(f32::min);
        if pieces.iter().all(|piece| !piece.found.words.is_empty()) {
            let words = pieces
                .iter()
                .flat_map(|it| it.parts.iter().map(|&part| it.found.words[part].clone()));
            line.words = words.collect();
        }
        for word in &mut line.words {
            word.shape.bounds = word.shape.bounds.inside(shape.bounds);
        }
        line
    };
    shapes.iter().zip(chosen).map(line).collect()
}

impl<'a> Piece<'a> {
    fn of(
        shape: usize,
        bounds: Rect<ImageSpace>,
        line: usize,
        found: &'a Line<ImageSpace>,
    ) -> Option<Self> {
        let whole = found.shape.bounds;
        let runs_down = whole.height > 2 * whole.width && bounds.height > bounds.width;
        let axes = |it: Rect<ImageSpace>| match runs_down {
            true => (it.y..it.bottom(), it.x..it.right()),
            false => (it.x..it.right(), it.y..it.bottom()),
        };
        let (length, thickness) = axes(bounds);
        if shared(&axes(whole).1, &thickness) == 0 {
            return None;
        }
        let inside =
            |it: Rect<ImageSpace>| shared(&axes(it).0, &length) as f32 / axes(it).0.len() as f32;
        let place = |part: usize| found.words.get(part).map_or(whole, |it| it.shape.bounds);
        let least = if found.words.is_empty() {
            LEAST_INSIDE
        } else {
            0.5
        };
        let parts =
            Vec::from_iter((0..found.words.len().max(1)).filter(|&it| inside(place(it)) >= least));
        let (along, across) = axes(parts.iter().map(|&it| place(it)).reduce(Rect::union)?);
        let fit_of = |across: Range<u32>| {
            let both = shared(&across, &thickness);
            both as f32 / (across.len() + thickness.len() - both) as f32
        };
        // Words may be drawn tighter than their line, and a sloping line's box is thicker than any stretch of it.
        let fit = fit_of(across).max(fit_of(axes(whole).1));
        (fit >= LEAST_FIT).then_some(Self {
            shape,
            line,
            found,
            parts,
            along,
            fit,
        })
    }

    fn text(&self) -> String {
        let words = &self.found.words;
        if self.parts.len() >= words.len() {
            return self.found.text.clone();
        }
        text::join(self.parts.iter().map(|&part| words[part].text.as_str()))
    }
}

fn shared(one: &Range<u32>, other: &Range<u32>) -> usize {
    (one.start.max(other.start)..one.end.min(other.end)).len()
}
