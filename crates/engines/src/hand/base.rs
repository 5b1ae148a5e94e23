//! The weights that every hand starts from, and that its model needs in order to read.

use std::{path::Path, sync::Arc};

use crate::{
    Cores, EngineError, PpOcr, Result,
    network::{Grid, Layer, Network, Spare},
    ppocr::input::HEIGHT,
};

/// By how much a probability may differ between the file's own graph and the network that learns.
const TOLERANCE: f32 = 0.01;

/// PP-OCR, opened for learning and for reading with learnt hands. It takes about 100 MB, which clones share.
#[derive(Clone)]
pub struct Base(Arc<Loaded>);

struct Loaded {
    print: PpOcr,
    network: Network,
    layers: Vec<Layer>,
}

impl Base {
    /// From the folder that [`PpOcr::load`] takes. Only the architecture of PP-OCRv6 small can learn.
    pub fn load(folder: &Path, cores: &Cores) -> Result<Self> {
        let (print, file) = (PpOcr::load(folder, cores)?, folder.join("rec.onnx"));
        let other = || EngineError::weights(&file, "only PP-OCRv6 small can learn a hand");
        let (network, layers) = Network::load(&file).ok_or_else(other)?;

        // Layers of the same shapes could be wired in another way.
        let stripes = |at: usize| (at as f32 * 0.7).sin() * (at as f32 * 0.004).cos();
        let probe: Vec<_> = (0..3 * HEIGHT * 96).map(stripes).collect();
        let (wanted, mut spare) = (print.recogniser.odds(&probe)?, Spare::default());
        let line = interleaved(&probe, &mut spare);
        let found = cores.run(|| network.read_as_loaded(&layers, line, &mut spare));
        let agrees = |(found, wanted): (&f32, &f32)| (found.exp() - wanted).abs() < TOLERANCE;
        if found.len() != wanted.len() || !found.iter().zip(&wanted).all(agrees) {
            return Err(other());
        }
        Ok(Self(Arc::new(Loaded {
            print,
            network,
            layers,
        })))
    }

    /// The engine for print, so that a caller need not load it twice.
    pub fn print(&self) -> &PpOcr {
        &self.0.print
    }

    /// Names these weights, as [`HandModel::base`](crate::HandModel::base) does.
    pub fn digest(&self) -> &str {
        &self.0.network.digest
    }

    pub(crate) fn cores(&self) -> &Cores {
        &self.0.print.cores
    }

    pub(crate) fn network(&self) -> &Network {
        &self.0.network
    }

    /// Those that can learn, without the head, and the head.
    pub(crate) fn layers(&self) -> (&[Layer], &Layer) {
        let (head, body) = self.0.layers.split_last().expect("a network has a head");
        (body, head)
    }
}

/// The network's input, from three planes.
pub(crate) fn interleaved(planes: &[f32], spare: &mut Spare) -> Grid {
    let area = planes.len() / 3;
    let mut line = spare.grid([HEIGHT, area / HEIGHT, 3]);
    for (at, pixel) in line.as_chunks_mut::<3>().0.iter_mut().enumerate() {
        *pixel = [0, 1, 2].map(|plane| planes[plane * area + at]);
    }
    line
}
