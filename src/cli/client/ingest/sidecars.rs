//! Finds the OCR file that belongs to an image.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use scribe_document::{
    file_names::{OCR_ENDINGS, OCR_FOLDERS},
    formats::{self, ReadError},
};
use scribe_domain::limits::{MAX_ANNOTATIONS, OCR_FILE_BYTES};

use crate::cli::client::{console::Console, files::read_within, scans};

#[derive(Default)]
pub struct Sidecars {
    /// Each folder's entries by their names in lower case, since `1.TIF` comes with `1.xml` or `1.XML`.
    listings: HashMap<PathBuf, HashMap<String, PathBuf>>,
    used: HashSet<PathBuf>,
}

impl Sidecars {
    pub fn find(&mut self, image: &Path, console: &Console) -> Option<PathBuf> {
        let (parent, name) = (image.parent()?, image.file_name()?);
        let stems = [
            scans::stem(name.as_ref()).to_string_lossy().to_lowercase(),
            name.to_string_lossy().to_lowercase(),
        ];
        let mut candidates = Vec::new();
        for folder in OCR_FOLDERS {
            let folder = if folder.is_empty() {
                Some(parent.to_owned())
            } else {
                self.list(parent).get(folder).cloned()
            };
            let Some(listing) = folder.map(|folder| self.list(&folder)) else {
                continue;
            };
            let names = OCR_ENDINGS
                .iter()
                .flat_map(|ending| stems.iter().map(move |stem| format!("{stem}{ending}")));
            candidates.extend(names.filter_map(|name| listing.get(&name).cloned()));
        }
        candidates.dedup();
        candidates.retain(|path| may_be_ocr(path));
        if let [chosen, other, ..] = &candidates[..] {
            console.note(format_args!(
                "warning: using {}, and not {}",
                chosen.display(),
                other.display()
            ));
        }
        self.used.extend(candidates.iter().cloned());
        candidates.into_iter().next()
    }

    /// The typed text beside an image, which has no boxes. It then counts as used.
    pub fn transcript(&mut self, image: &Path) -> Option<PathBuf> {
        let (parent, name) = (image.parent()?, Path::new(image.file_name()?));
        let names =
            [&scans::stem(name), name].map(|stem| format!("{}.txt", stem.display()).to_lowercase());
        let listing = self.list(parent);
        let found = names.iter().find_map(|name| listing.get(name).cloned());
        self.used.extend(found.clone());
        found
    }

    pub fn is_used(&self, path: &Path) -> bool {
        self.used.contains(path)
    }

    fn list(&mut self, folder: &Path) -> &HashMap<String, PathBuf> {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let names = Path::new(".")
                .join(folder)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|e| e.file_name());
            names
                .map(|name| (name.to_string_lossy().to_lowercase(), folder.join(name)))
                .collect()
        })
    }
}

/// A catalogue record may share an image's name. A broken file counts as OCR, so that its refusal is heard.
fn may_be_ocr(path: &Path) -> bool {
    let Ok(bytes) = read_within(path, OCR_FILE_BYTES) else {
        return true;
    };
    !matches!(
        formats::read(&bytes, MAX_ANNOTATIONS),
        Err(ReadError::UnknownFormat)
    )
}
