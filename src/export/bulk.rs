//! The download of many items: a file for each page, and a table that leads from each back to its source.

use std::collections::HashSet;

use chrono::Utc;
use futures::Stream;
use scribe_actors::{blocking, publishing::manifest_page};
use scribe_document::{
    file_names::{self, PageNames},
    formats::Format,
    sheet::text_cell,
};
use scribe_domain::{Described, Selection};
use scribe_store::{
    Timestamp, descriptions,
    images::{self, ImageState, Select},
    selections::{self, Changed},
};
use serde::{Deserialize, Serialize};

use super::{Edition, LINK_LIFETIME, archive::Archive, expired, own_size, page_name};
use crate::{
    call::Call,
    error::{ApiError, Reply},
};

/// The ZIP's directory and the table stay in memory to the end.
const MAX_PAGES: usize = 100_000;
const COLUMNS: [&str; 15] = [
    "file",
    "canvas",
    "image_url",
    "external_reference",
    "revision",
    "state",
    "item_id",
    "identifier",
    "title",
    "sequence",
    "label",
    "source_file",
    "turn",
    "width",
    "height",
];

#[derive(Serialize, Deserialize)]
pub struct BulkTicket {
    pub selection: Selection,
    pub format: Format,
    pub changed_since: Option<Timestamp>,
    pub own_pixels: bool,
    pub approved_only: bool,
}

impl BulkTicket {
    /// The token of the link, and when it expires.
    pub fn sign(&self, call: &Call) -> (String, Timestamp) {
        let expires_at = Utc::now() + LINK_LIFETIME;
        (
            call.app.keyring.sign(&purpose(call), &(self, expires_at)),
            expires_at,
        )
    }

    pub fn verify(call: &Call, token: &str) -> Reply<Self> {
        let signed = call
            .app
            .keyring
            .verify::<(Self, Timestamp)>(&purpose(call), token);
        signed
            .filter(|&(_, expires_at)| expires_at > Utc::now())
            .map(|(ticket, _)| ticket)
            .ok_or_else(expired)
    }

    pub fn filename(&self) -> String {
        let name = match &self.selection {
            Selection::Item(item) => item.to_string(),
            Selection::Collection(path) => file_names::safe(path.name()),
        };
        format!(
            "{}.{}.zip",
            if name.is_empty() { "pages" } else { &name },
            self.format.name()
        )
    }

    /// The pages that match now, withheld or not.
    pub async fn pages(&self, call: &Call) -> Reply<Vec<Changed>> {
        let (db, workspace) = (call.app.store.pool(), call.workspace());
        let items = selections::ids(db, workspace, &self.selection).await?;
        let pages = selections::changed(
            db,
            workspace,
            &items,
            self.changed_since,
            self.approved_only,
        )
        .await?;
        if pages.len() > MAX_PAGES {
            return Err(ApiError::resource_exhausted(format!(
                "an export has at most {MAX_PAGES} pages; ask for one collection at a time"
            )));
        }
        Ok(pages)
    }

    pub async fn download(self, call: Call) -> Reply<impl Stream<Item = Reply<Vec<u8>>>> {
        let (chosen, with_pages): (HashSet<_>, HashSet<_>) = self
            .pages(&call)
            .await?
            .into_iter()
            .map(|page| (page.image_id, page.item_id))
            .unzip();
        let items =
            descriptions::list(call.app.store.pool(), call.workspace(), &self.selection).await?;
        let (mut archive, mut table, mut folders) = (
            Archive::default(),
            csv::Writer::from_writer(Vec::new()),
            HashSet::new(),
        );
        table
            .write_record(COLUMNS)
            .map_err(|_| ApiError::internal())?;
        let Self {
            format,
            own_pixels,
            approved_only,
            ..
        } = self;
        Ok(async_stream::try_stream! {
            // What is left out is named too, so that a page has the same path in a whole export and in one of changes.
            for item in items {
                let (folder, mut names) = (folder_of(&item, &mut folders), PageNames::default());
                if !with_pages.contains(&item.id) {
                    continue;
                }
                for page in images::states(call.app.store.pool(), call.workspace(), &[item.id], Select::All).await? {
                    let path = format!("{folder}/{}.{}", page_name(&mut names, &page.image), format.extension());
                    let is_allowed = !page.is_withheld && (page.state.is_settled() || !approved_only);
                    if !is_allowed || !chosen.contains(&page.image.key.image) {
                        continue;
                    }
                    table.write_record(row(&call, &path, &item, &page, own_pixels)?).map_err(|_| ApiError::internal())?;
                    let edition = Edition::unless_withheld(&call.app, &page.image, page.revision).await?;
                    let bytes;
                    (bytes, archive) = blocking(move || {
                        let edition = if own_pixels { edition.in_own_pixels(&page.image) } else { edition };
                        (archive.add(&path, edition.write(format).as_bytes()), archive)
                    })
                    .await?;
                    yield bytes?;
                }
            }
            let table = table.into_inner().map_err(|_| ApiError::internal())?;
            let end = blocking(move || Ok::<_, ApiError>([archive.add("pages.csv", &table)?, archive.finish()?].concat()));
            yield end.await??;
        })
    }
}

fn purpose(call: &Call) -> String {
    format!("bulk export:{}", call.workspace())
}

/// The path that the item was ingested from, or else its collection and title.
fn folder_of(item: &Described, taken: &mut HashSet<String>) -> String {
    let names: Vec<_> = match &*item.folder {
        "" => item
            .collection
            .names()
            .chain([file_names::stem(&item.title)])
            .collect(),
        folder => folder.split('/').collect(),
    };
    let names = names
        .into_iter()
        .map(file_names::safe)
        .filter(|name| !name.is_empty());
    let folder = names.fold("pages".to_owned(), |path, name| format!("{path}/{name}"));
    if taken.insert(folder.to_lowercase()) {
        folder
    } else {
        format!("{folder}-{}", item.id)
    }
}

fn row(
    call: &Call,
    path: &str,
    item: &Described,
    page: &ImageState,
    own_pixels: bool,
) -> Reply<[String; COLUMNS.len()]> {
    let (actors, image) = (&call.app.actors, &page.image);
    let canvas = actors.canvas(image);
    let (quarters, size) = if own_pixels {
        (0, own_size(image))
    } else {
        (image.turn.quarters(), image.size)
    };
    let cells: [&str; _] = [
        path,
        canvas.uri(),
        &actors.presenter.file_url(&manifest_page(image)?),
        &item.external_reference_id,
        &page.revision.to_string(),
        page.state.as_str(),
        &item.id.to_string(),
        &item.record.identifier,
        &item.title,
        &image.position.to_string(),
        &image.label(),
        image
            .master
            .as_ref()
            .map_or(&image.filename, |master| &master.filename),
        &(90 * u32::from(quarters)).to_string(),
        &size.width.to_string(),
        &size.height.to_string(),
    ];
    Ok(cells.map(|cell| text_cell(cell).into_owned()))
}
