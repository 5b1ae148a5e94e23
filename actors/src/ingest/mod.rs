//! The ways in. Each prepares its images outside any transaction, then commits whole pages behind a fence.

mod batch;
mod declare;
mod document;
mod file;
mod manifest;
mod page;
mod single;
mod splitter;
mod staging;

pub(crate) use batch::BatchActor;
pub use declare::Declaration;
pub(crate) use document::RECEIVED_AT_ONCE;
pub use document::{DocumentUpload, Received};
pub use file::{Upload, Uploaded};
pub use manifest::{Import, Imported};
pub use page::{Insertion, Scan};
use scribe_document::{
    formats::{self, OcrPage, ReadError},
    geometry::{ImageSpace, Size},
    page::Page,
};
use scribe_domain::{
    Author, CollectionPath, ContextId, ContextSnapshot, ItemId, JobId, Revision, RunId, SourceType,
    WorkspaceId,
};
use scribe_store::{
    Transaction,
    images::{self, Image, NewImage},
    items::NewItem,
    jobs::Task,
    pages,
};
pub use single::{Given, Processed, Single};
pub(crate) use splitter::Splitter;

use crate::{Actors, Error, Result, blocking};

/// What every ingest says of its item.
#[derive(Clone, Debug)]
pub struct Intake {
    pub workspace: WorkspaceId,
    pub author: Author,
    /// `None` lets rules and defaults choose.
    pub context: Option<ContextId>,
    /// A JSON object, or empty.
    pub metadata: String,
    pub external_reference_id: String,
    /// For a batch, its id.
    pub idempotency_key: String,
}

impl Intake {
    fn item(&self, source_type: SourceType, name: String) -> NewItem {
        NewItem {
            author: self.author.clone(),
            name,
            source_type,
            source_url: String::new(),
            metadata: self.metadata.clone(),
            external_reference_id: self.external_reference_id.clone(),
            idempotency_key: self.idempotency_key.clone(),
            description: None,
            source_manifest: None,
            collection: CollectionPath::default(),
            folder: String::new(),
        }
    }

    /// The part that a repeated request must repeat.
    fn identity(&self) -> (Option<ContextId>, &str, &str) {
        (self.context, &self.metadata, &self.external_reference_id)
    }
}

/// Someone else's text as a name: on one line, and short. `None` if it is blank.
fn label(text: &str) -> Option<String> {
    let label: String = text
        .replace(char::is_control, " ")
        .trim()
        .chars()
        .take(255)
        .collect();
    (!label.is_empty()).then_some(label)
}

/// An OCR file for one image, parsed.
struct Ocr {
    /// The name of its format.
    origin: &'static str,
    page: OcrPage,
    warnings: Vec<String>,
    /// The size of the image that it was made from, if that is known.
    image: Option<Size<ImageSpace>>,
}

/// Where a new page's text comes from.
enum Text<'a> {
    Imported(Ocr),
    Job(&'a ContextSnapshot),
}

struct Added {
    image: Image,
    job: Option<JobId>,
    /// Its baseline, or the one that its job will make.
    run: RunId,
}

impl Actors {
    async fn read_ocr(&self, bytes: bytes::Bytes) -> Result<Ocr> {
        Ok(self.parse_ocr(bytes).await??)
    }

    async fn parse_ocr(&self, bytes: bytes::Bytes) -> Result<Result<Ocr, ReadError>> {
        let limit = self.settings.iiif.max_annotations;
        blocking(move || {
            let mut file = formats::read(&bytes, limit)?;
            Ok(Ocr {
                page: file.single_page()?,
                origin: file.format.name(),
                warnings: file.warnings,
                image: None,
            })
        })
        .await
    }

    /// Adds an image with its first page, and either its OCR baseline or its job.
    async fn add_image(
        &self,
        tx: &mut Transaction,
        item: ItemId,
        image: NewImage,
        text: Text<'_>,
        author: &Author,
    ) -> Result<Added> {
        let image = images::create(tx, item, image)
            .await?
            .ok_or_else(Error::lease_lost)?;
        let canvas = self.canvas(&image);
        match text {
            Text::Job(context) => {
                pages::create(tx, &image, &Page::empty(&canvas), author).await?;
                let job = self
                    .queue_job(tx, &image, context, Revision::FIRST, Task::Find)
                    .await?;
                Ok(Added {
                    run: crate::reading::run_of(image.key.workspace, job),
                    image,
                    job: Some(job),
                })
            }
            Text::Imported(Ocr {
                origin,
                page,
                image: size,
                ..
            }) => {
                let page = blocking(move || {
                    Page::from_import(&canvas, page.on_canvas(canvas.size(), size))
                })
                .await??;
                let run = RunId::generate();
                pages::create(tx, &image, &page, author).await?;
                pages::runs::record(tx, &image, run, &page, None, "import", origin).await?;
                Ok(Added {
                    image,
                    job: None,
                    run,
                })
            }
        }
    }
}
