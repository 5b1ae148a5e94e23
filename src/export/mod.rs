//! Pages as files: one, an item's, a collection's, or a workspace's ground truth.

mod archive;
mod bulk;
mod ground_truth;
mod item;
mod link;
mod output;
mod package;
mod pdf;
mod published;
pub mod rows;
pub mod tei;

pub use bulk::BulkTicket;
pub use ground_truth::ground_truth;
pub use item::Ticket;
pub use link::Link;
pub use output::Output;
pub use pdf::missing_scans;
pub use published::PublishedFile;
use scribe_actors::{blocking, timestamp};
use scribe_document::{
    file_names::PageNames,
    formats::{self, Format},
    geometry::{CanvasSpace, Size},
    layout::Layout,
    manifest::{Description, LanguageMap},
    page::Page,
    presentation::CanvasDescription,
};
use scribe_domain::{ImageKey, ItemId, Revision, WorkspaceId};
use scribe_store::{
    Timestamp,
    images::{self, Image, Select, Source},
    pages::history,
    publications::{self, About},
};

use crate::{
    app::App,
    error::{ApiError, Reply},
};

/// What the item's public manifest would say, since a file is made to be passed on.
pub async fn public_description(
    app: &App,
    workspace: WorkspaceId,
    item: ItemId,
) -> Reply<(About, Description)> {
    let about = publications::about(app.store.pool(), workspace, item).await?;
    let about = about.ok_or(ApiError::missing("item"))?;
    let imported = about.description.as_deref().map(serde_json::from_str);
    let imported = imported.transpose().map_err(|_| ApiError::internal())?;
    let mut imported: Description = imported.unwrap_or_default();
    if about.titled {
        imported.label = LanguageMap::default();
    }
    Ok((about, imported))
}

fn imported_canvas(image: &Image) -> Option<CanvasDescription> {
    serde_json::from_str(image.description.as_deref()?).ok()
}

fn own_size(image: &Image) -> Size<CanvasSpace> {
    let declared = || imported_canvas(image)?.image.size();
    match &image.master {
        Some(master) => Size::new(master.width, master.height),
        None => declared().map_or(image.turn.size(image.size), Size::cast),
    }
}

/// A page, with what a file says of its origin.
pub struct ExportedPage {
    page: Page,
    scan: String,
    modified: String,
    is_reading_text: bool,
}

impl ExportedPage {
    pub fn new(image: &Image, page: Page, modified: Timestamp) -> Self {
        // Other programs look for an uploaded scan beside the file, under the name that it came with.
        let scan = match &image.source {
            Source::Upload(_) => image.filename.clone(),
            Source::Remote(url) => url.clone(),
        };
        Self {
            page,
            scan,
            modified: timestamp(modified),
            is_reading_text: false,
        }
    }

    pub fn with_reading_text(self, is_reading_text: bool) -> Self {
        Self {
            is_reading_text,
            ..self
        }
    }

    /// For a download of many pages, which must end when one of them is withheld on the way.
    async fn unless_withheld(app: &App, image: &Image, revision: Revision) -> Reply<Self> {
        let ImageKey {
            workspace,
            item,
            image: id,
        } = image.key;
        let now = images::states(app.store.pool(), workspace, &[item], Select::Only(id)).await?;
        if now.first().is_none_or(|page| page.is_withheld) {
            return Err(ApiError::aborted(
                "a page has been withheld or removed during the download",
            ));
        }
        Self::at(app, image, revision).await
    }

    pub async fn at(app: &App, image: &Image, revision: Revision) -> Reply<Self> {
        let found = history::read(app.store.pool(), &app.actors.site, image, revision).await?;
        let (entry, page) = found.ok_or(ApiError::missing("revision"))?;
        Ok(Self::new(image, page, entry.created_at))
    }

    /// Measured on the file that was ingested, or on its master, before any turn. Blocks.
    fn in_own_pixels(self, image: &Image) -> Self {
        let size = own_size(image);
        let page = self.page.reframed(
            &self
                .page
                .canvas()
                .framed(size, image.canvas_turn - image.turn),
        );
        Self {
            page,
            scan: image
                .master
                .as_ref()
                .map_or(self.scan, |master| master.filename.clone()),
            ..self
        }
    }

    /// Blocks.
    fn layout(&self) -> Layout<CanvasSpace> {
        match self.is_reading_text {
            true => self.page.to_layout().into_reading_text(),
            false => self.page.to_layout(),
        }
    }

    /// Blocks.
    pub fn write(&self, format: Format) -> String {
        format.write(
            &self.layout(),
            formats::Source {
                image: &self.scan,
                modified: &self.modified,
            },
        )
    }

    pub async fn hocr_and_text(self) -> Reply<(String, String)> {
        Ok(blocking(move || (self.write(Format::Hocr), self.page.text())).await?)
    }
}

pub fn page_name(names: &mut PageNames, image: &Image) -> String {
    names.next(
        image.position.unsigned_abs(),
        &image.filename,
        image.canvas_uri.is_some(),
    )
}
