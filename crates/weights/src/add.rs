//! Weights from a folder that the user names.

use std::{
    fs,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::{Model, Pinned, Result, Staging, WeightsError, error::at, folder};

/// Deep enough for a cache of the hub's own clients.
const DEPTH: usize = 4;
const MAX_ENTRIES: usize = 10_000;

/// A model's files, somewhere else.
pub struct Found(Vec<(&'static Pinned, PathBuf)>);

impl Found {
    /// `None` unless the folder, with its subfolders, has every file that the model needs.
    pub fn search(model: &'static Model, folder: &Path) -> Result<Option<Self>> {
        fs::read_dir(folder).map_err(at(folder))?;
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        let walk = WalkDir::new(folder)
            .max_depth(DEPTH)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        let entries = walk.filter_entry(is_shown).take(MAX_ENTRIES).flatten();
        let paths: Vec<_> = entries
            .filter(|entry| entry.file_type().is_file())
            .map(|it| it.into_path())
            .collect();
        let candidates = |file: &'static Pinned| {
            paths
                .iter()
                .filter(|path| could_be(file, path.strip_prefix(folder).unwrap_or(path)))
                .cloned()
        };
        if model
            .files
            .iter()
            .any(|file| !file.optional && candidates(file).next().is_none())
        {
            return Ok(None);
        }
        let mut found = Vec::new();
        for file in model.files {
            let mut candidates = candidates(file);
            match (candidates.next(), candidates.next()) {
                (Some(one), Some(other)) => {
                    return Err(WeightsError::Ambiguous {
                        name: file.name,
                        one,
                        other,
                    });
                }
                (only, _) => found.extend(only.map(|path| (file, path))),
            }
        }
        Ok(Some(Self(found)))
    }

    /// Answers whether they are the pinned files.
    pub fn copy_to(&self, staging: &Staging) -> Result<bool> {
        staging.clear()?;
        let mut are_pinned = self.0.len() == staging.model.files.len();
        for (file, source) in &self.0 {
            let copy = staging.path().join(file.name);
            folder::copy(source, &copy)?;
            are_pinned = are_pinned && file.is_at(&copy);
        }
        Ok(are_pinned)
    }
}

/// Where repositories give files of two networks one name, a word of the path tells them apart: `det.onnx` may be
/// `PP-OCRv6_small_det_onnx/inference.onnx`.
fn could_be(file: &Pinned, path: &Path) -> bool {
    if file.name == file.path {
        return path.ends_with(file.name);
    }
    let (network, extension) = file.name.split_once('.').unwrap_or_default();
    let has_word = path
        .to_string_lossy()
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| word == network);
    has_word && path.extension().is_some_and(|it| it == extension)
}
