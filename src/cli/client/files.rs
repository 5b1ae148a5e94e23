//! The files of a page on this machine: measured, copied smaller, and read.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, SeekFrom},
    path::{Path, PathBuf},
};

use anyhow::{anyhow, ensure};
use bytes::Bytes;
use futures::{StreamExt, stream};
use scribe_domain::limits::{DOCUMENT_BYTES, IMAGE_BYTES, MIB, OCR_FILE_BYTES};
use scribe_imaging::Imaging;
use scribe_proto::v1;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncSeekExt};

use super::console::Console;

/// Each file in flight is held in memory.
pub const AT_ONCE: usize = 4;

#[derive(Clone, Default)]
pub struct PageFiles {
    pub image: PathBuf,
    pub ocr: Option<PathBuf>,
    /// Text without boxes.
    pub transcript: Option<PathBuf>,
    pub label: String,
    /// Other scans of the same page.
    pub copies: Vec<PathBuf>,
    /// Whether a METS file gave it its place.
    pub is_listed: bool,
}

pub struct Measured<'a> {
    pub files: &'a PageFiles,
    pub input: v1::UploadBatchFileInput,
    pub ocr_digest: String,
    pub copy_digests: Vec<String>,
}

/// What is sent of an image: the file itself, or a JPEG of it.
pub struct Contents {
    pub filename: String,
    pub bytes: Bytes,
    pub master: Option<v1::MasterFile>,
}

impl PageFiles {
    pub fn of(image: &Path) -> Self {
        Self {
            image: image.to_owned(),
            ..Self::default()
        }
    }

    /// Empty if it has no OCR file.
    pub async fn read_ocr(&self) -> anyhow::Result<Bytes> {
        match &self.ocr {
            Some(ocr) => read(ocr, OCR_FILE_BYTES).await,
            None => Ok(Bytes::new()),
        }
    }

    /// A master is never sent, so it may be as large as a document.
    pub async fn measure(&self, is_master: bool) -> anyhow::Result<Measured<'_>> {
        let limit = if is_master {
            DOCUMENT_BYTES as usize
        } else {
            IMAGE_BYTES
        };
        let (size, content_sha256) = digest(&self.image, limit).await?;
        let ocr_digest = match &self.ocr {
            Some(ocr) => {
                digest(ocr, OCR_FILE_BYTES)
                    .await
                    .map_err(|error| anyhow!("{}: {error}", ocr.display()))?
                    .1
            }
            None => String::new(),
        };
        let mut copy_digests = Vec::new();
        for copy in &self.copies {
            copy_digests.extend(
                digest(copy, DOCUMENT_BYTES as usize)
                    .await
                    .map(|(_, sha256)| sha256),
            );
        }
        let filename = self
            .image
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(Measured {
            files: self,
            input: v1::UploadBatchFileInput {
                filename,
                size,
                content_sha256,
            },
            ocr_digest,
            copy_digests,
        })
    }
}

impl Measured<'_> {
    /// Of the scan, and of its copies.
    pub fn digests(&self) -> impl Iterator<Item = &String> {
        [&self.input.content_sha256]
            .into_iter()
            .chain(&self.copy_digests)
    }

    pub async fn contents(&self, copier: Option<&Imaging>) -> anyhow::Result<Contents> {
        let (path, filename) = (&self.files.image, self.input.filename.clone());
        let Some(copier) = copier else {
            return Ok(Contents {
                filename,
                bytes: read(path, IMAGE_BYTES).await?,
                master: None,
            });
        };
        let (bytes, size) = copier.jpeg_of(path).await?;
        let copy_name = format!("{}.jpg", super::scans::stem(filename.as_ref()).display());
        let sha256 = self.input.content_sha256.clone();
        let master = v1::MasterFile {
            filename,
            sha256,
            width: size.width,
            height: size.height,
        };
        Ok(Contents {
            filename: copy_name,
            bytes,
            master: Some(master),
        })
    }
}

/// A file that cannot be measured is reported and left out.
pub async fn measure_all<'a>(
    pages: &'a [PageFiles],
    are_masters: bool,
    console: &Console,
) -> Vec<Measured<'a>> {
    let bar = console.count_bar("Checking", pages.len());
    let measures = stream::iter(pages).map(async |files| {
        let measured = files
            .measure(are_masters)
            .await
            .inspect_err(|error| console.fail(files.image.display(), error));
        bar.inc(1);
        measured.ok()
    });
    measures
        .buffered(AT_ONCE)
        .filter_map(std::future::ready)
        .collect()
        .await
}

pub async fn read(path: &Path, limit: usize) -> anyhow::Result<Bytes> {
    let path = path.to_owned();
    tokio::task::spawn_blocking(move || read_within(&path, limit)).await?
}

pub fn read_within(path: &Path, limit: usize) -> anyhow::Result<Bytes> {
    let mut file = open_within(path, limit)?;
    let mut bytes = Vec::with_capacity(file.limit() as usize);
    file.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

/// A file's size and SHA-256.
async fn digest(path: &Path, limit: usize) -> anyhow::Result<(u64, String)> {
    let path = path.to_owned();
    tokio::task::spawn_blocking(move || {
        let file = open_within(&path, limit)?;
        let (size, mut digest, mut file) = (
            file.limit(),
            Sha256::new(),
            BufReader::with_capacity(MIB, file),
        );
        while let chunk @ [_, ..] = file.fill_buf()? {
            digest.update(chunk);
            let length = chunk.len();
            file.consume(length);
        }
        Ok((size, hex::encode(digest.finalize())))
    })
    .await?
}

fn open_within(path: &Path, limit: usize) -> anyhow::Result<std::io::Take<File>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size > 0, "the file is empty");
    ensure!(
        size <= limit as u64,
        "the file is larger than the limit of {} MiB",
        limit / MIB
    );
    Ok(file.take(size))
}

pub async fn read_part(path: &Path, offset: u64, size: u64) -> anyhow::Result<Bytes> {
    let (mut file, mut part) = (tokio::fs::File::open(path).await?, vec![0; size as usize]);
    file.seek(SeekFrom::Start(offset)).await?;
    file.read_exact(&mut part).await?;
    Ok(part.into())
}
