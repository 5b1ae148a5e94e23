//! The formats that a page can be written in.

use std::{io::Write, path::Path, time::Duration};

use anyhow::{Context, bail, ensure};
use bytes::Bytes;
use scribe_document::formats;
use scribe_proto::{Code, ConnectError, rpc, v1};
use tokio::time::timeout;

use super::{api::Api, console::Console};
use crate::export::missing_scans;

const SILENCE: Duration = Duration::from_secs(120);
/// How often an export begins again because a job or a person changed a page just then.
const RESTARTS: usize = 5;
/// Enough for a PDF's list of missing scans.
const END_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Plain text (.txt)
    Text,
    /// hOCR (.hocr)
    Hocr,
    /// ALTO 4.4 (.alto.xml)
    Alto,
    /// PAGE 2019 (.page.xml)
    Page,
    /// An IIIF AnnotationPage (.json)
    Iiif,
    /// The scan with invisible, searchable text (.pdf)
    Pdf,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => formats::Format::Text.extension(),
            Self::Hocr => formats::Format::Hocr.extension(),
            Self::Alto => formats::Format::Alto.extension(),
            Self::Page => formats::Format::Page.extension(),
            Self::Iiif => "json",
            Self::Pdf => "pdf",
        }
    }

    /// `None` for the AnnotationPage, which is the page itself and no export.
    pub fn export(self) -> Option<v1::AnnotationExportFormat> {
        match self {
            Self::Text => Some(v1::AnnotationExportFormat::PlainText),
            Self::Hocr => Some(v1::AnnotationExportFormat::Hocr),
            Self::Alto => Some(v1::AnnotationExportFormat::AltoXml),
            Self::Page => Some(v1::AnnotationExportFormat::PageXml),
            Self::Pdf => Some(v1::AnnotationExportFormat::Pdf),
            Self::Iiif => None,
        }
    }

    /// Whether the pages of an item make one file.
    pub fn binds(self) -> bool {
        matches!(self, Self::Text | Self::Pdf)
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
        let Some(format) = self.export() else {
            return Ok((page.annotation_page_json + "\n").into());
        };
        if self == Self::Pdf {
            let (page, mut pdf) = (
                v1::ItemImage {
                    id: item_image_id,
                    revision: page.revision,
                    ..Default::default()
                },
                Vec::new(),
            );
            download(api, console, item_id, &[page], format, &mut pdf).await?;
            return Ok(pdf.into());
        }
        let request = v1::ExportAnnotationPageRequest {
            item_image_id,
            expected_revision: page.revision,
            format: format.into(),
        };
        Ok(api.call(rpc::ExportAnnotationPage, request).await?.content)
    }
}

/// The newest revision of every page.
pub async fn download_item(
    api: &Api,
    console: &Console,
    item_id: &str,
    format: v1::AnnotationExportFormat,
    to: &mut impl Write,
) -> anyhow::Result<()> {
    again_if_changed(async || {
        let pages = api.item(item_id).await?.images;
        download(api, console, item_id, &pages, format, to).await
    })
    .await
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
    format: v1::AnnotationExportFormat,
    to: &mut impl Write,
) -> anyhow::Result<()> {
    let expected_revisions = pages.iter().map(|image| v1::ItemImageRevision {
        item_image_id: image.id,
        revision: image.revision,
    });
    let request = v1::PrepareItemExportRequest {
        item_id: item_id.to_owned(),
        item_image_id: if let [only] = pages { only.id } else { 0 },
        format: format.into(),
        expected_revisions: expected_revisions.collect(),
    };
    let link = api
        .call(rpc::PrepareItemExport, request)
        .await?
        .download_url;
    let end = follow(api, &link, to).await?;
    if format == v1::AnnotationExportFormat::Pdf {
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
    let response = timeout(SILENCE, api.get(link).send())
        .await
        .context(BROKE_OFF)?;
    let mut response = response
        .map_err(reqwest::Error::without_url)
        .context(BROKE_OFF)?;
    if response.status() == http::StatusCode::CONFLICT {
        bail!(ConnectError::new(
            Code::Aborted,
            "a page was changed meanwhile; export again"
        ));
    }
    ensure!(
        response.status().is_success(),
        "the download failed with {}",
        response.status()
    );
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

pub fn save(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}
