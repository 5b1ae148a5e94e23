//! Reads with a learnt hand.

use scribe_document::{
    geometry::ImageSpace,
    layout::{Layout, Line, Shape},
};

use super::{
    base::Base,
    decoder::{Decoder, Decoding},
    finding::Finding,
    model::HandModel,
};
use crate::{
    EngineError, Picture, Result, Stop,
    network::{Layer, Spares},
    ppocr::{
        input::{HEIGHT, PLANES, interleaved, width_of},
        page::{Page, Reader},
        spelling::Spelling,
    },
    strip::Strip,
    track::Track,
};

/// An engine with the calls of [`PpOcr`](crate::PpOcr).
pub struct Hand {
    base: Base,
    layers: Vec<Layer>,
    decoder: Decoder,
    decoding: Decoding,
    finding: Finding,
    spares: Spares,
}

impl Hand {
    /// Fails with [`EngineError::Unusable`] if the model was learnt on another base.
    pub fn new(base: &Base, model: &HandModel) -> Result<Self> {
        let description = &model.description;
        let texts = if model.uses_ngram() {
            &description.texts[..]
        } else {
            &[]
        };
        Ok(Self {
            base: base.clone(),
            layers: model.layers(base)?,
            decoder: Decoder::new(description.alphabet.clone(), texts),
            decoding: description.decoding,
            finding: description.finding,
            spares: Spares::default(),
        })
    }

    /// The page may lie on its side or upside down.
    pub fn page(&self, picture: Picture, stop: &Stop) -> Result<Layout<ImageSpace>> {
        let detector = &self.base.print().detector;
        let mut map = detector.survey(picture, stop)?;
        if let Some(height) = self.finding.height {
            map = detector.refocus(picture, &map, height, stop)?;
        }
        let strips = map.pieces(self.finding.marked)?;
        let page = Page {
            picture,
            reader: self,
            stop,
        };
        self.base
            .cores()
            .run(|| page.layout(&strips, Some(self.finding.joining)))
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
            reader: self,
            stop,
        };
        self.base.cores().run(|| page.lines(shapes))
    }

    /// Of a straightened line in three planes.
    pub(crate) fn spell(&self, planes: &[f32]) -> Result<Spelling> {
        let odds = self.spares.lend(|spare| {
            let line = interleaved(planes, spare);
            self.base.network().read(&self.layers, line, spare)
        });
        if odds.iter().any(|odd| !odd.is_finite()) {
            return Err(EngineError::model("its numbers overflow; learn it again"));
        }
        Ok(self.decoder.spell(&odds, self.decoding))
    }
}

impl Reader for Hand {
    fn read(
        &self,
        picture: Picture,
        strip: &Strip,
        shape: Shape<ImageSpace>,
    ) -> Result<Line<ImageSpace>> {
        let track = Track::follow(picture, strip);
        let size = [width_of(&track.straightened()), HEIGHT];
        let spelling = self.spell(&track.cut(picture, size, 0, &PLANES))?;
        Ok(spelling.line(&track, shape, picture.size()))
    }
}
