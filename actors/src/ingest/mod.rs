//! The ways in. Each prepares its images outside any transaction, then commits whole pages behind a fence.

mod batch;
mod declare;
mod file;
mod staging;

pub(crate) use batch::BatchActor;
pub use declare::Declaration;
pub use file::{Upload, Uploaded};
use scribe_document::{
    formats::{self, Format, OcrPage},
    geometry::{ImageSpace, Size},
    page::Page,
};
use scribe_domain::{Author, ContextId, ContextSnapshot, ItemId, JobId, Revision, RunId, SourceType, WorkspaceId};
use scribe_store::{
    Change,
    images::{self, Image, NewImage},
    items::NewItem,
    pages,
};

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
        }
    }

    /// The part that a repeated request must repeat.
    fn identity(&self) -> (Option<ContextId>, &str, &str) {
        (self.context, &self.metadata, &self.external_reference_id)
    }
}

/// An OCR file for one image, parsed.
struct Ocr {
    format: Format,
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
    #[allow(dead_code)]
    run: Option<RunId>,
}

impl Actors {
    async fn read_ocr(&self, bytes: bytes::Bytes) -> Result<Ocr> {
        let limit = self.settings.iiif.max_annotations;
        let mut file = blocking(move || formats::read(&bytes, limit)).await??;
        Ok(Ocr { page: file.single_page()?, format: file.format, warnings: file.warnings, image: None })
    }

    /// Adds an image with its first page, and either its OCR baseline or its job.
    async fn add_image(&self, change: &mut Change, item: ItemId, image: NewImage, text: Text<'_>, author: &Author) -> Result<Added> {
        let image = images::create(change, item, image).await?.ok_or_else(Error::lease_lost)?;
        let canvas = self.canvas(&image);
        match text {
            Text::Job(context) => {
                pages::create(change, &image, &Page::empty(&canvas), author).await?;
                let job = self.queue_job(change, &image, context, Revision::FIRST, true).await?;
                Ok(Added { image, job: Some(job), run: None })
            }
            Text::Imported(Ocr { format, page, image: size, .. }) => {
                let page = blocking(move || Page::from_import(&canvas, page.on_canvas(canvas.size(), size))).await??;
                let run = RunId::generate();
                pages::create(change, &image, &page, author).await?;
                pages::runs::record(change, &image, run, &page, None, "import", format.name()).await?;
                Ok(Added { image, job: None, run: Some(run) })
            }
        }
    }
}
