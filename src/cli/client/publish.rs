//! `scribe publish`.

use scribe_proto::{rpc, v1};
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, counted},
    items, jobs,
    selection::Selection,
};

/// Make items public as IIIF, and print the addresses of their manifests
#[derive(clap::Args)]
pub struct Publish {
    /// The id or exact name of an item
    #[arg(required_unless_present_any = ["collection", "all"], value_name = "ITEM")]
    items: Vec<String>,

    /// Every item in this collection or below it, as it is now
    #[arg(long, value_name = "PATH", conflicts_with_all = ["items", "withdraw"])]
    collection: Option<String>,

    /// Every item of the workspace, as it is now
    #[arg(long, conflicts_with_all = ["items", "withdraw", "collection"])]
    all: bool,

    /// Leave out the pages that are neither approved nor blank
    #[arg(long, conflicts_with = "withdraw")]
    approved_only: bool,

    /// Withdraw the items from the public instead
    #[arg(long)]
    withdraw: bool,

    /// Only say which titles, fields and collections strangers would see
    #[arg(long, conflicts_with_all = ["withdraw", "json"])]
    dry_run: bool,

    /// Take the collection's name out of the public instead. Its pages stay published
    #[arg(long, requires = "collection", conflicts_with_all = ["dry_run", "approved_only", "json"])]
    unlist: bool,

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
        if let Some(collection) = self.collection.clone().filter(|_| self.unlist) {
            api.call(
                rpc::UnlistCollection,
                v1::UnlistCollectionRequest { collection },
            )
            .await?;
            return Ok(());
        } else if self.items.is_empty() {
            return self.publish_many(&api, &console).await;
        }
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

    async fn publish_many(&self, api: &Api, console: &Console) -> anyhow::Result<()> {
        let selection = Selection {
            item: None,
            collection: self.collection.clone(),
            all: self.all,
        }
        .resolve(api)
        .await?;
        preview(api, console, selection.clone()).await?;
        if self.dry_run {
            return Ok(());
        }
        let request = |page_token| v1::PublishPagesRequest {
            selection: selection.clone(),
            approved_only: self.approved_only,
            page_token,
        };
        let parts = api.pages(rpc::PublishPages, request, |it| &it.next_page_token);
        let (mut pages, mut unapproved, mut withheld) = (0, 0, 0);
        for part in parts.await? {
            pages += part.published as usize;
            unapproved += part.skipped_unapproved;
            withheld += part.skipped_withheld;
        }
        console.note(format_args!(
            "Published {}; left out {unapproved} unapproved and {withheld} withheld",
            counted(pages, "page")
        ));
        let parent = self.collection.clone().unwrap_or_default();
        let whole = api
            .call(rpc::ListCollections, v1::ListCollectionsRequest { parent })
            .await?
            .whole;
        let url = whole
            .map(|whole| whole.iiif_url)
            .filter(|url| !url.is_empty());
        if self.json {
            console.json(&json!({ "pages": pages, "skipped_unapproved": unapproved, "skipped_withheld": withheld, "collection_url": url }))?;
        } else if let Some(url) = url {
            console.line(url)?;
        }
        Ok(())
    }

    async fn publish(
        &self,
        api: &Api,
        console: &Console,
        name: &str,
    ) -> anyhow::Result<serde_json::Value> {
        let mut item = items::find(api, name).await?;
        let item_id = item.id.clone();
        if self.withdraw {
            let pages = api
                .call(rpc::UnpublishItem, v1::UnpublishItemRequest { item_id })
                .await?
                .unpublished_images;
            console.note(format_args!(
                "Withdrew {} of {}",
                counted(pages as usize, "page"),
                item.name
            ));
            return Ok(
                json!({ "id": item.id, "name": item.name, "pages": pages, "manifest_url": null, "homepage_url": null }),
            );
        }

        let selection = v1::Selection {
            item_id: item_id.clone(),
            ..Default::default()
        };
        preview(api, console, Some(selection)).await?;
        if self.dry_run {
            return Ok(serde_json::Value::Null);
        }
        if !self.no_wait && !self.approved_only {
            item = jobs::settled(api, console, item).await?;
        }
        jobs::note_unfinished(console, item.progress);
        jobs::note_failed(console, &item);
        let request = v1::PublishItemRequest {
            item_id,
            expected_revisions: Vec::new(),
            approved_only: self.approved_only,
        };
        let v1::PublishItemResponse {
            revisions,
            manifest_url,
            homepage_url,
        } = api.call(rpc::PublishItem, request).await?;
        console.note(format_args!(
            "Published {} of {}, to be read at {homepage_url}",
            counted(revisions.len(), "page"),
            item.name
        ));
        if !self.json {
            console.line(&manifest_url)?;
        }
        Ok(
            json!({ "id": item.id, "name": item.name, "pages": revisions.len(), "manifest_url": manifest_url, "homepage_url": homepage_url }),
        )
    }
}

async fn preview(
    api: &Api,
    console: &Console,
    selection: Option<v1::Selection>,
) -> anyhow::Result<()> {
    let shown = api
        .call(
            rpc::PreviewPublication,
            v1::PreviewPublicationRequest { selection },
        )
        .await?;
    let (public, private): (Vec<_>, Vec<_>) =
        shown.fields.into_iter().partition(|field| field.is_public);
    let [public, private] =
        [public, private].map(|fields| Vec::from_iter(fields.into_iter().map(|field| field.label)));
    let more = (shown.items as usize > shown.titles.len()).then(|| "and more".to_owned());
    for (what, names) in [
        (
            "Public titles",
            shown.titles.into_iter().chain(more).collect(),
        ),
        ("Public collections", shown.collections),
        ("Public fields", public),
        (
            "Private fields, which `scribe metadata public FIELD` shows",
            private,
        ),
    ] {
        if !names.is_empty() {
            console.note(format_args!("{what}: {}", names.join("; ")));
        }
    }
    Ok(())
}
