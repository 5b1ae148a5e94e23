//! `scribe items`, and finding an item by what a person calls it.

use anyhow::bail;
use scribe_proto::{Code, ConnectError, rpc, v1};
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, counted, printable},
};

const QUERY_CHARS: usize = 200;

/// List the items of a running service, newest first
#[derive(clap::Args)]
pub struct Items {
    /// Only items whose name contains this
    query: Option<String>,

    /// Only items in this collection or below it
    #[arg(
        long,
        value_name = "PATH",
        default_value = "",
        hide_default_value = true
    )]
    collection: String,

    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

impl Items {
    pub async fn run(self) -> anyhow::Result<()> {
        let console = Console::default();
        let api = self.connection.open().await?;
        let (query, collection) = (self.query.unwrap_or_default(), self.collection);
        let is_filtered = !query.is_empty() || !collection.is_empty();
        let items = list(
            &api,
            v1::ListItemsRequest {
                query,
                collection,
                ..Default::default()
            },
        )
        .await?;
        if self.json {
            return console.json(&items.iter().map(describe).collect::<Vec<_>>());
        }
        if items.is_empty() {
            console.note(if is_filtered {
                "No item matches."
            } else {
                "No items yet; `scribe ingest` adds some."
            });
            return Ok(());
        }
        console.line(format_args!(
            "{:41}  PAGES  QUEUED  FAILED  CORRECTED  PUBLISHED  NAME",
            "ID"
        ))?;
        for item in items {
            let v1::ItemProgress {
                transcribing,
                failed,
                corrected,
                published,
                awaited_files,
                ..
            } = item.progress.unwrap_or_default();
            let (name, id, pages) = (printable(&path_of(&item)), item.id, item.image_count);
            console.line(format_args!(
                "{id:41}  {pages:5}  {transcribing:6}  {failed:6}  {corrected:9}  {published:9}  {name}"
            ))?;
            if awaited_files > 0 {
                console.note(format_args!(
                    "warning: the upload of {name} is unfinished, and lacks {}",
                    counted(awaited_files as usize, "file")
                ));
            }
        }
        Ok(())
    }
}

fn describe(item: &v1::ItemSummary) -> serde_json::Value {
    let progress = item.progress.unwrap_or_default();
    json!({
        "id": item.id,
        "name": item.name,
        "collection": item.collection,
        "source_type": item.source_type,
        "pages": item.image_count,
        "awaited_files": progress.awaited_files,
        "queued": progress.transcribing,
        "failed": progress.failed,
        "corrected": progress.corrected,
        "published": progress.published,
        "manifest_url": Some(&item.manifest_url).filter(|url| !url.is_empty()),
        "created_at": item.created_at,
        "updated_at": item.updated_at,
    })
}

/// Its collection and its name.
fn path_of(item: &v1::ItemSummary) -> String {
    if item.collection.is_empty() {
        item.name.clone()
    } else {
        format!("{}/{}", item.collection, item.name)
    }
}

/// The item with this id, or else the only one with exactly this name, alone or after its collection.
pub async fn find(api: &Api, id_or_name: &str) -> anyhow::Result<v1::Item> {
    match api.item(id_or_name).await {
        Err(error) if error.code == Code::NotFound => {}
        found => return Ok(found?),
    }
    let query = id_or_name
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .chars()
        .take(QUERY_CHARS)
        .collect();
    let similar = list(
        api,
        v1::ListItemsRequest {
            query,
            ..Default::default()
        },
    )
    .await?;
    let named = similar
        .iter()
        .filter(|item| item.name == id_or_name || path_of(item) == id_or_name);
    let ids: Vec<_> = named.map(|item| item.id.as_str()).collect();
    match ids[..] {
        [id] => Ok(api.item(id).await?),
        [] => bail!("no item has the id or name {id_or_name:?}; `scribe items` lists them"),
        _ => bail!(
            "several items are named {id_or_name:?}; use one of the ids {}",
            ids.join(", ")
        ),
    }
}

pub async fn list(
    api: &Api,
    filter: v1::ListItemsRequest,
) -> Result<Vec<v1::ItemSummary>, ConnectError> {
    let request = |page_token| v1::ListItemsRequest {
        page_size: 100,
        page_token,
        ..filter.clone()
    };
    let pages = api.pages(rpc::ListItems, request, |it| &it.next_page_token);
    Ok(pages.await?.into_iter().flat_map(|it| it.items).collect())
}
