//! TrOCR: a vision transformer sees a line as a square, and a language model spells what it shows.

mod config;
mod decoder;
mod encoder;
mod layers;
mod tensors;
mod vocabulary;

use std::{
    path::Path,
    sync::{Mutex, PoisonError},
};

use config::Config;
use decoder::Decoder;
use encoder::Encoder;
use rayon::prelude::*;
use scribe_document::{
    geometry::ImageSpace,
    layout::{Line, Shape},
};
use tensors::Tensors;
use vocabulary::Vocabulary;

use crate::{Cores, Picture, Result, Stop, hundredths, picture::Planes, strip::Strip};

const PLANES: Planes = Planes {
    bands: [0, 1, 2],
    mean: [0.5; 3],
    deviation: [0.5; 3],
};
/// Lines that are spelled together. Each step reads all the decoder's weights once, however many lines there are.
const BATCH: usize = 16;
/// Of a range of 2. Shown paper with less contrast than this, the model invents a text.
const FAINTEST: f32 = 0.1;

pub struct TrOcr {
    cores: Cores,
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
    /// One batch at a time has every core, which bounds the memory.
    turn: Mutex<()>,
}

impl TrOcr {
    /// From `config.json`, `vocab.json` and `model.safetensors`.
    pub fn load(folder: &Path, cores: &Cores) -> Result<Self> {
        let config = Config::read(&folder.join("config.json"))?;
        let vocabulary = Vocabulary::read(&folder.join("vocab.json"))?;
        let tensors = Tensors::open(&folder.join("model.safetensors"))?;
        let (encoder, decoder) = cores.run(|| {
            rayon::join(
                || Encoder::load(&tensors, &config),
                || Decoder::load(&tensors, &config),
            )
        });
        Ok(Self {
            cores: cores.clone(),
            encoder: encoder?,
            decoder: decoder?,
            vocabulary,
            turn: Mutex::default(),
        })
    }

    /// One line for each shape, which it keeps. The model does not say where words are.
    pub fn lines(
        &self,
        picture: Picture,
        shapes: &[Shape<ImageSpace>],
        stop: &Stop,
    ) -> Result<Vec<Line<ImageSpace>>> {
        let mut lines = Vec::new();
        for batch in shapes.chunks(BATCH) {
            let _turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
            lines.extend(self.cores.run(|| self.batch(picture, batch, stop))?);
        }
        Ok(lines)
    }

    fn batch(
        &self,
        picture: Picture,
        shapes: &[Shape<ImageSpace>],
        stop: &Stop,
    ) -> Result<Vec<Line<ImageSpace>>> {
        let see = |shape| {
            let (strip, side) = (Strip::of(shape), self.encoder.side());
            let square = picture.cut(&strip, side, side, &PLANES);
            if is_bare(&square) {
                return Ok(None);
            }
            Ok(Some(self.decoder.begin(
                &self.encoder.encode(&square, stop)?,
                most_tokens(&strip),
            )))
        };
        let mut drafts = shapes
            .par_iter()
            .with_max_len(1)
            .map(see)
            .collect::<Result<Vec<_>>>()?;
        self.decoder
            .finish(drafts.iter_mut().flatten().collect(), stop)?;
        let line = |(shape, draft): (&Shape<ImageSpace>, Option<decoder::Draft>)| {
            let text = draft
                .as_ref()
                .map(|draft| self.vocabulary.spell(draft.tokens()))
                .unwrap_or_default();
            let confidence = draft
                .filter(|_| !text.is_empty())
                .map(|draft| hundredths(draft.confidence()));
            Line {
                confidence,
                ..Line::new(shape.clone(), text)
            }
        };
        Ok(shapes.iter().zip(drafts).map(line).collect())
    }
}

fn is_bare(planes: &[f32]) -> bool {
    planes.chunks(planes.len() / 3).all(|plane| {
        plane
            .iter()
            .all(|sample| (sample - plane[0]).abs() < FAINTEST)
    })
}

/// More than a line of this shape can hold. It ends a model that repeats itself.
fn most_tokens(strip: &Strip) -> usize {
    (12.0 + 4.0 * strip.length / strip.height).min(96.0) as usize
}
