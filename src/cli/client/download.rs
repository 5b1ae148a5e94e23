//! Fetches a page or an item in a format.

use std::{io::Write, time::Duration};

use anyhow::{Context, ensure};
use bytes::Bytes;
use scribe_proto::{Code, ConnectError, rpc, v1};
use tokio::time::timeout;

use super::{api::Api, console::Console, format::Format};
use crate::export::{Output, missing_scans};

const SILENCE: Duration = Duration::from_secs(120);
/// How often an export begins again because a job or a person changed a page just then.
const RESTARTS: usize = 5;
/// Enough for a PDF's list of missing scans.
const END_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub format: Format,
    pub reading_text: bool,
}

impl From<Format> for Wanted {
    fn from(format: Format) -> Self {
        Self {
            format,
            reading_text: false,
        }
    }
}

impl Wanted {
    pub fn check(self) -> anyhow::Result<()> {
        let has_reading_text = self.format.output().is_some_and(Output::has_reading_text);
        ensure!(
            has_reading_text || !self.reading_text,
            "--reading-text goes with text, csv and xlsx"
        );
        Ok(())
    }

    /// The newest revision of an image's page.
    pub async fn fetch(
        self,
        api: &Api,
        console: &Console,
        item_id: &str,
        item_image_id: u64,
    ) -> anyhow::Result<Bytes> {
        again_if_changed(async || self.fetch_once(api, console, item_id, item_image_id).await).await
    }

    async fn fetch_once(
        self,
        api: &Api,
        console: &Console,
        item_id: &str,
        item_image_id: u64,
    ) -> anyhow::Result<Bytes> {
        let page = api
            .call(
                rpc::GetAnnotationPage,
                v1::GetAnnotationPageRequest { item_image_id },
            )
            .await?;
        let Some(format) = self.format.export() else {
            return Ok((page.annotation_page_json + "\n").into());
        };
        if self.format == Format::Pdf {
            let (page, mut pdf) = (
                v1::ItemImage {
                    id: item_image_id,
                    revision: page.revision,
                    ..Default::default()
                },
                Vec::new(),
            );
            download(api, console, item_id, &[page], self, &mut pdf).await?;
            return Ok(pdf.into());
        }
        let request = v1::ExportAnnotationPageRequest {
            item_image_id,
            expected_revision: page.revision,
            format: format.into(),
            reading_text: self.reading_text,
        };
        let file = api.call(rpc::ExportAnnotationPage, request).await?.content;
        self.format.warn_without_rows(&file, console);
        Ok(file)
    }

    /// The newest revision of every page.
    pub async fn download_item(
        self,
        api: &Api,
        console: &Console,
        item_id: &str,
        to: &mut impl Write,
    ) -> anyhow::Result<()> {
        again_if_changed(async || {
            let pages = api.item(item_id).await?.images;
            download(api, console, item_id, &pages, self, to).await
        })
        .await
    }
}

/// A change is refused before the first byte is written.
async fn again_if_changed<T>(
    mut export: impl AsyncFnMut() -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    for _ in 0..RESTARTS {
        match export().await {
            Err(error)
                if error
                    .downcast_ref()
                    .is_some_and(|it: &ConnectError| it.code == Code::Aborted) => {}
            outcome => return outcome,
        }
    }
    export().await
}

/// `pages` is one page, or all of the item's.
async fn download(
    api: &Api,
    console: &Console,
    item_id: &str,
    pages: &[v1::ItemImage],
    wanted: Wanted,
    to: &mut impl Write,
) -> anyhow::Result<()> {
    let format = wanted.format.export();
    let format = format.context("iiif is a file a page; name a folder with --out")?;
    let expected_revisions = pages.iter().map(|image| v1::ItemImageRevision {
        item_image_id: image.id,
        revision: image.revision,
    });
    let request = v1::PrepareItemExportRequest {
        item_id: item_id.to_owned(),
        item_image_id: if let [only] = pages { only.id } else { 0 },
        format: format.into(),
        expected_revisions: expected_revisions.collect(),
        reading_text: wanted.reading_text,
    };
    let link = api
        .call(rpc::PrepareItemExport, request)
        .await?
        .download_url;
    let end = follow(api, &link, to).await?;
    wanted.format.warn_without_rows(&end, console);
    if wanted.format == Format::Pdf {
        for position in missing_scans(&end) {
            console.fail(
                format_args!("page {position}"),
                "its scan could not be fetched, so the PDF has its text and a notice in its place",
            );
        }
    }
    Ok(())
}

/// Answers the last bytes that it wrote.
pub async fn follow(api: &Api, link: &str, to: &mut impl Write) -> anyhow::Result<Vec<u8>> {
    const BROKE_OFF: &str = "the download broke off; export again";
    let mut response = timeout(SILENCE, scribe_proto::send(api.get(link)))
        .await
        .context(BROKE_OFF)??;
    let mut end = Vec::new();
    while let Some(chunk) = timeout(SILENCE, response.chunk())
        .await
        .context(BROKE_OFF)?
        .context(BROKE_OFF)?
    {
        to.write_all(&chunk)?;
        end.extend_from_slice(&chunk);
        end.drain(..end.len().saturating_sub(END_BYTES));
    }
    to.flush()?;
    Ok(end)
}
