//! The weights that every hand starts from, and that its model needs in order to read.

use std::{path::Path, sync::Arc};

use crate::{
    Cores, EngineError, PpOcr, Result,
    network::{Layer, Network},
    ppocr::small::Small,
};

/// PP-OCR, opened for learning and for reading with learnt hands. Clones share the weights.
#[derive(Clone)]
pub struct Base(Arc<Loaded>);

struct Loaded {
    print: PpOcr,
    small: Arc<Small>,
}

impl Base {
    /// From the folder that [`PpOcr::load`] takes. Only the architecture of PP-OCRv6 small can learn.
    pub fn load(folder: &Path, cores: &Cores) -> Result<Self> {
        let print = PpOcr::load(folder, cores)?;
        let small = print.recogniser.small().ok_or_else(|| {
            EngineError::weights(
                &folder.join("rec.onnx"),
                "only PP-OCRv6 small can learn a hand",
            )
        })?;
        Ok(Self(Arc::new(Loaded { print, small })))
    }

    /// The engine for print, so that a caller need not load it twice.
    pub fn print(&self) -> &PpOcr {
        &self.0.print
    }

    /// Names these weights, in the models that are learnt on them.
    pub(crate) fn digest(&self) -> &str {
        &self.network().digest
    }

    pub(crate) fn cores(&self) -> &Cores {
        &self.0.print.cores
    }

    pub(crate) fn network(&self) -> &Network {
        &self.0.small.network
    }

    /// Those that can learn, without the head, and the head.
    pub(crate) fn layers(&self) -> (&[Layer], &Layer) {
        let (head, body) = self
            .0
            .small
            .layers
            .split_last()
            .expect("a network has a head");
        (body, head)
    }
}
