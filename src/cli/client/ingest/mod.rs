//! `scribe ingest`: files, folders and addresses become items of a running service.

mod dry_run;
mod earlier;
mod folders;
mod links;
mod plan;
mod texts;
pub mod typed;

use std::{ffi::OsString, path::PathBuf};

use anyhow::ensure;
use scribe_domain::CollectionPath;
use scribe_imaging::Imaging;
use scribe_proto::{rpc, v1};
use serde::Serialize;
use serde_json::json;

use super::{
    api::{Api, Connection},
    console::{Console, counted, printable},
    context::ContextChoice,
    items,
    jobs::{self, Watcher},
    scans,
};

/// Add images, folders, IIIF manifests and IIIF Collections to a running service
///
/// The images of each folder become one item, and the folders above it its collection. Run the command again after it
/// was cut off, or when there are more scans: it sends only what is missing.
#[derive(clap::Args)]
pub struct Ingest {
    /// An image, a PDF, a ZIP, a folder, or the address of an image, a manifest or a Collection
    #[arg(required = true, value_name = "PATH|URL")]
    sources: Vec<OsString>,

    /// Make one item with this name of all the files, or give this name to a manifest's item
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,

    /// Add the files to the end of the item with this id or name
    #[arg(long, value_name = "ITEM", conflicts_with = "name")]
    item: Option<String>,

    /// Put the items in this collection, such as "Smith papers/Series 1"
    #[arg(long, value_name = "PATH", conflicts_with = "item")]
    collection: Option<CollectionPath>,

    /// Send a JPEG of each image, and record the name and SHA-256 of the master that stays here
    #[arg(long)]
    access_copy: bool,

    /// Send nothing: report unreadable files, sizes and the room in the quota
    #[arg(long, conflicts_with = "wait")]
    dry_run: bool,

    #[command(flatten)]
    context: ContextChoice,

    /// Transcribe every page, even one with an OCR file beside it or linked from its manifest
    #[arg(long)]
    ignore_existing_ocr: bool,

    /// Put the text of NAME.txt on the lines of the image NAME, unless it has an OCR file. Needs the print weights here
    #[arg(long, conflicts_with_all = ["ignore_existing_ocr", "dry_run"])]
    align_text: bool,
    /// Find and read the lines for --align-text with this model from `scribe train`
    #[arg(long, value_name = "MODEL", requires = "align_text")]
    align_with: Option<PathBuf>,

    /// Give pages that are there already the text of OCR files that have changed, as a new revision
    #[arg(long, conflicts_with = "ignore_existing_ocr")]
    update_text: bool,
    /// Also the pages that someone has worked on in Scribe since. It replaces their text, marks and table grids, which their history keeps
    #[arg(long, requires = "update_text")]
    replace_edits: bool,
    /// Import a manifest without the Canvases that have no usable image, instead of refusing it
    #[arg(long)]
    skip_unusable_canvases: bool,

    /// Wait until the pages are transcribed, and report those that fail
    #[arg(long)]
    wait: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    connection: Connection,
}

/// One run of the command.
struct Run<'a> {
    options: &'a Ingest,
    api: &'a Api,
    console: &'a Console,
    context_id: u64,
    items: Vec<Ingested>,
}

#[derive(Serialize)]
struct Ingested {
    id: String,
    name: String,
    pages: usize,
    pages_with_ocr: usize,
    editor_url: String,
    /// Each job, with what to call its page.
    #[serde(skip)]
    jobs: Vec<(u64, String)>,
}

impl Ingest {
    pub async fn run(self) -> anyhow::Result<()> {
        let console = Console::default();
        let (mut urls, mut paths) = (Vec::new(), Vec::new());
        for source in &self.sources {
            match source.to_str().map(str::trim).filter(|text| is_url(text)) {
                Some(url) => urls.push(url),
                None => paths.push(PathBuf::from(source)),
            }
        }
        ensure!(
            self.item.is_none() || urls.is_empty(),
            "--item takes files; an address makes an item of its own"
        );
        ensure!(
            !self.dry_run || urls.is_empty(),
            "--dry-run takes files, and no addresses"
        );
        let found = scans::find(&paths, self.access_copy, &console)?;
        ensure!(
            self.item.is_none() || found.documents.is_empty(),
            "--item takes images; a document makes an item of its own"
        );
        if found.is_empty() && urls.is_empty() {
            return scans::none_found(&found, &console);
        }

        let api = self.connection.open().await?;
        let append_to = match &self.item {
            Some(item) => Some(items::find(&api, item).await?),
            None => None,
        };
        let mut plan = plan::Plan::new(&self, found, append_to.as_ref(), &console);
        let pages = plan.items.iter_mut().flat_map(|(_, pages)| pages);
        let _aligned = match self.align_text {
            true => Some(typed::align_all(pages, self.align_with.as_deref(), &console).await?),
            false => None,
        };
        if self.dry_run {
            return dry_run::run(&self, &api, &console, plan).await;
        }
        let context_id = self.context.resolve(&api).await?;
        let mut run = Run {
            options: &self,
            api: &api,
            console: &console,
            context_id,
            items: Vec::new(),
        };
        let outcome = async {
            run.files(plan).await?;
            for url in urls {
                run.link(url).await?;
            }
            run.wait().await
        };
        let outcome = outcome.await;

        if self.json {
            console.json(&json!({ "items": run.items, "failures": console.failures() }))?;
        }
        outcome
            .map_err(|error| anyhow::anyhow!("{error:#}; the same command carries on from here"))?;
        console.finish()
    }

    fn copier(&self) -> Option<Imaging> {
        self.access_copy.then(Imaging::default)
    }
}

impl Run<'_> {
    /// For an item that was made without a collection. One that a person has moved since stays where it is.
    async fn file_under(&self, item_id: &str, collection: &str) {
        let filed = async {
            if !collection.is_empty() && self.api.item(item_id).await?.collection.is_empty() {
                let (item_id, collection) = (item_id.to_owned(), Some(collection.to_owned()));
                self.api
                    .call(
                        rpc::DescribeItem,
                        v1::DescribeItemRequest {
                            item_id,
                            collection,
                            ..Default::default()
                        },
                    )
                    .await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = filed.await {
            self.console.note(format_args!(
                "warning: {item_id} is in no collection: {error}"
            ));
        }
    }

    fn record(&mut self, item: Ingested) -> anyhow::Result<()> {
        let kept = match item.pages_with_ocr {
            0 => String::new(),
            1 => ", 1 kept its OCR".to_owned(),
            count => format!(", {count} kept their OCR"),
        };
        let pages = counted(item.pages, "page");
        self.console.note(format_args!(
            "{}: {pages}{kept}. Open {}",
            item.name, item.editor_url
        ));
        if !self.options.json {
            self.console
                .line(format_args!("{}\t{}", item.id, printable(&item.name)))?;
        }
        self.items.push(item);
        Ok(())
    }

    fn imported(&self, item: v1::Item, pages_with_ocr: usize) -> Ingested {
        let with_job = item.images.iter().filter(|image| image.job_id != 0);
        Ingested {
            jobs: with_job
                .map(|image| (image.job_id, jobs::page_name(&item, image)))
                .collect(),
            editor_url: self
                .api
                .editor_url(&item.id, item.images.first().map_or(0, |image| image.id)),
            pages: item.images.len(),
            pages_with_ocr,
            id: item.id,
            name: item.name,
        }
    }

    async fn wait(&self) -> anyhow::Result<()> {
        if self.options.wait {
            let jobs: Vec<_> = self.items.iter().flat_map(|item| &item.jobs).collect();
            let watcher = Watcher::new(self.api, self.console, jobs.len());
            for (job_id, page) in jobs {
                watcher.wait(*job_id, page).await?;
            }
        }
        Ok(())
    }
}

fn is_url(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_alphabetic()))
}
