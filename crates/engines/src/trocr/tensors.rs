//! A safetensors file. Tensors are read one at a time, so that loading takes little more memory than the model.

use std::{
    collections::HashMap,
    fs::File,
    io,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use crate::{EngineError, Result};

const MAX_HEADER_BYTES: u64 = 16 << 20;
const CHUNK_BYTES: usize = 256 << 10;

/// The header's `__metadata__` has none of these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

pub(super) struct Tensors {
    path: PathBuf,
    file: File,
    entries: HashMap<String, Entry>,
    /// Where in the file the values are.
    data: std::ops::Range<u64>,
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let (file, mut length) = (File::open(path)?, [0; 8]);
            file.read_exact_at(&mut length, 0)?;
            let length = u64::from_le_bytes(length);
            if length > MAX_HEADER_BYTES {
                return Err(io::Error::other("it is not a safetensors file"));
            }
            let mut header = vec![0; length as usize];
            file.read_exact_at(&mut header, 8)?;
            let data = 8 + length..file.metadata()?.len();
            Ok(Self {
                path: path.to_owned(),
                file,
                entries: serde_json::from_slice(&header)?,
                data,
            })
        };
        open().map_err(|error| EngineError::weights(path, error))
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// The values of a tensor that has `rows` times `columns` of them.
    pub fn read(&self, name: &str, rows: usize, columns: usize) -> Result<Vec<f32>> {
        let wrong = |problem: &str| EngineError::weights(&self.path, format!("{name} {problem}"));
        let entry = self.entries.get(name).ok_or_else(|| wrong("is missing"))?;
        let count = entry
            .shape
            .iter()
            .fold(1, |count: usize, &side| count.saturating_mul(side));
        if entry.dtype != "F32" || count != rows.saturating_mul(columns) {
            return Err(wrong(&format!(
                "is not {rows} by {columns} numbers of 32 bits"
            )));
        }
        let (start, bytes) = (
            self.data.start.saturating_add(entry.data_offsets[0]),
            count.saturating_mul(4),
        );
        if start.saturating_add(bytes as u64) > self.data.end {
            return Err(wrong("is cut off"));
        }
        let (mut values, mut chunk) = (Vec::with_capacity(count), vec![0; CHUNK_BYTES.min(bytes)]);
        for done in (0..bytes).step_by(CHUNK_BYTES) {
            let chunk = &mut chunk[..CHUNK_BYTES.min(bytes - done)];
            self.file
                .read_exact_at(chunk, start + done as u64)
                .map_err(|error| wrong(&error.to_string()))?;
            values.extend(
                chunk
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&number| f32::from_le_bytes(number)),
            );
        }
        Ok(values)
    }
}
