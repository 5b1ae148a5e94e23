//! A file named on the command line, taken for what its bytes are.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, bail, ensure};
use scribe_document::{
    formats::{self, OcrPage, ReadError},
    page,
};
use scribe_domain::limits::{IMAGE_BYTES, MANIFEST_BYTES, PAGE_BYTES};
use serde::Deserialize;

/// Stops just past the limit for the file's kind, which its reader then refuses by name.
pub(super) fn load(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?;
    (&mut file)
        .take(MANIFEST_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    if is_image(&bytes) {
        file.take((IMAGE_BYTES - MANIFEST_BYTES) as u64)
            .read_to_end(&mut bytes)?;
    }
    ensure!(
        !bytes.is_empty() || is_plain_text(path),
        "the file is empty"
    );
    Ok(bytes)
}

pub(super) fn is_plain_text(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

pub(super) fn is_image(bytes: &[u8]) -> bool {
    scribe_imaging::Format::sniff(bytes).is_ok()
}

/// Looks past a byte order mark, and the zero bytes of UTF-16.
pub(super) fn is_json(bytes: &[u8]) -> bool {
    bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
}

pub(super) fn utf8(bytes: &[u8]) -> anyhow::Result<&str> {
    let text = str::from_utf8(bytes).context("the file is not UTF-8 text; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{FEFF}'))
}

pub(super) fn is_annotation_page(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Typed {
        r#type: String,
    }
    let typed = utf8(bytes)
        .ok()
        .and_then(|json| serde_json::from_str::<Typed>(json).ok());
    typed.is_some_and(|typed| typed.r#type == "AnnotationPage")
}

/// Text with its layout, from any format that has both.
pub(super) struct Transcription {
    pub kind: &'static str,
    pub pages: Vec<OcrPage>,
    pub warnings: Vec<String>,
}

impl Transcription {
    /// `None` for a file of some other kind.
    pub fn read(bytes: &[u8], max_annotations: usize) -> anyhow::Result<Option<Self>> {
        if is_annotation_page(bytes) {
            if bytes.len() > PAGE_BYTES {
                bail!("the AnnotationPage is larger than {PAGE_BYTES} bytes");
            }
            let layout = page::read_layout(utf8(bytes)?)?;
            let size = layout.size.cast();
            let page = OcrPage {
                layout: layout.scaled(size),
                size_unknown: true,
                image: None,
            };
            return Ok(Some(Self {
                kind: "iiif",
                pages: vec![page],
                warnings: Vec::new(),
            }));
        }
        match formats::read(bytes, max_annotations) {
            Ok(file) => Ok(Some(Self {
                kind: file.format.name(),
                pages: file.pages,
                warnings: file.warnings,
            })),
            Err(ReadError::UnknownFormat) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
