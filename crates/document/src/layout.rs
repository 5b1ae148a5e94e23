//! The text of a page and where it stands: what engines and readers produce, and what writers consume.

use crate::{
    geometry::{Point, Rect, Scale, Size, Space},
    halves::Halves,
    marks::{self, Mark},
    table::{Cell, MAX_CELLS, Span, Table},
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
    /// In a table, row by row: see [`Self::arrange`].
    pub lines: Vec<Line<S>>,
    pub table: Option<Table<S>>,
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
    /// A source's word for the type of line, such as `HeadingLine`.
    pub kind: Option<String>,
    pub marks: Vec<Mark>,
    /// In its region's table. Without it, the line is in the cell where it stands.
    pub cell: Option<Cell>,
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

impl<S: Space> Shape<S> {
    /// The outline, or else the corners of the box.
    pub fn polygon(&self) -> Vec<Point<S>> {
        match self.outline.len() {
            0..3 => self.bounds.corners().into(),
            _ => self.outline.clone(),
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
            kind: None,
            marks: Vec::new(),
            cell: None,
        }
    }
}

impl<S: Space> Region<S> {
    pub fn new(kind: impl Into<String>, shape: Shape<S>, lines: Vec<Line<S>>) -> Self {
        Self {
            kind: kind.into(),
            shape,
            lines,
            table: None,
        }
    }

    /// `None` unless the region is a table.
    pub fn cell_of(&self, line: &Line<S>) -> Option<Cell> {
        let table = self.table.as_ref()?;
        let is_inside =
            |cell: &Cell| cell.row < table.row_count() && cell.column < table.column_count();
        Some(match line.cell.filter(is_inside) {
            Some(cell) => table.holder(cell),
            None => table.cell_at(line.shape.bounds),
        })
    }

    /// Gives each line of a table its cell, and sorts the lines row by row. Those of one cell keep their order.
    pub fn arrange(&mut self) {
        for at in 0..self.lines.len() {
            self.lines[at].cell = self.cell_of(&self.lines[at]);
        }
        self.lines.sort_by_key(|line| line.cell);
    }

    /// Every cell of an [arranged](Self::arrange) table, row by row, with its lines.
    pub fn cells(&self) -> impl Iterator<Item = (Span, &[Line<S>])> {
        let mut rest = &self.lines[..];
        self.table.iter().flat_map(Table::cells).map(move |span| {
            let own;
            (own, rest) =
                rest.split_at(rest.partition_point(|line| line.cell <= Some(span.first())));
            (span, own)
        })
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

    /// Drops the grids that break a limit, arranges the other tables, and ends marks that continue nothing.
    pub fn settle(&mut self) {
        let mut cells = 0;
        for region in &mut self.regions {
            region
                .table
                .take_if(|table| table.check().is_err() || cells + table.cell_count() > MAX_CELLS);
            cells += region.table.as_ref().map_or(0, Table::cell_count);
            region.arrange();
        }
        let mut before = Vec::new();
        for line in self.lines_mut().filter(|line| !line.text.trim().is_empty()) {
            marks::end_strays(&mut line.marks, &line.text, &before);
            before = marks::at_end(&line.marks, &line.text);
        }
    }

    /// With each line's [reading text](marks::reading_text), for the formats that hold no word boxes.
    pub fn into_reading_text(mut self) -> Self {
        for line in self.lines_mut().filter(|line| !line.marks.is_empty()) {
            line.text = marks::reading_text(&line.text, &std::mem::take(&mut line.marks));
            line.words.clear();
        }
        self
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
        let shape = |Shape { bounds, outline }: Shape<S>| Shape {
            bounds: bounds.mapped(&point).clamped(size),
            outline: points(outline),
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
            kind: line.kind,
            marks: line.marks,
            cell: line.cell,
        };
        let region = |region: Region<S>| Region {
            kind: region.kind,
            shape: shape(region.shape),
            lines: region.lines.into_iter().map(line).collect(),
            table: region.table.map(|table| table.map(&point)),
        };
        Layout {
            size,
            regions: self.regions.into_iter().map(region).collect(),
        }
    }
}
