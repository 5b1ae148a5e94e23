//! Which file in a folder stands for each page.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use scribe_document::{
    file_names::is_litter,
    formats::{self, OcrPage},
};
use scribe_domain::limits::OCR_FILE_BYTES;
use walkdir::WalkDir;

use crate::cli::{
    offline::input::{self, Transcription},
    text_file,
};

/// The better source of a page comes first: text alone says nothing of where lines are.
const ENDINGS: [&str; 9] = [
    ".page.xml",
    ".alto.xml",
    ".xml",
    ".alto",
    ".hocr",
    ".html",
    ".xhtml",
    ".json",
    ".txt",
];

/// The files that may hold each page, best first, by their path in the folder without its ending.
pub(super) fn candidates(folder: &Path) -> anyhow::Result<BTreeMap<String, Vec<PathBuf>>> {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| {
        entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy())
    }) {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder)?.to_string_lossy();
        let lower = name.to_ascii_lowercase();
        if let Some(rank) = ENDINGS.iter().position(|ending| lower.ends_with(ending))
            && entry.file_type().is_file()
        {
            found.push((
                rank,
                name[..name.len() - ENDINGS[rank].len()].to_owned(),
                entry.path().to_owned(),
            ));
        }
    }
    found.sort();
    let mut pages = BTreeMap::<_, Vec<_>>::new();
    found
        .into_iter()
        .for_each(|(_, name, path)| pages.entry(name).or_default().push(path));
    Ok(pages)
}

pub(super) struct Sample {
    pub text: String,
    /// Empty for plain text.
    pub pages: Vec<OcrPage>,
}

impl Sample {
    /// The first of the files that is a transcription, and not, say, a METS file.
    pub fn first_of(paths: &[PathBuf]) -> anyhow::Result<Option<Self>> {
        let read = |path: &PathBuf| {
            Self::read(path)
                .with_context(|| path.display().to_string())
                .transpose()
        };
        paths.iter().find_map(read).transpose()
    }

    fn read(path: &Path) -> anyhow::Result<Option<Self>> {
        let bytes = input::load(path)?;
        if input::is_plain_text(path) {
            ensure!(
                bytes.len() <= OCR_FILE_BYTES,
                "the file is larger than {OCR_FILE_BYTES} bytes"
            );
            return Ok(Some(Self {
                text: text_file::decode(&bytes)?,
                pages: Vec::new(),
            }));
        }
        match Transcription::read(&bytes, usize::MAX)? {
            Some(Transcription { pages, .. }) => Ok(Some(Self {
                text: pages
                    .iter()
                    .map(|page| formats::plain_text(&page.layout))
                    .collect(),
                pages,
            })),
            // Passing over a damaged AnnotationPage would change the score without a word.
            None if input::is_json(&bytes) => {
                match serde_json::from_str::<serde::de::IgnoredAny>(input::utf8(&bytes)?) {
                    Ok(_) => Ok(None),
                    Err(error) => bail!("the file is not valid JSON: {error}"),
                }
            }
            None => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_notepad_saves_it_or_refused() {
        let file = tempfile::NamedTempFile::with_suffix(".TXT").unwrap();
        let saved_as = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            Sample::read(file.path()).map(|sample| sample.unwrap().text)
        };

        assert_eq!(saved_as(b"").unwrap(), "");
        assert_eq!(saved_as(b"\xEF\xBB\xBF\xC3\xA9t").unwrap(), "ét");
        assert_eq!(saved_as(b"\xFF\xFE\xE9\0t\0").unwrap(), "ét");
        for bytes in [&b"\xE9t"[..], b"e\0t\0"] {
            assert!(saved_as(bytes).unwrap_err().to_string().contains("UTF-8"));
        }
    }
}
