//! Collections, metadata, page fixes, withholding, review, and work on many pages.

mod bulk;
mod carrying;
mod describing;
mod fixes;
mod replacing;
mod review;
mod team;
mod trash;

use std::collections::BTreeMap;

use scribe_proto::{ConnectError, rpc, v1 as pb};
use serde_json::Value;

use crate::harness::{TestApp, Uploaded, fetch, fixtures, unzip};

pub fn all() -> Option<pb::Selection> {
    Some(pb::Selection {
        all: true,
        ..Default::default()
    })
}

impl TestApp {
    /// An item in `collection`, with a page of one line for each text.
    async fn letter(&self, collection: &str, texts: &[&str]) -> Vec<Uploaded> {
        let pages: Vec<_> = (texts.iter().zip(1..))
            .map(|(text, number)| {
                (
                    format!("{number}.png"),
                    fixtures::blank(900, 400, "png"),
                    fixtures::hocr(&[text]),
                )
            })
            .collect();
        let files: Vec<_> = pages
            .iter()
            .map(|(name, image, ocr)| (&**name, image, &**ocr))
            .collect();
        let pages = Uploaded::item(&self.client, 0, &files).await.unwrap();
        let (item_id, title, collection) = (
            pages[0].item.clone(),
            Some(texts[0].into()),
            Some(collection.into()),
        );
        let request = pb::DescribeItemRequest {
            item_id,
            title,
            collection,
            ..Default::default()
        };
        self.client.call(rpc::DescribeItem, request).await.unwrap();
        pages
    }

    pub async fn image(&self, page: &Uploaded) -> pb::ItemImage {
        self.item(&page.item)
            .await
            .images
            .into_iter()
            .find(|image| image.id == page.image)
            .unwrap()
    }

    pub async fn marking(
        &self,
        page: &Uploaded,
        state: pb::PageState,
        note: &str,
    ) -> pb::SetPageStateRequest {
        let expected_revision = self.page(page.image).await.revision;
        pb::SetPageStateRequest {
            item_image_id: page.image,
            expected_revision,
            state: state.into(),
            note: note.into(),
        }
    }

    pub async fn mark(&self, page: &Uploaded, state: pb::PageState) {
        self.client
            .call(rpc::SetPageState, self.marking(page, state, "").await)
            .await
            .unwrap();
    }

    async fn publish_all(&self, approved_only: bool) -> pb::PublishPagesResponse {
        let request = pb::PublishPagesRequest {
            selection: all(),
            approved_only,
            page_token: String::new(),
        };
        self.client.call(rpc::PublishPages, request).await.unwrap()
    }

    /// As a stranger reads it.
    pub async fn public(&self, url: &str) -> Value {
        fetch(&self.stranger(), url::Url::parse(url).unwrap().path())
            .await
            .parse()
            .unwrap()
    }

    /// Everything as plain text, unless `request` has a format. Answers the files and `as_of`.
    async fn package(
        &self,
        request: pb::PrepareBulkExportRequest,
    ) -> (BTreeMap<String, String>, String) {
        let format = if request.format == 0 {
            pb::AnnotationExportFormat::PlainText.into()
        } else {
            request.format
        };
        let request = pb::PrepareBulkExportRequest {
            selection: all(),
            format,
            without_scans: true,
            ..request
        };
        let prepared = self
            .client
            .call(rpc::PrepareBulkExport, request)
            .await
            .unwrap();
        let files = unzip(
            &self
                .client
                .get(&prepared.download_url)
                .send()
                .await
                .unwrap()
                .bytes()
                .await
                .unwrap(),
        );
        assert_eq!(files.len(), prepared.pages as usize + 2);
        (files, prepared.as_of)
    }

    async fn apply(
        &self,
        csv: impl Into<bytes::Bytes>,
    ) -> Result<pb::ApplyMetadataSheetResponse, ConnectError> {
        self.client
            .call(
                rpc::ApplyMetadataSheet,
                pb::ApplyMetadataSheetRequest {
                    csv: csv.into(),
                    ..Default::default()
                },
            )
            .await
    }
}

/// The texts in a package, in the order of their files' names.
fn texts(files: &BTreeMap<String, String>) -> Vec<&str> {
    files
        .iter()
        .filter(|(name, _)| name.ends_with(".txt"))
        .map(|(_, text)| text.trim())
        .collect()
}
