//! PP-OCR: one network finds pieces of text, the layout step makes lines of them, and another network reads those.

mod alphabet;
mod blanks;
mod blobs;
mod detect;
mod graph;
mod recognise;
mod texture;

use std::{
    f32::consts::{FRAC_PI_2, PI},
    path::Path,
};

use detect::Detector;
use rayon::prelude::*;
use recognise::Recogniser;
use scribe_document::{
    geometry::ImageSpace,
    layout::{Layout, Line, Region, Shape},
};

use crate::{
    Cores, Picture, Result, Stop,
    layout::{self, Found},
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

pub struct PpOcr {
    cores: Cores,
    detector: Detector,
    recogniser: Recogniser,
}

impl PpOcr {
    /// From `det.onnx` and `rec.onnx`, with the alphabet in `rec.yml` or else in the graph's metadata.
    pub fn load(folder: &Path, cores: &Cores) -> Result<Self> {
        let detector = Detector::load(&folder.join("det.onnx"), cores)?;
        let recogniser =
            Recogniser::load(&folder.join("rec.onnx"), &folder.join("rec.yml"), cores)?;
        Ok(Self {
            cores: cores.clone(),
            detector,
            recogniser,
        })
    }

    /// The page may lie on its side or upside down.
    pub fn page(&self, picture: Picture, stop: &Stop) -> Result<Layout<ImageSpace>> {
        let strips = self.detector.find(picture, stop)?;
        let upright = |piece: &Strip| piece.facing(0.0);
        let lying: f32 = strips
            .iter()
            .map(upright)
            .map(|piece| piece.height - piece.length)
            .sum();
        let direction = if lying > 0.0 { FRAC_PI_2 } else { 0.0 };
        self.cores.run(|| {
            let pieces: Vec<_> = strips
                .par_iter()
                .map(|strip| blanks::find(picture, strip))
                .collect();
            let read = self.read_page(picture, &pieces, direction, stop)?;
            let turn_over = self.is_upside_down(picture, &read, stop)?;
            if turn_over {
                self.read_page(picture, &pieces, direction + PI, stop)
            } else {
                Ok(read)
            }
        })
    }

    /// One line for each shape, which it keeps.
    pub fn lines(
        &self,
        picture: Picture,
        shapes: &[Shape<ImageSpace>],
        stop: &Stop,
    ) -> Result<Vec<Line<ImageSpace>>> {
        let read = |shape| {
            self.recogniser
                .read(picture, &Strip::of(shape), Shape::clone(shape), stop)
        };
        self.cores
            .run(|| shapes.par_iter().with_max_len(1).map(read).collect())
    }

    fn read_page(
        &self,
        picture: Picture,
        pieces: &[Found],
        direction: f32,
        stop: &Stop,
    ) -> Result<Layout<ImageSpace>> {
        let size = picture.size();
        let blocks = layout::arrange(pieces, direction, size);
        let strips: Vec<_> = blocks.iter().flat_map(|block| &block.lines).collect();
        let read = strips
            .par_iter()
            .with_max_len(1)
            .map(|strip| self.read_line(picture, strip, direction, stop));
        let mut read = read.collect::<Result<Vec<_>>>()?.into_iter();
        let region = |block: &layout::Block| {
            let lines: Vec<_> = read
                .by_ref()
                .take(block.lines.len())
                .filter(is_writing)
                .collect();
            let bounds = lines
                .iter()
                .map(|line| line.shape.bounds)
                .reduce(|a, b| a.union(b))?;
            Some(Region {
                kind: block.kind.name().to_owned(),
                shape: bounds.into(),
                lines,
            })
        };
        Ok(Layout {
            size,
            regions: blocks.iter().filter_map(region).collect(),
        })
    }

    /// A line across the page's direction, as along a margin, may run up or down.
    fn read_line(
        &self,
        picture: Picture,
        strip: &Strip,
        direction: f32,
        stop: &Stop,
    ) -> Result<Line<ImageSpace>> {
        let line = self.read(picture, strip, stop)?;
        if (strip.angle - direction).cos() > 0.5 {
            return Ok(line);
        }
        let reversed = self.read(picture, &strip.facing(strip.angle + PI), stop)?;
        Ok(if reversed.confidence > line.confidence {
            reversed
        } else {
            line
        })
    }

    fn is_upside_down(
        &self,
        picture: Picture,
        page: &Layout<ImageSpace>,
        stop: &Stop,
    ) -> Result<bool> {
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
            .map(|(strip, _)| self.read(picture, &strip.facing(strip.angle + PI), stop));
        Ok(reversed
            .map(|line| Ok(confidence(&line?)))
            .sum::<Result<f32>>()?
            > LEGIBLE.max(as_read + CLEARLY))
    }

    fn read(&self, picture: Picture, strip: &Strip, stop: &Stop) -> Result<Line<ImageSpace>> {
        self.recogniser
            .read(picture, strip, strip.shape(picture.size()), stop)
    }
}

/// A hole, a stain or a tick is read as nothing, or as a doubtful sign or two.
fn is_writing(line: &Line<ImageSpace>) -> bool {
    line.text.chars().count() > 2
        || line.text.contains(char::is_alphanumeric) && line.confidence > Some(LEGIBLE)
}
