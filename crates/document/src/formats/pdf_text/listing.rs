//! Poppler's blocks, lines and words.

use scribe_domain::limits::MAX_ANNOTATIONS;

use crate::{
    formats::{
        error::{Fault, LayerFault, Position, ReadError},
        xml::{self, Element},
    },
    geometry::{FileSpace, Point, Rect, Size},
    table::Cell,
    text::Direction,
};

/// Whole points would be too coarse for small print.
const UNITS_PER_POINT: f64 = 10.0;

/// It has at least one run.
pub struct Block {
    pub runs: Vec<Run>,
    /// Of each run, in a table. Otherwise empty.
    pub cells: Vec<Cell>,
}

/// A line, or a cell of a table. It has at least one piece.
pub struct Run {
    pub bounds: Rect<FileSpace>,
    pub pieces: Vec<Piece>,
    pub direction: Direction,
}

/// A word, or as Poppler lists it sometimes a part of one.
pub struct Piece {
    pub bounds: Rect<FileSpace>,
    pub text: String,
}

impl Block {
    pub fn bounds(&self) -> Rect<FileSpace> {
        let bounds = self.runs.iter().map(|run| run.bounds);
        bounds.reduce(Rect::union).expect("a block has a run")
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.runs.iter().flat_map(|run| &run.pieces)
    }
}

pub fn size((width, height): (f64, f64)) -> Size<FileSpace> {
    Size::new(units(width).max(1), units(height).max(1))
}

/// Pieces and their letters come as they stand, from the left, whichever way they are read.
pub fn read(listing: &[u8], size: Size<FileSpace>) -> Result<Vec<Block>, ReadError> {
    let listing = String::from_utf8_lossy(listing);
    let document =
        xml::parse(&listing).map_err(|Fault { offset, problem }| ReadError::Invalid {
            at: Position::of(&listing, offset),
            problem,
        })?;
    let block = |element: &Element<'_>| {
        let runs = Vec::from_iter(element.all("line").filter_map(|line| run(line, size)));
        (!runs.is_empty()).then_some(Block {
            runs,
            cells: Vec::new(),
        })
    };
    let elements = document.descendants().filter(|it| it.name == "block");
    let blocks = Vec::from_iter(elements.filter_map(block));
    // Each line has a word too.
    match 2 * blocks.iter().map(|block| block.runs.len()).sum::<usize>() {
        ..=MAX_ANNOTATIONS => Ok(blocks),
        _ => Err(ReadError::Layer(LayerFault::TooLong)),
    }
}

fn run(element: &Element<'_>, size: Size<FileSpace>) -> Option<Run> {
    let piece = |word: &Element<'_>| Piece {
        bounds: bounds(word, size),
        text: word.text().trim().to_owned(),
    };
    let pieces = Vec::from_iter(
        element
            .all("word")
            .map(piece)
            .filter(|it| !it.text.is_empty()),
    );
    (!pieces.is_empty()).then(|| Run {
        bounds: bounds(element, size),
        pieces,
        direction: Direction::LeftToRight,
    })
}

fn bounds(element: &Element<'_>, size: Size<FileSpace>) -> Rect<FileSpace> {
    let [left, top, right, bottom] = ["xMin", "yMin", "xMax", "yMax"]
        .map(|edge| units(element.number(edge).unwrap_or_default()));
    Rect::between(Point::new(left, top), Point::new(right, bottom)).clamped(size)
}

fn units(points: f64) -> u32 {
    (points * UNITS_PER_POINT).round() as u32
}
