//! The safetensors file that holds a model or a checkpoint: its numbers, a description in JSON, and their checksum.

use std::collections::HashMap;

use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{EngineError, Result, network::Layer};

const FORMAT: &str = "format";
const NUMBERS: &str = "numbers";
const DESCRIPTION: &str = "description";
const CHECKSUM: &str = "sha256";
/// The header lists three tensors.
const MAX_HEADER_BYTES: u64 = 4096;
const MAX_DESCRIPTION_BYTES: usize = 4 << 20;

pub(crate) struct Container {
    /// In messages.
    pub kind: &'static str,
    /// In the metadata, with a slash and the version.
    pub name: &'static str,
    pub version: u32,
    pub max_bytes: usize,
}

impl Container {
    pub fn write<'a>(
        &self,
        description: &impl Serialize,
        numbers: impl Iterator<Item = &'a [f32]>,
    ) -> Vec<u8> {
        let description = serde_json::to_vec(description).expect("a description is plain data");
        let numbers: Vec<_> = numbers
            .flatten()
            .flat_map(|number| number.to_le_bytes())
            .collect();
        let checksum = checksum(&description, &numbers);
        let tensors = [
            (NUMBERS, Dtype::F32, numbers.len() / 4, &numbers[..]),
            (DESCRIPTION, Dtype::U8, description.len(), &description),
            (CHECKSUM, Dtype::U8, checksum.len(), &checksum),
        ];
        let views = tensors.map(|(name, kind, count, bytes)| {
            (
                name,
                TensorView::new(kind, vec![count], bytes).expect("the sizes match"),
            )
        });
        let format = format!("{}/{}", self.name, self.version);
        safetensors::serialize(views, Some(HashMap::from([(FORMAT.into(), format)])))
            .expect("the header is small")
    }

    pub fn read<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(T, Vec<f32>)> {
        if bytes.len() > self.max_bytes {
            let limit = self.max_bytes >> 20;
            return Err(self.unusable(format!("it is larger than the limit of {limit} MiB")));
        }
        let foreign = || self.unusable(format!("it is not a {} of Scribe's", self.kind));
        let header = bytes
            .first_chunk()
            .map(|&length| u64::from_le_bytes(length));
        header
            .filter(|&length| length <= MAX_HEADER_BYTES)
            .ok_or_else(foreign)?;
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|_| self.damaged())?;
        let format = header
            .metadata()
            .as_ref()
            .and_then(|notes| notes.get(FORMAT));
        let version = format.and_then(|it| {
            it.strip_prefix(self.name)?
                .strip_prefix('/')?
                .parse::<u32>()
                .ok()
        });
        let (version, known) = (version.ok_or_else(foreign)?, self.version);
        if version != known {
            return Err(self.unusable(format!(
                "it has format {version}, and this version of Scribe reads format {known}"
            )));
        }

        let tensors = SafeTensors::deserialize(bytes).map_err(|_| self.damaged())?;
        let part = |name| Ok(tensors.tensor(name).map_err(|_| self.damaged())?.data());
        let (description, numbers) = (part(DESCRIPTION)?, part(NUMBERS)?);
        if description.len() > MAX_DESCRIPTION_BYTES
            || part(CHECKSUM)? != checksum(description, numbers)
        {
            return Err(self.damaged());
        }
        let numbers = numbers.as_chunks().0.iter();
        let numbers: Vec<_> = numbers.map(|&number| f32::from_le_bytes(number)).collect();
        let description = serde_json::from_slice(description).ok();
        let description = description.filter(|_| numbers.iter().all(|number| number.is_finite()));
        Ok((description.ok_or_else(|| self.damaged())?, numbers))
    }

    /// Overwrites the layers with the numbers, if there are just enough.
    pub fn fill<'a>(
        &self,
        layers: impl Iterator<Item = &'a mut Layer>,
        mut numbers: &[f32],
    ) -> Result<()> {
        let layers: Vec<_> = layers.collect();
        if layers.iter().map(|layer| layer.values.len()).sum::<usize>() != numbers.len() {
            return Err(self.damaged());
        }
        for layer in layers {
            let (own, rest) = numbers.split_at(layer.values.len());
            layer.values.copy_from_slice(own);
            numbers = rest;
        }
        Ok(())
    }

    pub fn damaged(&self) -> EngineError {
        self.unusable("it is damaged or cut off")
    }

    pub fn unusable(&self, problem: impl Into<String>) -> EngineError {
        EngineError::Unusable {
            kind: self.kind,
            problem: problem.into(),
        }
    }
}

fn checksum(description: &[u8], numbers: &[u8]) -> [u8; 32] {
    Sha256::new()
        .chain_update(description)
        .chain_update(numbers)
        .finalize()
        .into()
}
