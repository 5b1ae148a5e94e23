//! Sends a PDF, a ZIP or a TIFF of several pages, and waits while the service splits it.

use std::path::Path;

use anyhow::ensure;
use futures::TryStreamExt;
use scribe_domain::limits::DOCUMENT_BYTES;
use scribe_proto::{Code, ConnectError, rpc, v1};
use sha2::{Digest, Sha256};
use tokio_util::io::ReaderStream;

use super::{api::Api, jobs, upload::Uploader};

const CHUNK_BYTES: usize = 1 << 20;

impl Uploader<'_> {
    /// The item, once it has all its pages. The same file and options find the same item again.
    pub async fn document(
        &self,
        path: &Path,
        name: &str,
        ignore_existing_ocr: bool,
    ) -> anyhow::Result<v1::Item> {
        let item_id = self
            .send_document(path, &digest(path).await?, name, ignore_existing_ocr)
            .await?;
        self.split(path, item_id).await
    }

    /// Sends nothing if an item was ever made from these bytes, whatever its options were.
    pub async fn new_document(
        &self,
        path: &Path,
        name: &str,
        ignore_existing_ocr: bool,
    ) -> anyhow::Result<v1::Item> {
        let sha256 = digest(path).await?;
        let item_id = match earlier_document(self.api, &sha256).await? {
            Some(item_id) => {
                self.console.note(format_args!(
                    "{}: an earlier run had sent it",
                    path.display()
                ));
                item_id
            }
            None => {
                self.send_document(path, &sha256, name, ignore_existing_ocr)
                    .await?
            }
        };
        self.split(path, item_id).await
    }

    async fn send_document(
        &self,
        path: &Path,
        sha256: &str,
        name: &str,
        ignore_existing_ocr: bool,
    ) -> anyhow::Result<String> {
        let size = path.metadata()?.len();
        let options = [
            ("name", name.to_owned()),
            ("context_id", self.context_id.to_string()),
            ("ignore_existing_ocr", ignore_existing_ocr.to_string()),
        ];
        let route = format!(
            "/v1/documents/{}",
            hex::encode(Sha256::digest(serde_json::to_vec(&(&options, sha256))?))
        );

        let bar = self.console.byte_bar("Uploading", size);
        let send = async || {
            let (bar, chunks) = (
                bar.clone(),
                read(path)
                    .await
                    .map_err(|error| ConnectError::invalid_argument(error.to_string()))?,
            );
            bar.set_position(0);
            let body = reqwest::Body::wrap_stream(
                chunks.inspect_ok(move |chunk| bar.inc(chunk.len() as u64)),
            );
            scribe_proto::send(
                self.api
                    .put(&route)
                    .query(&options)
                    .header("content-length", size)
                    .body(body),
            )
            .await
        };
        let answer: serde_json::Value = self.api.insist(send).await?.json().await?;
        bar.finish_and_clear();
        Ok(answer["itemId"].as_str().unwrap_or_default().to_owned())
    }

    async fn split(&self, path: &Path, item_id: String) -> anyhow::Result<v1::Item> {
        let document = jobs::split(self.api, self.console, &item_id).await?;
        ensure!(
            document.pages_done == document.pages,
            "stopped after {} of {} pages: {}; the service tries again by itself",
            document.pages_done,
            document.pages,
            document.error_message
        );
        for warning in &document.warnings {
            self.console
                .note(format_args!("warning: {}: {warning}", path.display()));
        }
        if document.pages_failed > 0 {
            self.console.fail(
                path.display(),
                format_args!(
                    "{} of its {} pages could not be read",
                    document.pages_failed, document.pages
                ),
            );
        }
        Ok(self.api.item(&item_id).await?)
    }
}

async fn read(path: &Path) -> std::io::Result<ReaderStream<tokio::fs::File>> {
    Ok(ReaderStream::with_capacity(
        tokio::fs::File::open(path).await?,
        CHUNK_BYTES,
    ))
}

pub async fn digest(path: &Path) -> anyhow::Result<String> {
    ensure!(
        path.metadata()?.len() <= DOCUMENT_BYTES,
        "the file is larger than the limit of 2 GiB"
    );
    let digest = read(path)
        .await?
        .try_fold(Sha256::new(), async |digest, chunk| {
            Ok(digest.chain_update(chunk))
        });
    Ok(hex::encode(digest.await?.finalize()))
}

/// The id of the item that has this file.
pub async fn earlier_document(api: &Api, sha256: &str) -> anyhow::Result<Option<String>> {
    match api
        .call(
            rpc::GetDocument,
            v1::GetDocumentRequest {
                sha256: sha256.into(),
                item_id: String::new(),
            },
        )
        .await
    {
        Err(error) if matches!(error.code, Code::NotFound | Code::PermissionDenied) => Ok(None),
        found => Ok(Some(found?.item_id)),
    }
}
