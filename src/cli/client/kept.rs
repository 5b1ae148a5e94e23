//! The files that a result must not replace: a scan, and what lies where `ingest` and `train` look for a scan's text.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use scribe_document::package::page_stem;

use super::{pages::is_text_folder, scans::has_image_extension};

/// `outputs` says where each scan's result would go.
pub fn first_among<'a>(outputs: &'a HashMap<&Path, PathBuf>) -> Option<&'a PathBuf> {
    let inputs = HashSet::from_iter(outputs.keys().flat_map(|scan| scan.canonicalize()));
    let mut folders = HashMap::new();
    let kept = outputs.iter().filter(|(scan, output)| {
        let Some(file) = output.canonicalize().ok().filter(|it| it.is_file()) else {
            return false;
        };
        let pages = folders
            .entry(file.with_file_name(""))
            .or_insert_with_key(|folder| pages_of(folder, &inputs));
        inputs.contains(&file) || pages.contains(&page_stem(&scan.to_string_lossy()))
    });
    kept.map(|(_, output)| output).min()
}

/// The names of the scans whose text this folder may hold.
fn pages_of(folder: &Path, inputs: &HashSet<PathBuf>) -> HashSet<String> {
    let above = folder.parent().filter(|_| is_text_folder(folder));
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|it| inputs.contains(&it));
    (above.into_iter().chain([folder]))
        .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
        .map(|entry| entry.path())
        .filter(|path| has_image_extension(path) || is_input(path))
        .map(|path| page_stem(&path.to_string_lossy()))
        .collect()
}
