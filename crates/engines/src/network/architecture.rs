//! How the layers of PP-OCRv6 small are put together, and which of them learn.

use std::{path::Path, vec};

use rten_simd::SimdOp;
use rten_vecmath::LogSoftmax;
use sha2::{Digest, Sha256};

use super::{
    activation::Activation::{Gelu, HardSigmoid, Relu, Silu},
    attention::Attention,
    backward::Backward,
    ctc,
    depthwise::Depthwise,
    forward::Forward,
    grid::{Grid, Spare},
    layer::Layer,
    moments::Moments,
    norm::Norm,
    onnx, stem,
    step::Step::{self, Activate},
};

/// Columns for each frame. The original has twice as many, too few frames for a cramped hand.
pub(crate) const STRIDE: usize = 4;
const NECK: usize = 120;
const HEADS: usize = 8;

#[derive(Clone, Copy)]
enum Block {
    Plain,
    Gated,
    /// Halves the height and doubles the channels.
    Halving,
}

use Block::{Gated, Halving, Plain};

const FROZEN_BLOCKS: [Block; 3] = [Gated, Plain, Plain];
const LEARNING_BLOCKS: [Block; 10] = [
    Halving, Gated, Plain, Gated, Plain, Gated, Plain, Halving, Gated, Plain,
];

/// The part that never changes. Each call is given the layers that learn, of which the last is the head.
pub(crate) struct Network {
    stem: Vec<Layer>,
    frozen_layers: Vec<Layer>,
    frozen: Vec<Step>,
    learning: Vec<Step>,
    /// SHA-256 of all the numbers that it was loaded with, however the file packed them.
    pub digest: String,
}

impl Network {
    /// With the layers that learn. `None` if the file holds another kind of network.
    pub fn load(file: &Path) -> Option<(Self, Vec<Layer>)> {
        let weights = onnx::read(file)?;
        let mut digest = Sha256::new();
        let layers = weights.layers.iter().map(|layer| &layer.values);
        for values in layers.chain(&weights.norms) {
            let bytes: Vec<_> = values.iter().flat_map(|it| it.to_le_bytes()).collect();
            digest.update(bytes);
        }
        let mut parts = Parts {
            layers: weights.layers.into_iter(),
            norms: weights.norms.into_iter(),
            taken: Vec::new(),
            channels: 96,
        };
        for [inputs, outputs] in stem::SHAPES {
            parts.take(inputs, outputs, false)?;
        }
        let stem = std::mem::take(&mut parts.taken);
        let mut frozen = vec![parts.dense(48, 96)?, Activate(Relu)];
        frozen.extend(parts.blocks(&FROZEN_BLOCKS)?);
        let frozen_layers = std::mem::take(&mut parts.taken);
        let mut learning = parts.blocks(&LEARNING_BLOCKS)?;
        learning.extend([Step::Pool(1), parts.neck()?]);
        let classes = parts.layers.as_slice().last()?.outputs;
        learning.push(parts.dense(NECK, classes)?);
        let network = Self {
            stem,
            frozen_layers,
            frozen,
            learning,
            digest: hex::encode(digest.finalize()),
        };
        (parts.layers.len() == 0).then_some((network, parts.taken))
    }

    /// For each frame, the logarithm of each class's probability. The line is 48 high, and a multiple of 8 wide.
    pub fn read(&self, layers: &[Layer], line: Grid, spare: &mut Spare) -> Vec<f32> {
        let scores = normalised(self.scores(&self.learning, layers, line, spare));
        let odds = scores.to_vec();
        spare.recycle(scores);
        odds
    }

    /// Before they are [`normalised`], and with half as many frames, as the file's own graph reads.
    pub fn scores_as_loaded(&self, layers: &[Layer], line: Grid, spare: &mut Spare) -> Grid {
        let widen = |step: &Step| match step {
            Step::Pool(_) => Step::Pool(2),
            other => other.clone(),
        };
        let steps: Vec<_> = self.learning.iter().map(widen).collect();
        self.scores(&steps, layers, line, spare)
    }

    pub fn observe(
        &self,
        layers: &[Layer],
        line: Grid,
        moments: &mut [Moments],
        spare: &mut Spare,
    ) {
        let features = self.features(line, spare);
        let mut forward = Forward::new(layers, spare);
        forward.moments = Some(moments);
        let scores = forward.run(&self.learning, features);
        spare.recycle(scores);
    }

    /// Answers the line's CTC loss, and writes its gradient. `None` if the labels do not fit into the frames.
    pub fn learn(
        &self,
        layers: &[Layer],
        line: Grid,
        labels: &[u16],
        gradients: &mut [Layer],
        spare: &mut Spare,
    ) -> Option<f32> {
        let features = self.features(line, spare);
        differentiate(&self.learning, layers, features, labels, gradients, spare)
    }

    fn scores(&self, steps: &[Step], layers: &[Layer], line: Grid, spare: &mut Spare) -> Grid {
        let features = self.features(line, spare);
        Forward::new(layers, spare).run(steps, features)
    }

    fn features(&self, line: Grid, spare: &mut Spare) -> Grid {
        let quartered = stem::run(&self.stem, line, spare);
        Forward::new(&self.frozen_layers, spare).run(&self.frozen, quartered)
    }
}

pub(super) fn differentiate(
    steps: &[Step],
    layers: &[Layer],
    input: Grid,
    labels: &[u16],
    gradients: &mut [Layer],
    spare: &mut Spare,
) -> Option<f32> {
    let mut kept = Vec::new();
    let mut forward = Forward::new(layers, spare);
    forward.kept = Some(&mut kept);
    let mut scores = normalised(forward.run(steps, input));
    let classes = scores.channels;
    let loss = ctc::differentiate(&mut scores, classes, labels)?;
    let mut backward = Backward {
        layers,
        gradients,
        spare,
        kept,
    };
    let of_input = backward.run(steps, scores);
    spare.recycle(of_input);
    Some(loss)
}

/// The logarithms of the probabilities that the scores stand for.
pub(crate) fn normalised(mut scores: Grid) -> Grid {
    let classes = scores.channels;
    for frame in scores.chunks_exact_mut(classes) {
        LogSoftmax::new_mut(frame).dispatch();
    }
    scores
}

/// Hands out a file's layers in their order, as long as they have the shapes that are asked for.
struct Parts {
    layers: vec::IntoIter<Layer>,
    norms: vec::IntoIter<Vec<f32>>,
    taken: Vec<Layer>,
    /// Of the last block's output.
    channels: usize,
}

impl Parts {
    fn take(&mut self, inputs: usize, outputs: usize, is_depthwise: bool) -> Option<usize> {
        let fits = |it: &Layer| {
            (it.inputs(), it.outputs, it.is_depthwise) == (inputs, outputs, is_depthwise)
        };
        self.taken.push(self.layers.next().filter(fits)?);
        Some(self.taken.len() - 1)
    }

    fn dense(&mut self, inputs: usize, outputs: usize) -> Option<Step> {
        self.take(inputs, outputs, false).map(Step::Dense)
    }

    fn depthwise(&mut self, channels: usize, [height, width, stride]: [usize; 3]) -> Option<Step> {
        let window = Depthwise {
            height,
            width,
            stride,
        };
        Some(Step::Depthwise(
            self.take(height * width, channels, true)?,
            window,
        ))
    }

    fn norm(&mut self, epsilon: f32) -> Option<Step> {
        let mut next = || self.norms.next().filter(|part| part.len() == NECK);
        Some(Step::Norm(Norm {
            scale: next()?,
            shift: next()?,
            epsilon,
        }))
    }

    fn blocks(&mut self, blocks: &[Block]) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        for block in blocks {
            let (channels, stride) = (self.channels, if let Halving = block { 2 } else { 1 });
            steps.push(self.depthwise(channels, [3, 3, stride])?);
            if let Gated = block {
                steps.push(Step::Gate(vec![
                    self.dense(channels, channels / 4)?,
                    Activate(Relu),
                    self.dense(channels / 4, channels)?,
                    Activate(HardSigmoid),
                ]));
            }
            self.channels *= stride;
            let mixer = vec![
                self.dense(channels, 2 * channels)?,
                Activate(Gelu),
                self.dense(2 * channels, self.channels)?,
            ];
            match block {
                Halving => steps.extend(mixer),
                Plain | Gated => steps.push(residual(mixer)),
            }
        }
        Some(steps)
    }

    fn neck(&mut self) -> Option<Step> {
        let short_cut = vec![self.dense(self.channels, NECK)?, Activate(Silu)];
        let mut long_way = vec![
            self.dense(self.channels, NECK)?,
            Activate(Silu),
            residual(vec![self.depthwise(NECK, [1, 7, 1])?, Activate(Silu)]),
        ];
        for _ in 0..2 {
            long_way.push(residual(vec![
                self.norm(1e-5)?,
                self.dense(NECK, 3 * NECK)?,
                Step::Attend(Attention {
                    heads: HEADS,
                    size: NECK / HEADS,
                }),
                self.dense(NECK, NECK)?,
            ]));
            long_way.push(residual(vec![
                self.norm(1e-5)?,
                self.dense(NECK, 2 * NECK)?,
                Activate(Silu),
                self.dense(2 * NECK, NECK)?,
            ]));
        }
        long_way.push(self.norm(1e-6)?);
        Some(Step::Sum(short_cut, long_way))
    }
}

fn residual(steps: Vec<Step>) -> Step {
    Step::Sum(steps, Vec::new())
}
