//! The text of a page and where it stands: what engines and readers produce, and what writers consume.

use crate::{
    geometry::{Point, Rect, Scale, Size, Space},
    halves::Halves,
};

/// Regions, lines and words are in reading order, and text is in logical order.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout<S> {
    pub size: Size<S>,
    pub regions: Vec<Region<S>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Region<S> {
    /// `text`, `heading`, `caption`, `header`, `footer`, `page-number`, `marginalia`, `footnote`, `table`, `image`,
    /// `unknown`, or a source's own word.
    pub kind: String,
    pub shape: Shape<S>,
    pub lines: Vec<Line<S>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line<S> {
    pub shape: Shape<S>,
    /// Empty when not known.
    pub baseline: Vec<Point<S>>,
    /// Its direction is that of its first letter, or of a [`crate::text::Direction::mark`] before it, which no word spells.
    pub text: String,
    pub halves: Halves,
    /// From 0 to 1.
    pub confidence: Option<f32>,
    /// Empty when the source gave no word boxes. Otherwise they spell `text`, white space aside.
    pub words: Vec<Word<S>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word<S> {
    pub shape: Shape<S>,
    pub text: String,
    pub confidence: Option<f32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Shape<S> {
    pub bounds: Rect<S>,
    /// Empty when the box is all that is known.
    pub outline: Vec<Point<S>>,
}

impl<S> From<Rect<S>> for Shape<S> {
    fn from(bounds: Rect<S>) -> Self {
        Self {
            bounds,
            outline: Vec::new(),
        }
    }
}

impl<S: Space> Line<S> {
    pub fn new(shape: Shape<S>, text: impl Into<String>) -> Self {
        Self {
            shape,
            baseline: Vec::new(),
            text: text.into(),
            halves: Halves::default(),
            confidence: None,
            words: Vec::new(),
        }
    }
}

impl<S: Space> Layout<S> {
    pub fn empty(size: Size<S>) -> Self {
        Self {
            size,
            regions: Vec::new(),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line<S>> {
        self.regions.iter().flat_map(|region| &region.lines)
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line<S>> {
        self.regions.iter_mut().flat_map(|region| &mut region.lines)
    }

    /// How many annotations this makes: one for each region, line and word.
    pub fn annotation_count(&self) -> usize {
        self.regions.len() + self.lines().map(|line| 1 + line.words.len()).sum::<usize>()
    }

    /// The same page in another space, with every shape inside `size`.
    pub fn scaled<T: Space>(self, size: Size<T>) -> Layout<T> {
        let scale = Scale {
            from: self.size,
            to: size,
        };
        self.mapped(size, |point| scale.point(point))
    }

    /// The page with every point moved onto one of `size`, by a scale, a quarter turn or a mirroring.
    pub fn mapped<T: Space>(
        self,
        size: Size<T>,
        point: impl Fn(Point<S>) -> Point<T>,
    ) -> Layout<T> {
        let points = |points: Vec<Point<S>>| points.into_iter().map(&point).collect();
        let shape = |Shape { bounds, outline }: Shape<S>| {
            let start = point(Point::new(bounds.x, bounds.y));
            let end = point(Point::new(bounds.right(), bounds.bottom()));
            Shape {
                bounds: Rect::between(start, end).clamped(size),
                outline: points(outline),
            }
        };
        let word = |word: Word<S>| Word {
            shape: shape(word.shape),
            text: word.text,
            confidence: word.confidence,
        };
        let line = |line: Line<S>| Line {
            shape: shape(line.shape),
            baseline: points(line.baseline),
            text: line.text,
            halves: line.halves,
            confidence: line.confidence,
            words: line.words.into_iter().map(word).collect(),
        };
        let region = |region: Region<S>| Region {
            kind: region.kind,
            shape: shape(region.shape),
            lines: region.lines.into_iter().map(line).collect(),
        };
        Layout {
            size,
            regions: self.regions.into_iter().map(region).collect(),
        }
    }
}
