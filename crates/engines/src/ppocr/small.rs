//! The recogniser of PP-OCRv6 small on Scribe's own network, which reads faster than its graph and can learn.

use std::path::Path;

use super::{
    frame::Frame,
    graph::Graph,
    input::{HEIGHT, interleaved},
};
use crate::{
    Cores, Result,
    network::{Layer, Network, Spare, normalised},
};

/// By how much a probability may differ between the file's own graph and the network.
const TOLERANCE: f32 = 0.01;

pub(crate) struct Small {
    pub network: Network,
    /// Those that can learn. The last is the head.
    pub layers: Vec<Layer>,
}

impl Small {
    /// `None` if the file, whose `graph` this is, holds another kind of recogniser.
    pub(super) fn load(file: &Path, graph: &Graph, cores: &Cores) -> Result<Option<Self>> {
        let Some((network, layers)) = Network::load(file) else {
            return Ok(None);
        };
        // Layers of the same shapes could be wired in another way.
        let stripes = |at: usize| (at as f32 * 0.7).sin() * (at as f32 * 0.004).cos();
        let probe: Vec<_> = (0..3 * HEIGHT * 96).map(stripes).collect();
        let (([_, _, _], wanted), mut spare) = (graph.run(&probe, 96, HEIGHT)?, Spare::default());
        let line = interleaved(&probe, &mut spare);
        let found = normalised(cores.run(|| network.scores_as_loaded(&layers, line, &mut spare)));
        let agrees = |(found, wanted): (&f32, &f32)| (found.exp() - wanted).abs() < TOLERANCE;
        let is_alike = found.len() == wanted.len() && found.iter().zip(&wanted).all(agrees);
        Ok(is_alike.then_some(Self { network, layers }))
    }

    /// Memory is not kept for the next line, since the detector needs it meanwhile.
    pub(super) fn frames(&self, planes: &[f32]) -> Vec<Frame> {
        let spare = &mut Spare::default();
        let line = interleaved(planes, spare);
        let scores = self.network.scores_as_loaded(&self.layers, line, spare);
        let frames = scores.chunks_exact(scores.channels);
        frames.map(Frame::of_scores).collect()
    }
}
