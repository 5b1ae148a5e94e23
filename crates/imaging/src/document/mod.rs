//! A file that holds several pages, or one too large to hold in memory. Pages are taken out one at a time.

mod archive;
mod entries;
mod pdf;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use bytes::Bytes;
use scribe_document::formats::{PdfText, Provenance, ReadError};
use scribe_domain::limits::{IMAGE_BYTES, ITEM_IMAGES};

use crate::{Format, ImageError, Imaging, Scratch, signature::head, tiff, vips::Source};

/// A private folder for a document, which its caller writes to [`Self::path`].
pub struct Spool(Scratch);

impl Spool {
    pub fn new() -> io::Result<Self> {
        Scratch::new().map(Self)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join(NAME)
    }
}

const NAME: &str = "document";

pub struct Document {
    imaging: Imaging,
    spool: Spool,
    contents: Contents,
}

enum Contents {
    Pdf(Vec<pdf::Paper>, Provenance),
    Zip(Box<archive::Archive>),
    /// The directory of each page of a TIFF. Other formats have one page.
    Image(Format, Vec<usize>),
}

pub struct DocumentPage {
    pub image: Bytes,
    pub text: Option<PageText>,
}

pub enum PageText {
    /// An OCR file that lay beside the image.
    File(Bytes),
    Layer(Result<PdfText, ReadError>, Provenance),
}

/// Whether a file can only be ingested as a document. Many formats are ZIP files inside, so there the name counts too.
pub fn is_document(path: &Path) -> io::Result<bool> {
    let (head, file) = (head(path)?, File::open(path)?);
    Ok(match Format::sniff(&head) {
        Ok(format) => {
            file.metadata()?.len() > IMAGE_BYTES as u64
                || format == Format::Tiff && tiff::pages(&file).is_ok_and(|pages| pages.len() > 1)
        }
        Err(_) => {
            pdf::is_pdf(&head)
                || entries::is_zip(&head)
                    && path
                        .extension()
                        .is_some_and(|it| it.eq_ignore_ascii_case("zip"))
        }
    })
}

impl Imaging {
    /// Counts the pages and checks the limits, without decoding any.
    pub async fn open_document(&self, spool: Spool) -> Result<Document, ImageError> {
        let path = spool.path();
        let head = head(&path)?;
        let contents = match Format::sniff(&head) {
            Ok(Format::Tiff) => Contents::Image(
                Format::Tiff,
                blocking(move || tiff::pages(&File::open(path)?)).await?,
            ),
            Ok(format) => Contents::Image(format, vec![0]),
            Err(_) if entries::is_zip(&head) => {
                Contents::Zip(Box::new(archive::Archive::open(self, path).await?))
            }
            Err(_) if pdf::is_pdf(&head) => {
                let (papers, provenance) = self.in_turn(pdf::inspect(&spool, self.limits)).await?;
                Contents::Pdf(papers, provenance)
            }
            Err(ImageError::Empty) => return Err(ImageError::Empty),
            Err(_) => {
                return Err(ImageError::Document(
                    "the file is not a PDF, a ZIP archive or an image".into(),
                ));
            }
        };
        let document = Document {
            imaging: self.clone(),
            spool,
            contents,
        };
        match document.pages() {
            0 => Err(ImageError::Document(match document.warnings().first() {
                Some(warning) => format!("the file holds no page that Scribe reads; {warning}"),
                None => "the file holds no page that Scribe reads".into(),
            })),
            1..=ITEM_IMAGES => Ok(document),
            pages => Err(ImageError::Document(format!(
                "the file has {pages} pages, and an item holds at most {ITEM_IMAGES}; split it"
            ))),
        }
    }

    /// An image of a size that can be uploaded. A file that is one already stays as it is.
    async fn access_copy(
        &self,
        path: &Path,
        directory: Option<usize>,
    ) -> Result<Bytes, ImageError> {
        if directory.is_none() && path.metadata()?.len() <= IMAGE_BYTES as u64 {
            return Ok(tokio::fs::read(path).await?.into());
        }
        self.in_turn(async {
            Source::link(path, directory, self.limits)
                .await?
                .access_copy()
                .await
        })
        .await
    }
}

impl Document {
    pub fn pages(&self) -> usize {
        match &self.contents {
            Contents::Pdf(papers, _) => papers.len(),
            Contents::Zip(archive) => archive.pages.len(),
            Contents::Image(_, directories) => directories.len(),
        }
    }

    pub fn extension(&self) -> &'static str {
        match &self.contents {
            Contents::Pdf(..) => "pdf",
            Contents::Zip(_) => "zip",
            Contents::Image(format, _) => format.extension(),
        }
    }

    /// Of what is in the file and will not be a page.
    pub fn warnings(&self) -> &[String] {
        if let Contents::Zip(archive) = &self.contents {
            &archive.warnings
        } else {
            &[]
        }
    }

    /// The name of a page that has one. Pages count from 0.
    pub fn name(&self, page: usize) -> Option<&str> {
        if let Contents::Zip(archive) = &self.contents {
            Some(&archive.pages[page].name)
        } else {
            None
        }
    }

    /// What the file calls a page, for readers.
    pub fn label(&self, page: usize) -> Option<&str> {
        if let Contents::Zip(archive) = &self.contents {
            archive.pages[page].label.as_deref()
        } else {
            None
        }
    }

    pub async fn page(&self, page: usize, with_text: bool) -> Result<DocumentPage, ImageError> {
        let imaging = &self.imaging;
        match &self.contents {
            Contents::Pdf(papers, provenance) => {
                imaging
                    .in_turn(pdf::page(
                        &self.spool,
                        page,
                        papers[page],
                        *provenance,
                        with_text,
                        imaging.limits,
                    ))
                    .await
            }
            Contents::Image(_, directories) => {
                let directory = (directories.len() > 1).then_some(directories[page]);
                Ok(DocumentPage {
                    image: imaging.access_copy(&self.spool.path(), directory).await?,
                    text: None,
                })
            }
            Contents::Zip(archive) => archive.page(page, with_text).await,
        }
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ImageError> + Send + 'static,
) -> Result<T, ImageError> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(io::Error::other)?
}
