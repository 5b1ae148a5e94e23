//! A ZIP of images, with or without an OCR file for each. An entry's name is only ever a label, never a path.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use bytes::Bytes;
use scribe_document::file_names::{self, OCR_ENDINGS, OCR_FOLDERS};
use scribe_domain::limits::{DOCUMENT_BYTES, OCR_FILE_BYTES};
use zip::ZipArchive;

use crate::{Format, ImageError};

const MAX_ENTRIES: usize = 20_000;
const MAX_EXPANDED_BYTES: u64 = 16 << 30;

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

pub struct Archive {
    zip: Arc<Mutex<ZipArchive<File>>>,
    /// In natural order.
    pub pages: Vec<Page>,
    pub left_out: Vec<String>,
}

pub struct Page {
    pub name: String,
    image: usize,
    ocr: Option<usize>,
}

pub struct Entry {
    zip: Arc<Mutex<ZipArchive<File>>>,
    image: usize,
    ocr: Option<usize>,
}

/// All of these block.
impl Archive {
    pub fn open(path: PathBuf) -> Result<Self, ImageError> {
        let mut zip = ZipArchive::new(File::open(path)?).map_err(damaged)?;
        if zip.len() > MAX_ENTRIES {
            return Err(ImageError::Document(format!(
                "the ZIP archive has more than {MAX_ENTRIES} entries; split it"
            )));
        }
        let (mut files, mut expanded) = (Vec::new(), 0_u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(damaged)?;
            expanded = expanded.saturating_add(entry.size());
            if entry.encrypted() {
                return Err(ImageError::Document(
                    "the ZIP archive is encrypted; pack it again without a password".into(),
                ));
            } else if expanded > MAX_EXPANDED_BYTES || entry.size() > DOCUMENT_BYTES {
                return Err(ImageError::Document(
                    "the ZIP archive expands to more than 16 GiB, or one file to more than 2 GiB"
                        .into(),
                ));
            }
            let name = entry.name().map_err(damaged)?.replace('\\', "/");
            if !entry.is_dir()
                && !name
                    .split('/')
                    .any(|part| part != "." && file_names::is_litter(part))
            {
                files.push((name, index));
            }
        }
        files.sort_by_cached_key(|(name, _)| {
            name.split('/')
                .map(file_names::natural_key)
                .collect::<Vec<_>>()
        });
        let is_image = |name: &str| {
            name.rsplit_once('.')
                .is_some_and(|(_, extension)| Format::from_extension(extension).is_some())
        };
        let (images, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(name, _)| is_image(name));
        let mut unused: HashMap<_, _> = others
            .iter()
            .map(|(name, index)| (name.to_lowercase(), *index))
            .collect();
        let pages = images
            .into_iter()
            .map(|(name, image)| Page {
                ocr: take_ocr(&name.to_lowercase(), &mut unused),
                name,
                image,
            })
            .collect();
        let left_out = others
            .into_iter()
            .map(|(name, _)| name)
            .filter(|name| unused.contains_key(&name.to_lowercase()))
            .collect();
        Ok(Self {
            zip: Arc::new(Mutex::new(zip)),
            pages,
            left_out,
        })
    }

    pub fn entry(&self, page: usize) -> Entry {
        let Page { image, ocr, .. } = self.pages[page];
        Entry {
            zip: self.zip.clone(),
            image,
            ocr,
        }
    }
}

fn take_ocr(image: &str, others: &mut HashMap<String, usize>) -> Option<usize> {
    let (folder, name) = image.split_at(image.rfind('/').map_or(0, |slash| slash + 1));
    let folders = OCR_FOLDERS.map(|inner| {
        if inner.is_empty() {
            folder.to_owned()
        } else {
            format!("{folder}{inner}/")
        }
    });
    let stems = folders
        .iter()
        .flat_map(|folder| [file_names::stem(name), name].map(|stem| format!("{folder}{stem}")));
    stems
        .flat_map(|stem| OCR_ENDINGS.map(|ending| format!("{stem}{ending}")))
        .find_map(|name| others.remove(&name))
}

impl Entry {
    /// Writes the image to `path`, and answers its OCR file. That may be one byte too long, for its reader to refuse.
    pub fn extract(self, path: &Path, with_ocr: bool) -> Result<Option<Bytes>, ImageError> {
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut file, mut buffer) = (File::create(path)?, vec![0; 1 << 16]);
        {
            let entry = zip.by_index(self.image).map_err(damaged)?;
            // The limits were checked against the size that the archive states.
            let size = entry.size();
            let mut entry = entry.take(size + 1);
            while let count @ 1.. = entry.read(&mut buffer).map_err(damaged)? {
                file.write_all(&buffer[..count])?;
            }
            if entry.limit() != 1 {
                return Err(damaged(io::ErrorKind::InvalidData));
            }
        }
        let Some(ocr) = self.ocr.filter(|_| with_ocr) else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        zip.by_index(ocr)
            .map_err(damaged)?
            .take(OCR_FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(damaged)?;
        Ok(Some(bytes.into()))
    }
}

fn damaged<E>(_: E) -> ImageError {
    ImageError::Document(
        "the ZIP archive is truncated or damaged, or is not packed with Deflate; pack it again"
            .into(),
    )
}
