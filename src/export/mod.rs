//! Pages as files: one, a whole item's, or a workspace's ground truth.

mod archive;
mod ground_truth;
mod item;

pub use ground_truth::ground_truth;
pub use item::Ticket;
use scribe_actors::{blocking, timestamp};
use scribe_document::{
    file_names::PageNames,
    formats::{self, Format},
    page::Page,
};
use scribe_domain::Revision;
use scribe_store::{
    Timestamp,
    images::{Image, Source},
    pages::history,
};

use crate::{
    app::App,
    rpc::{ApiError, Reply},
};

/// A page, with what a file says of its origin.
pub struct Edition {
    page: Page,
    scan: String,
    modified: String,
}

impl Edition {
    pub fn new(image: &Image, page: Page, modified: Timestamp) -> Self {
        // Other programs look for an uploaded scan beside the file, under the name that it came with.
        let scan = match &image.source {
            Source::Upload(_) => image.label.clone(),
            Source::Remote(url) => url.clone(),
        };
        Self { page, scan, modified: timestamp(modified) }
    }

    pub async fn at(app: &App, image: &Image, revision: Revision) -> Reply<Self> {
        let found = history::read(app.store.pool(), &app.actors.site, image, revision).await?;
        let (entry, page) = found.ok_or(ApiError::missing("revision"))?;
        Ok(Self::new(image, page, entry.created_at))
    }

    /// Blocks.
    pub fn write(&self, format: Format) -> String {
        format.write(&self.page.to_layout(), formats::Source { image: &self.scan, modified: &self.modified })
    }

    pub async fn hocr_and_text(self) -> Reply<(String, String)> {
        Ok(blocking(move || (self.write(Format::Hocr), self.page.text())).await?)
    }
}

pub fn page_name(names: &mut PageNames, image: &Image) -> String {
    names.next(image.position.unsigned_abs(), &image.label, image.canvas_uri.is_some())
}
