//! `scribe collections`.

use scribe_proto::{rpc, v1};
use serde_json::json;

use crate::cli::client::{
    api::Connection,
    console::{Console, printable},
};

/// Show how far a collection has come, and those directly inside it
#[derive(clap::Args)]
pub struct Collections {
    /// A collection [default: the whole workspace]
    path: Option<String>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Collections {
    pub async fn run(self) -> anyhow::Result<()> {
        let (console, api) = (Console::default(), self.connection.open().await?);
        let parent = self.path.unwrap_or_default();
        let listed = api
            .call(rpc::ListCollections, v1::ListCollectionsRequest { parent })
            .await?;
        let collections = listed.whole.iter().chain(&listed.collections);
        if self.json {
            let describe = |collection: &v1::Collection| {
                let mut row = json!({ "path": collection.path, "iiif_url": Some(&collection.iiif_url).filter(|url| !url.is_empty()) });
                for (name, count) in counts(collection) {
                    row[name] = count.into();
                }
                row
            };
            return console.json(&collections.map(describe).collect::<Vec<_>>());
        }
        let headings = counts(&Default::default()).map(|(name, _)| name.to_uppercase());
        console.line(format_args!("{}  COLLECTION", headings.join("  ")))?;
        for collection in collections {
            let cells = counts(collection)
                .map(|(name, count)| format!("{count:width$}", width = name.len()));
            let path = if collection.path.is_empty() {
                "(all)"
            } else {
                &collection.path
            };
            console.line(format_args!("{}  {}", cells.join("  "), printable(path)))?;
        }
        Ok(())
    }
}

fn counts(collection: &v1::Collection) -> [(&'static str, u32); 10] {
    let pages = collection.progress.unwrap_or_default();
    [
        ("items", collection.items),
        ("pages", pages.images),
        ("untranscribed", pages.untranscribed),
        ("machine_draft", pages.machine_draft),
        ("in_progress", pages.in_progress),
        ("needs_review", pages.needs_review),
        ("approved", pages.approved),
        ("blank", pages.blank),
        ("withheld", pages.withheld),
        ("published", pages.published),
    ]
}
