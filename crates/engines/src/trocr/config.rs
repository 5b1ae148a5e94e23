//! The sizes of a model, from the `config.json` that the transformers library writes.

use std::{fs, path::Path};

use serde::Deserialize;

use crate::{EngineError, Result};

#[derive(Deserialize)]
pub(super) struct Config {
    pub encoder: EncoderConfig,
    pub decoder: DecoderConfig,
}

#[derive(Deserialize)]
pub(super) struct EncoderConfig {
    model_type: String,
    hidden_act: String,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub image_size: usize,
    pub patch_size: usize,
    pub layer_norm_eps: f32,
}

#[derive(Deserialize)]
pub(super) struct DecoderConfig {
    model_type: String,
    activation_function: String,
    scale_embedding: bool,
    pub d_model: usize,
    pub decoder_ffn_dim: usize,
    pub decoder_layers: usize,
    pub decoder_attention_heads: usize,
    pub max_position_embeddings: usize,
    pub vocab_size: usize,
    pub decoder_start_token_id: usize,
    pub eos_token_id: usize,
}

impl Config {
    pub fn read(file: &Path) -> Result<Self> {
        let json = fs::read(file).map_err(|error| EngineError::weights(file, error))?;
        let config: Self =
            serde_json::from_slice(&json).map_err(|error| EngineError::weights(file, error))?;
        let Self { encoder, decoder } = &config;
        let kinds = [
            &encoder.model_type,
            &encoder.hidden_act,
            &decoder.model_type,
            &decoder.activation_function,
        ];
        let divides = |part: usize, whole: usize| whole > 0 && whole.is_multiple_of(part);
        let usable = kinds == ["vit", "gelu", "trocr", "gelu"]
            && !decoder.scale_embedding
            && divides(encoder.num_attention_heads, encoder.hidden_size)
            && divides(encoder.patch_size, encoder.image_size)
            && divides(decoder.decoder_attention_heads, decoder.d_model)
            && decoder.decoder_start_token_id < decoder.vocab_size;
        if usable {
            Ok(config)
        } else {
            Err(EngineError::weights(
                file,
                "it is not built like trocr-base-handwritten",
            ))
        }
    }
}
