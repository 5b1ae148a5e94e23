//! `scribe export` in the formats that are one file for an item, into a folder.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use scribe_document::file_names;
use scribe_proto::v1;

use crate::cli::client::{
    api::Api, console::Console, download::Wanted, items, jobs, output::write_file,
};

/// A file for each item of a collection that has pages to give.
pub async fn export(
    api: &Api,
    console: &Console,
    selection: v1::Selection,
    wanted: Wanted,
    folder: &Path,
) -> anyhow::Result<Vec<PathBuf>> {
    let filter = v1::ListItemsRequest {
        collection: selection.collection,
        oldest_first: true,
        ..Default::default()
    };
    let (mut files, mut taken) = (Vec::new(), HashSet::new());
    for summary in items::list(api, filter).await? {
        let item = api.item(&summary.id).await?;
        let withheld = item
            .images
            .iter()
            .filter(|it| it.withheld.is_some())
            .count();
        if item.withheld.is_some() || withheld > 0 {
            console.note(format_args!("Left out what is withheld of {:?}", item.name));
        }
        if item.withheld.is_some() || withheld == item.images.len() {
            continue;
        }
        jobs::note_unfinished(console, item.progress);
        let mut stem = stem(&item);
        if !taken.insert(stem.to_lowercase()) {
            stem = format!("{stem}-{}", item.id);
        }
        files.push(write(api, console, wanted, &item, &folder.join(stem)).await?);
    }
    Ok(files)
}

pub fn stem(item: &v1::Item) -> String {
    let name = file_names::safe(file_names::stem(&item.name));
    if name.is_empty() {
        item.id.clone()
    } else {
        name
    }
}

/// `stem` is the file's path without its extension.
pub async fn write(
    api: &Api,
    console: &Console,
    wanted: Wanted,
    item: &v1::Item,
    stem: &Path,
) -> anyhow::Result<PathBuf> {
    let path = stem.with_added_extension(wanted.format.extension());
    let fill = async |file: &mut _| wanted.download_item(api, console, &item.id, file).await;
    write_file(&path, fill).await.map(|()| path)
}
