//! From the pieces of text on a page to its regions and lines, whichever network reads them.

use std::f32::consts::{FRAC_PI_2, PI};

use rayon::prelude::*;
use scribe_document::{
    geometry::{ImageSpace, Point, Rect, Size},
    layout::{Layout, Line, Region, Shape},
    table::{Ruling, Table},
};

use super::{blanks, page_number, strokes};
use crate::{
    Picture, Result, Stop,
    layout::{self, Found, Joining, Kind, Stroke},
    strip::Strip,
};

/// How many lines are read both ways up when a page's direction is in doubt.
const SAMPLE: usize = 3;
/// Print that is the right way up is read with more confidence than this.
const SURE: f32 = 0.9;
/// By how much more confidence a page must be read upside down to be taken so.
const CLEARLY: f32 = 0.1;
/// Below this, confidence says little: the script may be one that the model does not know.
const LEGIBLE: f32 = 0.8;

pub(crate) trait Reader: Sync {
    /// The line that stands in `strip`, which is given `shape`.
    fn read(
        &self,
        picture: Picture,
        strip: &Strip,
        shape: Shape<ImageSpace>,
    ) -> Result<Line<ImageSpace>>;
}

/// Its calls belong inside [`crate::Cores::run`].
pub(crate) struct Page<'a> {
    pub picture: Picture<'a>,
    pub reader: &'a dyn Reader,
    pub stop: &'a Stop,
}

impl Page<'_> {
    /// The page may lie on its side or upside down. Without a `joining`, it shows by itself which way its script runs.
    pub fn layout(&self, strips: &[Strip], joining: Option<Joining>) -> Result<Layout<ImageSpace>> {
        let upright = strips.iter().map(|piece| piece.facing(0.0));
        let lying: f32 = upright.map(|piece| piece.height - piece.length).sum();
        let direction = if lying > 0.0 { FRAC_PI_2 } else { 0.0 };
        let pieces = with_blanks(self.picture, strips);
        let strokes = strokes::find(self.picture, strips);
        let read_facing = |direction| {
            let joining = joining.unwrap_or_else(|| Joining {
                right_to_left: layout::runs_leftwards(strips, direction),
                ..Joining::default()
            });
            self.read_page(&pieces, &strokes, direction, joining)
        };
        let read = read_facing(direction)?;
        if self.is_upside_down(&read)? {
            read_facing(direction + PI)
        } else {
            Ok(read)
        }
    }

    /// One line for each shape, which it keeps.
    pub fn lines(&self, shapes: &[Shape<ImageSpace>]) -> Result<Vec<Line<ImageSpace>>> {
        let read = |shape| {
            self.stop.check()?;
            self.reader
                .read(self.picture, &Strip::of(shape), Shape::clone(shape))
        };
        shapes.par_iter().with_max_len(1).map(read).collect()
    }

    fn read_page(
        &self,
        pieces: &[Found],
        strokes: &[Stroke],
        direction: f32,
        joining: Joining,
    ) -> Result<Layout<ImageSpace>> {
        let size = self.picture.size();
        let blocks = layout::arrange(pieces, strokes, direction, size, joining);
        let strips: Vec<_> = blocks.iter().flat_map(|block| &block.lines).collect();
        let read = strips
            .par_iter()
            .with_max_len(1)
            .map(|strip| self.read_line(strip, direction));
        let mut read = read.collect::<Result<Vec<_>>>()?.into_iter();
        let mut of_block = |block: &layout::Block| {
            let mut lines: Vec<_> = read.by_ref().take(block.lines.len()).collect();
            lines.retain(|line| is_writing(line, block.kind));
            lines
        };
        let mut texts: Vec<_> = blocks
            .iter()
            .map(|block| (block, of_block(block)))
            .collect();
        texts.retain(|(_, lines)| !lines.is_empty());
        let number = match texts.first_mut() {
            Some((block, lines)) if block.kind == Kind::Text => self.take_page_number(lines)?,
            _ => None,
        };
        let regions = texts.into_iter().filter_map(|(block, lines)| {
            let mut region = region(block.kind.name(), lines)?;
            if let Some(grid) = &block.grid {
                set_table(&mut region, grid, size);
            }
            Some(region)
        });
        let number = number.and_then(|line| region("page-number", vec![line]));
        Ok(Layout {
            size,
            regions: regions.chain(number).collect(),
        })
    }

    /// Like a note in the margin, it is to follow the text that it stands beside, and not break into a sentence.
    fn take_page_number(
        &self,
        lines: &mut Vec<Line<ImageSpace>>,
    ) -> Result<Option<Line<ImageSpace>>> {
        let Some(found) = page_number::find(lines) else {
            return Ok(None);
        };
        let Some(rest) = found.rest else {
            return Ok(Some(lines.remove(found.index)));
        };
        let number = self.read(&found.number)?;
        if !number.text.contains(char::is_numeric) {
            return Ok(None);
        }
        lines[found.index] = self.read(&rest)?;
        Ok(Some(number))
    }

    /// A line across the page's direction, as along a margin, may run up or down.
    fn read_line(&self, strip: &Strip, direction: f32) -> Result<Line<ImageSpace>> {
        let line = self.read(strip)?;
        if (strip.angle - direction).cos() > 0.5 {
            return Ok(line);
        }
        let reversed = self.read(&strip.facing(strip.angle + PI))?;
        Ok(if reversed.confidence > line.confidence {
            reversed
        } else {
            line
        })
    }

    fn is_upside_down(&self, page: &Layout<ImageSpace>) -> Result<bool> {
        let mut longest: Vec<_> = page
            .lines()
            .map(|line| (Strip::of(&line.shape), line))
            .collect();
        longest.sort_by(|a, b| b.0.length.total_cmp(&a.0.length));
        longest.truncate(SAMPLE);
        let confidence =
            |line: &Line<ImageSpace>| line.confidence.unwrap_or(0.0) / longest.len() as f32;
        let as_read: f32 = longest.iter().map(|(_, line)| confidence(line)).sum();
        if as_read >= SURE {
            return Ok(false);
        }
        let reversed = longest
            .par_iter()
            .map(|(strip, _)| self.read(&strip.facing(strip.angle + PI)));
        Ok(reversed
            .map(|line| Ok(confidence(&line?)))
            .sum::<Result<f32>>()?
            > LEGIBLE.max(as_read + CLEARLY))
    }

    fn read(&self, strip: &Strip) -> Result<Line<ImageSpace>> {
        self.stop.check()?;
        self.reader
            .read(self.picture, strip, strip.shape(self.picture.size()))
    }
}

pub(crate) fn with_blanks(picture: Picture, strips: &[Strip]) -> Vec<Found> {
    let find = |strip| blanks::find(picture, strip);
    strips.par_iter().map(find).collect()
}

fn region(kind: &str, lines: Vec<Line<ImageSpace>>) -> Option<Region<ImageSpace>> {
    let bounds = lines.iter().map(|line| line.shape.bounds);
    let bounds = bounds.reduce(|a, b| a.union(b))?;
    Some(Region::new(kind.to_owned(), bounds.into(), lines))
}

/// One that is over a limit stays without a grid. Its lines are still in the order of its rows.
fn set_table(region: &mut Region<ImageSpace>, grid: &layout::Grid, size: Size<ImageSpace>) {
    let ruling = |ends: &Stroke| {
        let [from, to] =
            ends.map(|[x, y]| Point::new(x.round() as u32, y.round() as u32).clamped(size));
        Ruling { from, to }
    };
    let table = Table::new(
        grid.rows.iter().map(ruling).collect(),
        grid.columns.iter().map(ruling).collect(),
    );
    let ends = table.columns.iter().flat_map(|it| [it.from, it.to]);
    if let (Ok(()), Some(bounds)) = (table.check(), Rect::around(&Vec::from_iter(ends))) {
        region.shape = bounds.union(region.shape.bounds).clamped(size).into();
        region.table = Some(table);
    }
}

/// A hole, a stain or a tick is read as nothing, or as a doubtful sign or two. In a cell, a sign alone is to be expected.
fn is_writing(line: &Line<ImageSpace>, kind: Kind) -> bool {
    let (has_letter, is_sure) = (
        line.text.contains(char::is_alphanumeric),
        line.confidence > Some(LEGIBLE),
    );
    let is_entry = kind == Kind::Table && (is_sure || line.text.contains(char::is_numeric));
    line.text.chars().count() > 2 || has_letter && is_sure || is_entry
}
