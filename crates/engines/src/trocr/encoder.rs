//! The vision transformer. Most of a line's time is spent here.

use rayon::prelude::*;

use super::{
    config::{Config, EncoderConfig},
    layers::{FeedForward, Linear, Norm, attend, sum, tempered},
    tensors::Tensors,
};
use crate::{Result, Stop};

pub(super) struct Encoder {
    side: usize,
    patch: usize,
    width: usize,
    heads: usize,
    projection: Linear,
    /// The row that goes before the patches.
    class: Vec<f32>,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
}

struct Layer {
    before: Norm,
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
    after: Norm,
    feed_forward: FeedForward,
}

impl Encoder {
    pub fn load(
        tensors: &Tensors,
        Config {
            encoder: config, ..
        }: &Config,
    ) -> Result<Self> {
        let (side, patch, width) = (config.image_size, config.patch_size, config.hidden_size);
        let layers = (0..config.num_hidden_layers)
            .into_par_iter()
            .map(|index| Layer::load(tensors, config, index));
        let projection = "encoder.embeddings.patch_embeddings.projection";
        Ok(Self {
            side,
            patch,
            width,
            heads: config.num_attention_heads,
            projection: Linear::load(tensors, projection, 3 * patch * patch, width)?,
            class: tensors.read("encoder.embeddings.cls_token", 1, width)?,
            positions: tensors.read(
                "encoder.embeddings.position_embeddings",
                1 + (side / patch).pow(2),
                width,
            )?,
            layers: layers.collect::<Result<_>>()?,
            norm: Norm::load(tensors, "encoder.layernorm", width, config.layer_norm_eps)?,
        })
    }

    /// Of the square that it takes.
    pub fn side(&self) -> usize {
        self.side
    }

    pub fn encode(&self, planes: &[f32], stop: &Stop) -> Result<Vec<f32>> {
        let mut rows = sum(
            [
                &self.class[..],
                &self.projection.apply(&self.patches(planes)),
            ]
            .concat(),
            &self.positions,
        );
        for layer in &self.layers {
            stop.check()?;
            let normal = layer.before.apply(rows.clone());
            let queries = tempered(layer.query.apply(&normal), self.width / self.heads);
            let seen = attend(
                &queries,
                &layer.key.apply(&normal),
                &layer.value.apply(&normal),
                self.width,
                self.heads,
            );
            rows = sum(rows, &layer.out.apply(&seen));
            let thought = layer.feed_forward.apply(&layer.after.apply(rows.clone()));
            rows = sum(rows, &thought);
        }
        Ok(self.norm.apply(rows))
    }

    /// A row for each patch, with its three planes one after the other.
    fn patches(&self, planes: &[f32]) -> Vec<f32> {
        let (side, patch, mut rows) = (self.side, self.patch, Vec::with_capacity(planes.len()));
        for top in (0..side).step_by(patch) {
            for left in (0..side).step_by(patch) {
                for plane in planes.chunks_exact(side * side) {
                    (top..top + patch)
                        .for_each(|y| rows.extend_from_slice(&plane[y * side + left..][..patch]));
                }
            }
        }
        rows
    }
}

impl Layer {
    fn load(tensors: &Tensors, config: &EncoderConfig, index: usize) -> Result<Self> {
        let (width, hidden) = (config.hidden_size, config.intermediate_size);
        let name = |part: &str| format!("encoder.encoder.layer.{index}.{part}");
        let linear = |part, inputs, outputs| Linear::load(tensors, &name(part), inputs, outputs);
        let norm = |part| Norm::load(tensors, &name(part), width, config.layer_norm_eps);
        Ok(Self {
            before: norm("layernorm_before")?,
            query: linear("attention.attention.query", width, width)?,
            key: linear("attention.attention.key", width, width)?,
            value: linear("attention.attention.value", width, width)?,
            out: linear("attention.output.dense", width, width)?,
            after: norm("layernorm_after")?,
            feed_forward: FeedForward(
                linear("intermediate.dense", width, hidden)?,
                linear("output.dense", hidden, width)?,
            ),
        })
    }
}
