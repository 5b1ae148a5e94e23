//! An item as one TEI file.

use std::sync::Arc;

use futures::Stream;
use scribe_actors::blocking;
use scribe_document::{
    formats::tei::{self, TeiPage},
    geometry::CanvasSpace,
    manifest::Entry,
};
use scribe_domain::{ItemId, RecordField, WorkspaceId};
use scribe_store::images::{Image, ImageState};

use super::{ExportedPage, public_description};
use crate::{app::App, error::Reply};

type Part = fn(&TeiPage<'_, CanvasSpace>) -> String;

/// Each page comes twice, and each run of them is followed by its end.
const PARTS: [(Part, &str); 2] = [
    (|tei_page| tei_page.surface(), tei::MIDDLE),
    (|tei_page| tei_page.text(), tei::CLOSING),
];

pub async fn opening(app: &App, workspace: WorkspaceId, item: ItemId) -> Reply<String> {
    let (mut about, imported) = public_description(app, workspace, item).await?;
    let field = |label: Option<String>, value: Option<String>| {
        Some(RecordField {
            label: label?,
            value: value?,
        })
    };
    let entries = imported.metadata.iter().chain(&imported.required_statement);
    let fields = entries.filter_map(|Entry { label, value }| field(label.text(), value.text()));
    let summary = field(Some("Summary".into()), imported.summary.text());
    let record = &mut about.record;
    record.fields.extend(summary.into_iter().chain(fields));
    if record.rights.is_empty() {
        record.rights = imported.rights.unwrap_or_default();
    }
    Ok(tei::opening(&about.name, &about.record))
}

/// Blocks.
pub fn of_page(opening: String, image: &Image, exported: &ExportedPage) -> String {
    PARTS.iter().fold(opening, |file, &(part, end)| {
        file + &write(part, image, exported) + end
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
                let exported = ExportedPage::unless_withheld(&app, &page.image, page.revision).await?;
                let image = page.image.clone();
                yield blocking(move || write(part, &image, &exported)).await?.into_bytes();
            }
            yield end.into();
        }
    }
}

fn write(part: Part, image: &Image, exported: &ExportedPage) -> String {
    part(&TeiPage {
        number: image.position.unsigned_abs() as usize,
        label: &image.label(),
        image: &exported.scan,
        layout: &exported.layout(),
    })
}
