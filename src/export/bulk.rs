//! The download of many items: which pages it has, and their paths.

use std::collections::HashSet;

use futures::Stream;
use scribe_actors::blocking;
use scribe_document::{
    file_names::{self, PageNames},
    formats::Format,
};
use scribe_domain::{Described, Selection};
use scribe_store::{
    Timestamp, descriptions,
    images::{self, Select},
    selections::{self, Changed},
};
use serde::{Deserialize, Serialize};

use super::{
    Link,
    package::{Contents, Package},
    page_name,
};
use crate::{
    call::Call,
    error::{ApiError, Reply},
};

/// The ZIP's directory, the table and the METS file stay in memory to the end.
const MAX_PAGES: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct BulkTicket {
    pub selection: Selection,
    pub format: Format,
    pub reading_text: bool,
    pub changed_since: Option<Timestamp>,
    pub own_pixels: bool,
    pub approved_only: bool,
    pub without_scans: bool,
}

impl Link for BulkTicket {
    const KIND: &str = "bulk";
}

impl BulkTicket {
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
        let contents = Contents {
            format: self.format,
            reading_text: self.reading_text,
            own_pixels: self.own_pixels,
            has_scans: !self.without_scans && self.format != Format::Text,
        };
        let (mut package, mut folders) = (Package::new(contents)?, HashSet::new());
        let approved_only = self.approved_only;
        Ok(async_stream::try_stream! {
            // What is left out is named too, so that a page has the same path in a whole export and in one of changes.
            for item in items {
                let (folder, mut names) = (folder_of(&item, &mut folders), PageNames::default());
                if !with_pages.contains(&item.id) {
                    continue;
                }
                for page in images::states(call.app.store.pool(), call.workspace(), &[item.id], Select::All).await? {
                    let stem = format!("{folder}/{}", page_name(&mut names, &page.image));
                    let is_allowed = !page.is_withheld && (page.state.is_settled() || !approved_only);
                    if is_allowed && chosen.contains(&page.image.key.image) {
                        let bytes;
                        (bytes, package) = package.add_page(&call, &item, page, stem).await?;
                        yield bytes;
                    }
                }
                package.end_item(&item.title);
            }
            yield blocking(move || package.finish()).await??;
        })
    }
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
