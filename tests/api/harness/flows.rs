//! The steps that most tests begin with.

use std::{
    collections::BTreeMap,
    io::{Cursor, read_to_string},
};

use bytes::Bytes;
use scribe_proto::{Client, ConnectError, rpc, v1 as pb};

use serde_json::Value;

use super::{NO_JOBS, Overrides, StandIn, TestApp, eventually, fixtures};

#[derive(Clone, Debug)]
pub struct Uploaded {
    pub item: String,
    pub image: u64,
    /// 0 for a page that came with its OCR.
    pub job: u64,
    pub image_url: String,
}

impl Uploaded {
    /// One item of `(file name, image, OCR or "")`, through any client, with context `context` or 0.
    pub async fn item(
        client: &Client,
        context: u64,
        files: &[(&str, &Bytes, &str)],
    ) -> Result<Vec<Self>, ConnectError> {
        let batch = uuid::Uuid::new_v4().to_string();
        let declared: Vec<_> = files
            .iter()
            .map(|&(name, bytes, _)| (name, bytes))
            .collect();
        let declaration = pb::StartUploadBatchRequest {
            context_id: context,
            ..fixtures::declaration(&batch, &declared)
        };
        client.call(rpc::StartUploadBatch, declaration).await?;
        let mut pages = Vec::new();
        for (&(_, bytes, ocr), sequence) in files.iter().zip(1..) {
            let file = pb::UploadItemImageRequest {
                ocr: ocr.to_owned().into(),
                brief: true,
                ..fixtures::file(&batch, sequence, bytes)
            };
            let answer = client.call(rpc::UploadItemImage, file).await?;
            let image = answer.image.unwrap();
            pages.push(Self {
                item: image.item_id,
                image: image.id,
                job: answer.transcription_job_id,
                image_url: image.image_url,
            });
        }
        Ok(pages)
    }
}

impl TestApp {
    /// An item of one image, with its job queued.
    pub async fn upload(&self, name: &str, image: &Bytes) -> Uploaded {
        Uploaded::item(&self.client, 0, &[(name, image, "")])
            .await
            .unwrap()
            .remove(0)
    }

    /// An item of one page that has these lines at revision 1, and no job.
    pub async fn page_with(&self, lines: &[&str]) -> Uploaded {
        let (image, ocr) = (fixtures::blank(900, 400, "png"), fixtures::hocr(lines));
        Uploaded::item(&self.client, 0, &[("page.png", &image, &ocr)])
            .await
            .unwrap()
            .remove(0)
    }

    pub async fn batch(&self, id: &str) -> pb::UploadBatch {
        self.client
            .call(
                rpc::GetUploadBatch,
                pb::GetUploadBatchRequest {
                    batch_id: id.into(),
                },
            )
            .await
            .unwrap()
            .batch
            .unwrap()
    }

    pub async fn job(&self, job_id: u64) -> pb::TranscriptionJob {
        self.client
            .call(
                rpc::GetTranscriptionJob,
                pb::GetTranscriptionJobRequest { job_id },
            )
            .await
            .unwrap()
            .job
            .unwrap()
    }

    /// The job once it has ended, however it did.
    pub async fn finished(&self, job: u64) -> pb::TranscriptionJob {
        use pb::TranscriptionJobStatus::{Pending, Running};
        eventually("the job to end", async || {
            Some(self.job(job).await).filter(|job| !matches!(job.status(), Pending | Running))
        })
        .await
    }

    pub async fn page(&self, item_image_id: u64) -> pb::GetAnnotationPageResponse {
        self.client
            .call(
                rpc::GetAnnotationPage,
                pb::GetAnnotationPageRequest { item_image_id },
            )
            .await
            .unwrap()
    }

    /// The page's plain text, trimmed.
    pub async fn text(&self, item_image_id: u64) -> String {
        let request = pb::ExportAnnotationPageRequest {
            item_image_id,
            expected_revision: self.page(item_image_id).await.revision,
            format: pb::AnnotationExportFormat::PlainText.into(),
            reading_text: false,
        };
        let export = self
            .client
            .call(rpc::ExportAnnotationPage, request)
            .await
            .unwrap();
        std::str::from_utf8(&export.content)
            .unwrap()
            .trim()
            .to_owned()
    }

    pub async fn item(&self, item_id: &str) -> pb::Item {
        self.client
            .call(
                rpc::GetItem,
                pb::GetItemRequest {
                    item_id: item_id.into(),
                },
            )
            .await
            .unwrap()
            .item
            .unwrap()
    }

    pub async fn empty_trash(&self) {
        super::stdout(&mut self.scribe(&["trash", "empty"])).await;
    }

    pub async fn delete(&self, item_id: &str) {
        self.client
            .call(
                rpc::DeleteItem,
                pb::DeleteItemRequest {
                    item_id: item_id.into(),
                },
            )
            .await
            .unwrap();
    }
}

impl TestApp {
    /// With no jobs, and allowed to reach `source`.
    pub async fn reaching(source: &StandIn, settings: Overrides<'_>) -> Self {
        Self::with(&[NO_JOBS, &[("fetch.allow_origins", &source.url)], settings].concat()).await
    }

    /// The request that saves the page with the first line that reads `from` reading `to`.
    pub async fn correction(
        &self,
        item_image_id: u64,
        from: &str,
        to: &str,
    ) -> pb::SaveAnnotationPageRequest {
        let page = self.page(item_image_id).await;
        let [from, to] = [from, to].map(|text| format!(r#""value":{}"#, Value::from(text)));
        assert!(
            page.annotation_page_json.contains(&from),
            "no line has {from}"
        );
        let annotation_page_json = page.annotation_page_json.replacen(&from, &to, 1);
        pb::SaveAnnotationPageRequest {
            item_image_id,
            annotation_page_json,
            expected_revision: page.revision,
        }
    }

    pub async fn correct(
        &self,
        image: u64,
        from: &str,
        to: &str,
    ) -> pb::SaveAnnotationPageResponse {
        self.client
            .call(
                rpc::SaveAnnotationPage,
                self.correction(image, from, to).await,
            )
            .await
            .unwrap()
    }

    /// Publishes the newest revision, and gives the page's public path.
    pub async fn publish(&self, item_image_id: u64) -> String {
        let expected_revision = self.page(item_image_id).await.revision;
        let request = pb::PublishItemImageEditsRequest {
            item_image_id,
            expected_revision,
        };
        let url = self
            .client
            .call(rpc::PublishItemImageEdits, request)
            .await
            .unwrap()
            .public_url;
        url::Url::parse(&url).unwrap().path().to_owned()
    }

    pub async fn unpublish(&self, item_image_id: u64) {
        self.client
            .call(
                rpc::UnpublishItemImage,
                pb::UnpublishItemImageRequest { item_image_id },
            )
            .await
            .unwrap();
    }

    pub async fn import(&self, url: &str) -> Result<pb::ImportManifestResponse, ConnectError> {
        self.client
            .call(rpc::ImportManifest, import_request(url))
            .await
    }

    /// Gives the item's id.
    pub async fn send_document(
        &self,
        key: &str,
        query: &str,
        file: Bytes,
    ) -> Result<String, ConnectError> {
        let request = self
            .client
            .request(
                reqwest::Method::PUT,
                &format!("/v1/documents/{key}?{query}"),
            )
            .body(file);
        Ok(scribe_proto::send(request)
            .await?
            .json::<Value>()
            .await
            .unwrap()["itemId"]
            .as_str()
            .unwrap()
            .to_owned())
    }

    pub async fn usage(&self) -> pb::GetUsageResponse {
        self.client
            .call(rpc::GetUsage, pb::GetUsageRequest {})
            .await
            .unwrap()
    }
}

/// The address is its own idempotency key.
pub fn import_request(url: &str) -> pb::ImportManifestRequest {
    pb::ImportManifestRequest {
        manifest_url: url.into(),
        idempotency_key: url.into(),
        ..Default::default()
    }
}

/// The annotations of one granularity in an AnnotationPage.
pub fn annotations(page: &str, granularity: &str) -> Vec<Value> {
    let page: Value = serde_json::from_str(page).unwrap();
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["textGranularity"] == granularity)
        .cloned()
        .collect()
}

pub async fn status(client: &Client, path: &str) -> u16 {
    client.get(path).send().await.unwrap().status().as_u16()
}

/// The body of an answer that must be 200.
pub async fn fetch(client: &Client, path: &str) -> String {
    client
        .get(path)
        .send()
        .await
        .unwrap()
        .error_for_status()
        .unwrap()
        .text()
        .await
        .unwrap()
}

pub fn header<'a>(response: &'a reqwest::Response, name: &str) -> &'a str {
    response
        .headers()
        .get(name)
        .map_or("", |value| value.to_str().unwrap())
}

pub fn unzip(bytes: &[u8]) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let entry = |index| {
        let file = zip.by_index(index).unwrap();
        (
            file.enclosed_name().unwrap().display().to_string(),
            read_to_string(file).unwrap(),
        )
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len())
        .map(entry)
        .collect()
}
