//! PP-OCR: one network finds pieces of text, the layout step makes lines of them, and another network reads those.

mod alphabet;
mod blanks;
pub(crate) mod blobs;
mod detect;
mod frame;
mod graph;
pub(crate) mod input;
mod low_quotes;
pub(crate) mod page;
mod page_number;
mod recognise;
pub(crate) mod small;
mod spacing;
pub(crate) mod spelling;
pub(crate) mod strokes;
mod texture;

use std::path::Path;

use detect::Detector;
use page::Page;
use recognise::Recogniser;
use scribe_document::{
    geometry::ImageSpace,
    layout::{Layout, Line, Shape},
};

use crate::{Cores, Picture, Result, Stop};

pub struct PpOcr {
    pub(crate) cores: Cores,
    pub(crate) detector: Detector,
    pub(crate) recogniser: Recogniser,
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
        let strips = self.detector.survey(picture, stop)?.pieces(blobs::MARKED)?;
        let page = Page {
            picture,
            reader: &self.recogniser,
            stop,
        };
        self.cores.run(|| page.layout(&strips, None))
    }

    /// One line for each shape, which it keeps.
    pub fn lines(
        &self,
        picture: Picture,
        shapes: &[Shape<ImageSpace>],
        stop: &Stop,
    ) -> Result<Vec<Line<ImageSpace>>> {
        let page = Page {
            picture,
            reader: &self.recogniser,
            stop,
        };
        self.cores.run(|| page.lines(shapes))
    }
}
