//! What the commands that learn a hand or read with one have to load.

use std::{num::NonZeroUsize, path::Path};

use anyhow::Context;
use scribe_engines::{Base, Cores, Hand, HandModel};
use scribe_weights::{Folder, PPOCR};

/// On all cores, unless told how many.
pub fn base(weights: &Folder, cores: Option<NonZeroUsize>) -> anyhow::Result<Base> {
    weights.require([&PPOCR])?;
    let cores = cores.unwrap_or(scribe_worker::Options::default().concurrency);
    Ok(Base::load(&weights.of(&PPOCR), &Cores::new(cores))?)
}

/// The model in a file, if it is whole and was learnt on this base, and the engine that reads with it.
pub fn open(file: &Path, base: &Base) -> anyhow::Result<(HandModel, Hand)> {
    let opened =
        HandModel::open(file).and_then(|model| Ok((model.clone(), Hand::new(base, &model)?)));
    opened.with_context(|| file.display().to_string())
}
