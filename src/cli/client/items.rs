//! `scribe items`, and finding an item by what a person calls it.

use anyhow::bail;
use scribe_proto::{Code, ConnectError, rpc, v1};
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, printable},
};

const QUERY_CHARS: usize = 200;

/// List the items of a running service, newest first
#[derive(clap::Args)]
pub struct Items {
    /// Only items whose name contains this
    query: Option<String>,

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
        let items = list(&api, self.query.as_deref().unwrap_or_default()).await?;
        if self.json {
            return console.json(&items.iter().map(describe).collect::<Vec<_>>());
        }
        if items.is_empty() {
            console.note(if self.query.is_some() {
                "No item matches."
            } else {
                "No items yet; `scribe ingest` adds some."
            });
            return Ok(());
        }
        console.line(format_args!("{:41}  PAGES  QUEUED  FAILED  CORRECTED  PUBLISHED  NAME", "ID"))?;
        for item in items {
            let v1::ItemProgress { transcribing, failed, corrected, published, .. } = item.progress.unwrap_or_default();
            let (id, pages, name) = (item.id, item.image_count, printable(&item.name));
            console.line(format_args!(
                "{id:41}  {pages:5}  {transcribing:6}  {failed:6}  {corrected:9}  {published:9}  {name}"
            ))?;
        }
        Ok(())
    }
}

fn describe(item: &v1::ItemSummary) -> serde_json::Value {
    let progress = item.progress.unwrap_or_default();
    json!({
        "id": item.id,
        "name": item.name,
        "source_type": item.source_type,
        "pages": item.image_count,
        "queued": progress.transcribing,
        "failed": progress.failed,
        "corrected": progress.corrected,
        "published": progress.published,
        "manifest_url": Some(&item.manifest_url).filter(|url| !url.is_empty()),
        "created_at": item.created_at,
        "updated_at": item.updated_at,
    })
}

/// The item with this id, or else the only one with exactly this name.
pub async fn find(api: &Api, id_or_name: &str) -> anyhow::Result<v1::Item> {
    match api.item(id_or_name).await {
        Err(error) if error.code == Code::NotFound => {}
        found => return Ok(found?),
    }
    let similar = list(api, &id_or_name.chars().take(QUERY_CHARS).collect::<String>()).await?;
    let ids: Vec<_> = similar.iter().filter(|item| item.name == id_or_name).map(|item| item.id.as_str()).collect();
    match ids[..] {
        [id] => Ok(api.item(id).await?),
        [] => bail!("no item has the id or name {id_or_name:?}; `scribe items` lists them"),
        _ => bail!("several items are named {id_or_name:?}; use one of the ids {}", ids.join(", ")),
    }
}

async fn list(api: &Api, query: &str) -> Result<Vec<v1::ItemSummary>, ConnectError> {
    let mut items = Vec::new();
    let mut request = v1::ListItemsRequest { page_size: 100, query: query.to_owned(), ..Default::default() };
    loop {
        let page = api.call(rpc::ListItems, request.clone()).await?;
        items.extend(page.items);
        if page.next_page_token.is_empty() {
            return Ok(items);
        }
        request.page_token = page.next_page_token;
    }
}
