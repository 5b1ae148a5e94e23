//! The language model, which adds the likeliest token to each line of a batch until all have ended.
//!
//! Attention to earlier tokens keeps their keys and values. Attention to the image keeps only the encoder's rows:
//! a line has far fewer tokens than patches, so the key and value weights are applied to each token's query and
//! answer instead of to every patch. The result is the same, for a fifth of the work and a sixteenth of the memory.

use rayon::prelude::*;

use super::{
    config::Config,
    layers::{FeedForward, Linear, Norm, Packed, attend, side_by_side, softmax, sum, tempered},
    tensors::Tensors,
};
use crate::{
    Result, Stop,
    network::{Peak, matrix},
};

const PREFIX: &str = "decoder.model.decoder";
const EPSILON: f32 = 1e-5;
/// The table of positions starts with two rows that are not used.
const FIRST_POSITION: usize = 2;

#[derive(Clone, Copy)]
struct Sizes {
    width: usize,
    heads: usize,
    /// The width of the encoder's rows.
    seen: usize,
}

pub(super) struct Decoder {
    sizes: Sizes,
    start: usize,
    end: usize,
    embeddings: Vec<f32>,
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    scores: Linear,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
    own_norm: Norm,
    image_query: Linear,
    /// For each head. The keys' bias would add the same to every score, so it is left out.
    image_keys: Vec<Packed>,
    image_values: Vec<Packed>,
    image_value_bias: Vec<f32>,
    image_out: Linear,
    image_norm: Norm,
    feed_forward: FeedForward,
    final_norm: Norm,
}

/// A line that is being spelled.
pub(super) struct Draft {
    patches: usize,
    image: Packed,
    image_transposed: Packed,
    /// The keys and values of its tokens, for each layer.
    past: Vec<[Vec<f32>; 2]>,
    tokens: Vec<usize>,
    most_tokens: usize,
    log_odds: f32,
}

impl Draft {
    pub fn tokens(&self) -> &[usize] {
        &self.tokens
    }

    /// The geometric mean of the chosen tokens' probabilities.
    pub fn confidence(&self) -> f32 {
        (self.log_odds / self.tokens.len() as f32).exp()
    }
}

impl Decoder {
    pub fn load(
        tensors: &Tensors,
        Config {
            encoder,
            decoder: config,
        }: &Config,
    ) -> Result<Self> {
        let (width, words) = (config.d_model, config.vocab_size);
        let sizes = Sizes {
            width,
            heads: config.decoder_attention_heads,
            seen: encoder.hidden_size,
        };
        let layer = |index| Layer::load(tensors, sizes, config.decoder_ffn_dim, index);
        let embeddings = format!("{PREFIX}.embed_tokens");
        let is_tied = !tensors.has("decoder.output_projection.weight");
        let positions = FIRST_POSITION + config.max_position_embeddings;
        Ok(Self {
            sizes,
            start: config.decoder_start_token_id,
            end: config.eos_token_id,
            scores: Linear::load(
                tensors,
                if is_tied {
                    &embeddings
                } else {
                    "decoder.output_projection"
                },
                width,
                words,
            )?,
            embeddings: tensors.read(&format!("{embeddings}.weight"), words, width)?,
            positions: tensors.read(
                &format!("{PREFIX}.embed_positions.weight"),
                positions,
                width,
            )?,
            norm: Norm::load(
                tensors,
                &format!("{PREFIX}.layernorm_embedding"),
                width,
                EPSILON,
            )?,
            layers: (0..config.decoder_layers)
                .into_par_iter()
                .map(layer)
                .collect::<Result<_>>()?,
        })
    }

    pub fn begin(&self, encoded: &[f32], most_tokens: usize) -> Draft {
        let Sizes { width, seen, .. } = self.sizes;
        let patches = encoded.len() / seen;
        let image = matrix(encoded, patches, seen, seen);
        Draft {
            patches,
            image: Packed::new(image),
            image_transposed: Packed::new(image.transposed()),
            past: vec![Default::default(); self.layers.len()],
            tokens: Vec::new(),
            most_tokens: most_tokens.min(self.positions.len() / width - FIRST_POSITION),
            log_odds: 0.0,
        }
    }

    /// A line that has ended leaves the batch.
    pub fn finish(&self, mut open: Vec<&mut Draft>, stop: &Stop) -> Result<()> {
        loop {
            open.retain(|draft| {
                draft.tokens.last() != Some(&self.end) && draft.tokens.len() < draft.most_tokens
            });
            if open.is_empty() {
                return Ok(());
            }
            stop.check()?;
            self.step(&mut open);
        }
    }

    fn step(&self, drafts: &mut [&mut Draft]) {
        let width = self.sizes.width;
        let embed = |draft: &&mut Draft| {
            let token =
                &self.embeddings[draft.tokens.last().unwrap_or(&self.start) * width..][..width];
            sum(
                token.to_vec(),
                &self.positions[(FIRST_POSITION + draft.tokens.len()) * width..],
            )
        };
        let mut rows = self.norm.apply(drafts.iter().flat_map(embed).collect());
        for (index, layer) in self.layers.iter().enumerate() {
            rows = layer
                .own_norm
                .apply(sum(layer.recall(&rows, drafts, index, self.sizes), &rows));
            rows = layer
                .image_norm
                .apply(sum(layer.look(&rows, drafts, self.sizes), &rows));
            rows = layer
                .final_norm
                .apply(sum(layer.feed_forward.apply(&rows), &rows));
        }
        let scores = self.scores.apply(&rows);
        for (scores, draft) in scores.chunks_exact(scores.len() / drafts.len()).zip(drafts) {
            let peak = Peak::of(scores);
            draft.tokens.push(peak.class);
            draft.log_odds += peak.probability(scores).ln();
        }
    }
}

impl Layer {
    fn load(
        tensors: &Tensors,
        Sizes { width, heads, seen }: Sizes,
        hidden: usize,
        index: usize,
    ) -> Result<Self> {
        let name = |part: &str| format!("{PREFIX}.layers.{index}.{part}");
        let linear = |part, inputs, outputs| Linear::load(tensors, &name(part), inputs, outputs);
        let norm = |part| Norm::load(tensors, &name(part), width, EPSILON);
        let by_head = |part, transposed: bool| -> Result<_> {
            let weights = tensors.read(&name(part), width, seen)?;
            let heads = weights
                .chunks_exact(width / heads * seen)
                .map(|head| matrix(head, width / heads, seen, seen));
            Ok(heads
                .map(|head| Packed::new(if transposed { head.transposed() } else { head }))
                .collect())
        };
        Ok(Self {
            query: linear("self_attn.q_proj", width, width)?,
            key: linear("self_attn.k_proj", width, width)?,
            value: linear("self_attn.v_proj", width, width)?,
            out: linear("self_attn.out_proj", width, width)?,
            own_norm: norm("self_attn_layer_norm")?,
            image_query: linear("encoder_attn.q_proj", width, width)?,
            image_keys: by_head("encoder_attn.k_proj.weight", false)?,
            image_values: by_head("encoder_attn.v_proj.weight", true)?,
            image_value_bias: tensors.read(&name("encoder_attn.v_proj.bias"), 1, width)?,
            image_out: linear("encoder_attn.out_proj", width, width)?,
            image_norm: norm("encoder_attn_layer_norm")?,
            feed_forward: FeedForward(linear("fc1", width, hidden)?, linear("fc2", hidden, width)?),
            final_norm: norm("final_layer_norm")?,
        })
    }

    /// Attention to the line's own tokens, as layer `index`.
    fn recall(
        &self,
        rows: &[f32],
        drafts: &mut [&mut Draft],
        index: usize,
        sizes: Sizes,
    ) -> Vec<f32> {
        let Sizes { width, heads, .. } = sizes;
        let queries = tempered(self.query.apply(rows), width / heads);
        let (new_keys, new_values) = (self.key.apply(rows), self.value.apply(rows));
        let answers = drafts
            .par_iter_mut()
            .enumerate()
            .flat_map_iter(|(line, draft)| {
                let ([keys, values], row) =
                    (&mut draft.past[index], line * width..(line + 1) * width);
                keys.extend_from_slice(&new_keys[row.clone()]);
                values.extend_from_slice(&new_values[row.clone()]);
                attend(&queries[row], keys, values, width, heads)
            });
        self.out.apply(&answers.collect::<Vec<_>>())
    }

    /// Attention to the line's image.
    fn look(
        &self,
        rows: &[f32],
        drafts: &[&mut Draft],
        Sizes { width, heads, seen }: Sizes,
    ) -> Vec<f32> {
        let (lines, size) = (drafts.len(), width / heads);
        let queries = tempered(self.image_query.apply(rows), size);
        let ask = |(head, keys): (usize, &Packed)| {
            keys.times(matrix(&queries[head * size..], lines, size, width))
        };
        let asked = side_by_side(
            &self
                .image_keys
                .par_iter()
                .enumerate()
                .map(ask)
                .collect::<Vec<_>>(),
            seen,
        );
        let find = |(draft, asked): (&&mut Draft, &[f32])| {
            let shares = softmax(
                draft
                    .image_transposed
                    .times(matrix(asked, heads, seen, seen)),
                draft.patches,
            );
            draft
                .image
                .times(matrix(&shares, heads, draft.patches, draft.patches))
        };
        let found = drafts
            .par_iter()
            .zip(asked.par_chunks(heads * seen))
            .map(find)
            .collect::<Vec<_>>()
            .concat();
        let answer = |(head, values): (usize, &Packed)| {
            values.times(matrix(&found[head * seen..], lines, seen, heads * seen))
        };
        let answers = side_by_side(
            &self
                .image_values
                .par_iter()
                .enumerate()
                .map(answer)
                .collect::<Vec<_>>(),
            size,
        );
        // The shares sum to one, so the values' bias passes through unchanged.
        self.image_out
            .apply(&sum(answers, &self.image_value_bias.repeat(lines)))
    }
}
