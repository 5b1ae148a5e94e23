//! An item as one TEI file.

use std::sync::Arc;

use futures::Stream;
use scribe_actors::blocking;
use scribe_document::{
    formats::tei::{self, Leaf},
    geometry::CanvasSpace,
    manifest::{Description, Entry},
};
use scribe_domain::{ItemId, RecordField, WorkspaceId};
use scribe_store::{
    images::{Image, ImageState},
    publications,
};

use super::Edition;
use crate::{
    app::App,
    error::{ApiError, Reply},
};

type Part = fn(&Leaf<'_, CanvasSpace>) -> String;

/// Each page comes twice, and each run of them is followed by its end.
const PARTS: [(Part, &str); 2] = [
    (|leaf| leaf.surface(), tei::MIDDLE),
    (|leaf| leaf.text(), tei::CLOSING),
];

/// It says only what the item's public manifest would, since such a file is made to be passed on.
pub async fn opening(app: &App, workspace: WorkspaceId, item: ItemId) -> Reply<String> {
    let about = publications::about(app.store.pool(), workspace, item).await?;
    let mut about = about.ok_or(ApiError::missing("item"))?;
    if let Some(imported) = &about.description {
        let imported: Description =
            serde_json::from_str(imported).map_err(|_| ApiError::internal())?;
        let field = |label: Option<String>, value: Option<String>| {
            Some(RecordField {
                label: label?,
                value: value?,
            })
        };
        let entries = imported.metadata.iter().chain(&imported.required_statement);
        let fields = entries.filter_map(|Entry { label, value }| field(label.text(), value.text()));
        let summary = field(Some("Summary".into()), imported.summary.text());
        about
            .record
            .fields
            .extend(summary.into_iter().chain(fields));
        if about.record.rights.is_empty() {
            about.record.rights = imported.rights.unwrap_or_default();
        }
    }
    Ok(tei::opening(&about.name, &about.record))
}

/// Blocks.
pub fn of_page(opening: String, image: &Image, edition: &Edition) -> String {
    PARTS.iter().fold(opening, |file, &(part, end)| {
        file + &write(part, image, edition) + end
    })
}

/// Reads the pages twice, so as to hold only one at a time.
pub fn of_pages(
    app: Arc<App>,
    opening: String,
    pages: Vec<ImageState>,
) -> impl Stream<Item = Reply<Vec<u8>>> {
    async_stream::try_stream! {
        yield opening.into_bytes();
        for (part, end) in PARTS {
            for page in &pages {
                let edition = Edition::unless_withheld(&app, &page.image, page.revision).await?;
                let image = page.image.clone();
                yield blocking(move || write(part, &image, &edition)).await?.into_bytes();
            }
            yield end.into();
        }
    }
}

fn write(part: Part, image: &Image, edition: &Edition) -> String {
    part(&Leaf {
        number: image.position.unsigned_abs() as usize,
        label: &image.label(),
        image: &edition.scan,
        layout: &edition.layout(),
    })
}
