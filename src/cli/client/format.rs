//! The formats that a page can be written in.

use std::path::Path;

use anyhow::Context;
use bytes::Bytes;
use scribe_document::formats;
use scribe_proto::{ConnectError, rpc, v1};

use super::api::Api;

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
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => formats::Format::Text.extension(),
            Self::Hocr => formats::Format::Hocr.extension(),
            Self::Alto => formats::Format::Alto.extension(),
            Self::Page => formats::Format::Page.extension(),
            Self::Iiif => "json",
        }
    }

    /// `None` for the AnnotationPage, which is the page itself and no export.
    pub fn export(self) -> Option<v1::AnnotationExportFormat> {
        match self {
            Self::Text => Some(v1::AnnotationExportFormat::PlainText),
            Self::Hocr => Some(v1::AnnotationExportFormat::Hocr),
            Self::Alto => Some(v1::AnnotationExportFormat::AltoXml),
            Self::Page => Some(v1::AnnotationExportFormat::PageXml),
            Self::Iiif => None,
        }
    }

    /// The newest revision of an image's page.
    pub async fn fetch(self, api: &Api, item_image_id: u64) -> Result<Bytes, ConnectError> {
        let page = api.call(rpc::GetAnnotationPage, v1::GetAnnotationPageRequest { item_image_id }).await?;
        let Some(format) = self.export() else { return Ok((page.annotation_page_json + "\n").into()) };
        let request =
            v1::ExportAnnotationPageRequest { item_image_id, expected_revision: page.revision, format: format.into() };
        Ok(api.call(rpc::ExportAnnotationPage, request).await?.content)
    }
}

pub fn save(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder.and_then(|()| std::fs::write(path, content)).with_context(|| format!("cannot write {}", path.display()))
}
