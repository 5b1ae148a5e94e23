//! The files of a ZIP. An entry's name is only ever a label, never a path. All of this blocks.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use scribe_document::{
    file_names,
    package::{self, Kind},
};
use scribe_domain::limits::{DOCUMENT_BYTES, METS_BYTES, MIB};
use zip::{ZipArchive, result::ZipError};

use super::pdf;
use crate::{Format, ImageError};

const MAX_ENTRIES: usize = 20_000;
const MAX_EXPANDED_BYTES: u64 = 16 << 30;
const MAX_NAME_BYTES: usize = 4096;

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

#[derive(Clone)]
pub struct Zip(Arc<Mutex<ZipArchive<File>>>);

#[derive(Clone, Copy)]
pub struct Entry {
    index: usize,
    /// A PDF or a TIFF.
    pub may_have_pages: bool,
}

pub struct Listing {
    /// In natural order, and without litter.
    pub files: Vec<package::File>,
    /// One for each file.
    pub entries: Vec<Entry>,
    pub has_legacy_names: bool,
}

impl Zip {
    pub fn open(path: &Path) -> Result<(Self, Listing), ImageError> {
        let mut zip = ZipArchive::new(File::open(path)?).map_err(damaged)?;
        if zip.len() > MAX_ENTRIES {
            return Err(refusal(format!(
                "has more than {MAX_ENTRIES} entries; split it"
            )));
        }
        let (mut named, mut expanded, mut has_legacy_names) = (Vec::new(), 0_u64, false);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(damaged)?;
            expanded = expanded.saturating_add(entry.size());
            if entry.encrypted() {
                return Err(refusal("is encrypted; pack it again without a password"));
            } else if expanded > MAX_EXPANDED_BYTES || entry.size() > DOCUMENT_BYTES {
                return Err(refusal(
                    "expands to more than 16 GiB, or one file to more than 2 GiB",
                ));
            } else if entry.name_raw().len() > MAX_NAME_BYTES {
                return Err(refusal(format!(
                    "has a name of more than {MAX_NAME_BYTES} bytes"
                )));
            }
            // macOS writes UTF-8 and does not say so.
            let utf8 = str::from_utf8(entry.name_raw());
            let path = match utf8 {
                Ok(name) => name.replace('\\', "/"),
                Err(_) => legacy_path(&entry.name().map_err(damaged)?),
            };
            let names: Vec<_> = path
                .split('/')
                .filter(|name| !matches!(*name, "" | "."))
                .collect();
            if !path.ends_with('/') && !names.iter().any(|name| file_names::is_litter(name)) {
                has_legacy_names |= utf8.is_err();
                named.push((
                    names.join("/").replace(char::is_control, " "),
                    entry.size(),
                    index,
                ));
            }
        }
        named.sort_by_cached_key(|(path, ..)| file_names::natural_path_key(path));

        let (mut files, mut entries, mut mets_bytes) = (Vec::new(), Vec::new(), 0);
        for (path, size, index) in named {
            let (kind, may_have_pages) = match zip.by_index(index) {
                Ok(entry) => kind_of(&path, entry).unwrap_or_else(|_| (kind_by_name(&path), false)),
                Err(ZipError::CompressionMethodNotSupported(_)) => {
                    return Err(refusal(
                        "is packed with another method than Deflate or Deflate64; pack it again",
                    ));
                }
                Err(_) => (kind_by_name(&path), false),
            };
            mets_bytes += if matches!(kind, Kind::Mets(Ok(_))) {
                size
            } else {
                0
            };
            if mets_bytes > METS_BYTES as u64 {
                return Err(refusal(format!(
                    "has more than {} MiB of METS; split it",
                    METS_BYTES / MIB
                )));
            }
            files.push(package::File { path, size, kind });
            entries.push(Entry {
                index,
                may_have_pages,
            });
        }
        Ok((
            Self(Arc::new(Mutex::new(zip))),
            Listing {
                files,
                entries,
                has_legacy_names,
            },
        ))
    }

    /// Copies a file, or as much of it as `limit` allows.
    pub fn extract(&self, entry: Entry, limit: u64, to: &mut impl Write) -> Result<(), ImageError> {
        let mut zip = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = zip.by_index(entry.index).map_err(damaged)?;
        // The limits were checked against the size that the archive states.
        let size = entry.size();
        let (mut entry, mut buffer) = (entry.take(limit.min(size + 1)), vec![0; 1 << 16]);
        while let count @ 1.. = entry.read(&mut buffer).map_err(damaged)? {
            to.write_all(&buffer[..count])?;
        }
        if size < limit && entry.limit() != 1 {
            return Err(damaged(io::ErrorKind::InvalidData));
        }
        Ok(())
    }
}

fn kind_of(path: &str, mut file: impl Read) -> io::Result<(Kind, bool)> {
    let mut head = Vec::new();
    file.by_ref().take(1024).read_to_end(&mut head)?;
    Ok(match Format::sniff(&head) {
        Ok(format) => (Kind::Image, format == Format::Tiff),
        Err(_) if pdf::is_pdf(&head) && !is_zip(&head) => (Kind::Document, true),
        Err(_) if file_names::is_image(path) || file_names::has_extension(path, &["pdf"]) => {
            (Kind::Image, false)
        }
        Err(_) => (Kind::of_text(path, head.as_slice().chain(file))?, false),
    })
}

/// For a damaged file, which then fails its page by name.
fn kind_by_name(path: &str) -> Kind {
    kind_of(path, io::empty()).map_or(Kind::Other, |(kind, _)| kind)
}

/// The name was read a byte to a character. In the code pages of East Asia, the second byte of a character can be `\`.
fn legacy_path(name: &str) -> String {
    let before = std::iter::once(' ').chain(name.chars());
    (name.chars().zip(before))
        .map(|(character, before)| match character {
            '\\' if before.is_ascii() => '/',
            '\\' => '_',
            other => other,
        })
        .collect()
}

fn refusal(fault: impl std::fmt::Display) -> ImageError {
    ImageError::Document(format!("the ZIP archive {fault}"))
}

fn damaged<E>(_: E) -> ImageError {
    refusal("is truncated or damaged; pack it again")
}
