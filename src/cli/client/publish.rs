//! `scribe publish`.

use scribe_proto::{rpc, v1};
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, counted},
    items, jobs,
};

/// Make items public as IIIF, and print the addresses of their manifests
#[derive(clap::Args)]
pub struct Publish {
    /// The id or exact name of an item
    #[arg(required = true, value_name = "ITEM")]
    items: Vec<String>,

    /// Withdraw the items from the public instead
    #[arg(long)]
    withdraw: bool,

    /// Publish the pages as they are, even those still being transcribed
    #[arg(long, conflicts_with = "withdraw")]
    no_wait: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

impl Publish {
    pub async fn run(self) -> anyhow::Result<()> {
        let console = Console::default();
        let api = self.connection.open().await?;
        let mut done = Vec::new();
        for name in &self.items {
            match self.publish(&api, &console, name).await {
                Ok(item) => done.push(item),
                Err(error) => console.fail(name, error),
            }
        }
        if self.json {
            console.json(&json!({ "items": done, "failures": console.failures() }))?;
        }
        console.finish()
    }

    async fn publish(&self, api: &Api, console: &Console, name: &str) -> anyhow::Result<serde_json::Value> {
        let mut item = items::find(api, name).await?;
        let item_id = item.id.clone();
        if self.withdraw {
            let pages = api.call(rpc::UnpublishItem, v1::UnpublishItemRequest { item_id }).await?.unpublished_images;
            console.note(format_args!("Withdrew {} of {}", counted(pages as usize, "page"), item.name));
            return Ok(json!({ "id": item.id, "name": item.name, "pages": pages, "manifest_url": null }));
        }

        if !self.no_wait {
            item = jobs::settled(api, console, item).await?;
        }
        jobs::note_failed(console, &item);
        let request = v1::PublishItemRequest { item_id, expected_revisions: Vec::new() };
        let v1::PublishItemResponse { revisions, manifest_url } = api.call(rpc::PublishItem, request).await?;
        console.note(format_args!("Published {} of {}", counted(revisions.len(), "page"), item.name));
        if !self.json {
            console.line(&manifest_url)?;
        }
        Ok(json!({ "id": item.id, "name": item.name, "pages": revisions.len(), "manifest_url": manifest_url }))
    }
}
