//! `scribe ingest --dry-run`: what would be sent, whether it can be read, and whether it would fit.

use futures::{StreamExt, stream};
use indicatif::HumanBytes;
use scribe_document::formats;
use scribe_domain::limits::{MAX_ANNOTATIONS, OCR_FILE_BYTES};
use scribe_imaging::Imaging;
use scribe_proto::{rpc, v1};
use serde::Serialize;

use super::{
    Ingest,
    earlier::{self, Earlier, Held},
    plan::Plan,
    texts,
};
use crate::cli::client::{
    api::Api,
    console::{Console, counted, printable},
    files::{self, AT_ONCE, Measured},
    upload::documents,
};

#[derive(Default, Serialize)]
struct Forecast {
    new_items: u64,
    new_pages: u64,
    pages_already_there: usize,
    documents: usize,
    bytes: u64,
}

pub async fn run(options: &Ingest, api: &Api, console: &Console, plan: Plan) -> anyhow::Result<()> {
    let (mut earlier, imaging, mut all) = (
        Earlier::list(api, &plan).await?,
        Imaging::default(),
        Forecast::default(),
    );
    imaging.check().await?;
    for (target, pages) in &plan.items {
        let pages = files::measure_all(pages, options.access_copy, console).await;
        let item = earlier.item(api, console, target, &pages).await?;
        let held = item.as_ref().map_or_else(
            || vec![Held::New; pages.len()],
            |item| earlier::compare(item, &pages),
        );
        texts::update(options, api, console, &pages, &held).await?;
        let bar = console.count_bar("Decoding", pages.len());
        let checks = stream::iter(pages.iter().zip(&held)).map(async |(page, held)| {
            let stored = match (held, held.refusal()) {
                (_, Some(cause)) => Err(anyhow::anyhow!(cause)),
                (Held::New, _) => stored_bytes(page, &imaging, options.access_copy)
                    .await
                    .map(Some),
                _ => Ok(None),
            };
            bar.inc(1);
            stored
                .inspect_err(|error| console.fail(page.files.image.display(), error))
                .ok()
                .flatten()
        });
        let sizes: Vec<u64> = checks
            .buffered(AT_ONCE)
            .filter_map(std::future::ready)
            .collect()
            .await;
        let bytes = sizes.iter().sum();
        if !options.json {
            let name = printable(if target.folder.is_empty() {
                &target.name
            } else {
                &target.folder
            });
            console.line(format_args!(
                "{name}\t{}\t{}",
                counted(sizes.len(), "new page"),
                HumanBytes(bytes)
            ))?;
        }
        all.new_items += u64::from(item.is_none() && target.item_id.is_none() && !sizes.is_empty());
        all.new_pages += sizes.len() as u64;
        all.pages_already_there += held
            .iter()
            .filter(|held| matches!(held, Held::Page(_)))
            .count();
        all.bytes += bytes;
    }
    for (_, path) in &plan.documents {
        match documents::measure(path).await.map(|it| it.sha256) {
            Ok(sha256) if documents::earlier_document(api, &sha256).await?.is_some() => {}
            Ok(_) => {
                (all.documents, all.new_items) = (all.documents + 1, all.new_items + 1);
                all.bytes += path.metadata()?.len();
            }
            Err(error) => console.fail(path.display(), error),
        }
    }

    console.note(format_args!(
        "Would add {} and {} in {}; {} there already",
        counted(all.new_items as usize, "item"),
        counted(all.new_pages as usize, "page"),
        HumanBytes(all.bytes),
        counted(all.pages_already_there, "page"),
    ));
    if all.documents > 0 {
        console.note(format_args!(
            "The pages of {} are not counted or checked",
            counted(all.documents, "document")
        ));
    }
    check_quota(api, console, &all).await?;
    if options.json {
        console.json(&serde_json::json!({ "forecast": all, "failures": console.failures() }))?;
    }
    console.finish()
}

/// Reads a page as the service would.
async fn stored_bytes(
    page: &Measured<'_>,
    imaging: &Imaging,
    is_master: bool,
) -> anyhow::Result<u64> {
    if let Some(ocr) = &page.files.ocr {
        let read = formats::read(&files::read(ocr, OCR_FILE_BYTES).await?, MAX_ANNOTATIONS);
        read.map_err(|error| anyhow::anyhow!("{}: {error}", ocr.display()))?;
    }
    let bytes = page.contents(is_master.then_some(imaging)).await?.bytes;
    imaging.probe(bytes.clone()).await?;
    Ok(bytes.len() as u64)
}

async fn check_quota(api: &Api, console: &Console, forecast: &Forecast) -> anyhow::Result<()> {
    let usage = api.call(rpc::GetUsage, Default::default()).await?;
    let [limit, used, reserved] =
        [usage.limit, usage.used, usage.reserved].map(Option::unwrap_or_default);
    let free =
        |of: fn(&v1::ResourceAmounts) -> u64| of(&limit).saturating_sub(of(&used) + of(&reserved));
    let (bytes, items, images) = (
        free(|it| it.upload_bytes),
        free(|it| it.items),
        free(|it| it.images),
    );
    console.note(format_args!(
        "The quota has room for {}, {items} items and {images} pages",
        HumanBytes(bytes)
    ));
    for (name, needed, free) in [
        ("upload_bytes", forecast.bytes, bytes),
        ("items", forecast.new_items, items),
        ("images", forecast.new_pages, images),
    ] {
        if needed > free {
            console.fail(
                format_args!("the quota {name}"),
                format_args!("{needed} are needed, and {free} are free"),
            );
        }
    }
    Ok(())
}
