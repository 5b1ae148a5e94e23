//! The pages of a ZIP: its images with their OCR files, and the pages of the PDFs and TIFFs in it.

use std::{collections::HashSet, fs::File, path::PathBuf, pin::Pin};

use scribe_document::package::{self, Kind, Reason};
use scribe_domain::limits::{ITEM_IMAGES, OCR_FILE_BYTES};
use tokio::sync::Mutex;

use super::{
    Document, DocumentPage, PageText, Spool, blocking,
    entries::{Entry, Listing, Zip},
};
use crate::{ImageError, Imaging};

/// Each is opened to count its pages, while the sender waits.
const MAX_PDFS: usize = 1000;

/// A ZIP's documents are opened like any other, and that recursion needs a box.
type Boxed<'a, T> = Pin<Box<dyn Future<Output = Result<T, ImageError>> + Send + 'a>>;

pub struct Archive {
    imaging: Imaging,
    zip: Zip,
    entries: Vec<Entry>,
    pub pages: Vec<Page>,
    pub warnings: Vec<String>,
    /// The document that the last page came from, by its file.
    open: Mutex<Option<(usize, Document)>>,
}

pub struct Page {
    pub name: String,
    pub label: Option<String>,
    file: usize,
    /// Its place in that file.
    within: usize,
    ocr: Option<usize>,
}

impl Archive {
    pub fn open(imaging: &Imaging, path: PathBuf) -> Boxed<'_, Self> {
        Box::pin(async move {
            let (zip, listing, package) = blocking(move || {
                let (zip, listing) = Zip::open(&path)?;
                let package = package::arrange(&listing.files);
                Ok((zip, listing, package))
            })
            .await?;
            let Listing {
                files,
                entries,
                has_legacy_names,
            } = listing;
            let mut archive = Self {
                imaging: imaging.clone(),
                zip,
                entries,
                pages: Vec::new(),
                warnings: Vec::new(),
                open: Mutex::default(),
            };
            archive.add_pages(&files, package).await?;
            if has_legacy_names {
                archive.warnings.push(
                    "the names in the ZIP archive are not UTF-8, and may be shown wrongly".into(),
                );
            }
            Ok(archive)
        })
    }

    async fn add_pages(
        &mut self,
        files: &[package::File],
        package: package::Package,
    ) -> Result<(), ImageError> {
        let package::Package {
            pages,
            mut left_out,
            faults,
        } = package;
        let pdfs = pages
            .iter()
            .filter(|page| matches!(files[page.scan].kind, Kind::Document));
        if pdfs.count() > MAX_PDFS {
            return Err(ImageError::Document(format!(
                "the ZIP archive has more than {MAX_PDFS} PDFs; split it"
            )));
        }
        let is_too_long = pages.len() > ITEM_IMAGES;
        let works: HashSet<_> = pages
            .iter()
            .filter(|page| page.is_listed)
            .map(|page| &page.folder)
            .collect();
        for page in &pages {
            let is_counted = !is_too_long && self.pages.len() <= ITEM_IMAGES;
            let count = if is_counted {
                self.count_pages(page.scan).await?
            } else {
                1
            };
            if page.has_namesake && count == 1 {
                left_out.push((page.scan, Reason::Copy));
                continue;
            }
            left_out.extend(
                page.ocr
                    .filter(|_| count > 1)
                    .map(|ocr| (ocr, Reason::Unrelated)),
            );
            let path = &files[page.scan].path;
            let stem = path.rsplit_once('.').map_or(&**path, |(stem, _)| stem);
            self.pages.extend((0..count).map(|within| Page {
                name: if count == 1 {
                    path.clone()
                } else {
                    format!("{stem} page {}", within + 1)
                },
                label: page.label.clone().filter(|_| count == 1),
                file: page.scan,
                within,
                ocr: page.ocr.filter(|_| count == 1),
            }));
        }
        let name = |file: usize| files[file].path.clone();
        self.warnings.extend(
            faults
                .iter()
                .map(|(file, fault)| format!("{}: {fault}", name(*file))),
        );
        let reasons = [Reason::Copy, Reason::SpareOcr, Reason::Unrelated];
        self.warnings.extend(
            reasons
                .iter()
                .filter_map(|reason| reason.warning(&left_out, name)),
        );
        if works.len() > 1 {
            self.warnings.push(format!(
                "its {} works make one item; for an item each, unpack it and add the folder",
                works.len()
            ));
        }
        Ok(())
    }

    /// A file that does not open is one page, which fails with the cause.
    async fn count_pages(&self, file: usize) -> Result<usize, ImageError> {
        if !self.entries[file].may_have_pages {
            return Ok(1);
        }
        match self.open_document(file).await {
            Ok(document) => Ok(document.pages()),
            Err(error) if error.is_bad_input() => Ok(1),
            Err(error) => Err(error),
        }
    }

    async fn open_document(&self, file: usize) -> Result<Document, ImageError> {
        self.imaging.open_document(self.extract(file).await?).await
    }

    async fn extract(&self, file: usize) -> Result<Spool, ImageError> {
        let (zip, entry) = (self.zip.clone(), self.entries[file]);
        blocking(move || {
            let spool = Spool::new()?;
            zip.extract(entry, u64::MAX, &mut File::create(spool.path())?)?;
            Ok(spool)
        })
        .await
    }

    pub fn page(&self, page: usize, with_text: bool) -> Boxed<'_, DocumentPage> {
        Box::pin(async move {
            let Page {
                file, within, ocr, ..
            } = self.pages[page];
            let mut page = self.scan(file, within, with_text && ocr.is_none()).await?;
            if let Some(ocr) = ocr.filter(|_| with_text) {
                let (zip, entry) = (self.zip.clone(), self.entries[ocr]);
                // One byte too many, for its reader to refuse.
                let read = blocking(move || {
                    let mut bytes = Vec::new();
                    zip.extract(entry, OCR_FILE_BYTES as u64 + 1, &mut bytes)?;
                    Ok(bytes)
                });
                page.text = Some(PageText::File(read.await?.into()));
            }
            Ok(page)
        })
    }

    async fn scan(
        &self,
        file: usize,
        within: usize,
        with_text: bool,
    ) -> Result<DocumentPage, ImageError> {
        if !self.entries[file].may_have_pages {
            let spool = self.extract(file).await?;
            let image = self.imaging.access_copy(&spool.path(), None).await?;
            return Ok(DocumentPage { image, text: None });
        }
        let mut open = self.open.lock().await;
        let document = match open.take().filter(|(last, _)| *last == file) {
            Some((_, document)) => document,
            None => self.open_document(file).await?,
        };
        open.insert((file, document))
            .1
            .page(within, with_text)
            .await
    }
}
