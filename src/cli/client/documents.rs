//! Sends a PDF, a ZIP or a TIFF of several pages, and waits while the service splits it.

use std::{path::Path, time::Duration};

use anyhow::{bail, ensure};
use futures::TryStreamExt;
use scribe_domain::limits::DOCUMENT_BYTES;
use scribe_proto::{ConnectError, rpc, v1};
use sha2::{Digest, Sha256};
use tokio_util::io::ReaderStream;

use super::upload::Uploader;

const POLL: Duration = Duration::from_millis(250);
const CHUNK_BYTES: usize = 1 << 20;

impl Uploader<'_> {
    /// The item, once it has all its pages. The same file and options find the same item again.
    pub async fn document(&self, path: &Path, name: &str, ignore_existing_ocr: bool) -> anyhow::Result<v1::Item> {
        let size = path.metadata()?.len();
        ensure!(size <= DOCUMENT_BYTES, "the file is larger than the limit of 2 GiB");
        let read = async || {
            Ok::<_, std::io::Error>(ReaderStream::with_capacity(tokio::fs::File::open(path).await?, CHUNK_BYTES))
        };
        let options = [
            ("name", name.to_owned()),
            ("context_id", self.context_id.to_string()),
            ("ignore_existing_ocr", ignore_existing_ocr.to_string()),
        ];
        let digest =
            read().await?.try_fold(Sha256::new_with_prefix(serde_json::to_vec(&options)?), async |digest, chunk| {
                Ok(digest.chain_update(chunk))
            });
        let route = format!("/v1/documents/{}", hex::encode(digest.await?.finalize()));

        let bar = self.console.byte_bar("Uploading", size);
        let send = async || {
            let (bar, chunks) =
                (bar.clone(), read().await.map_err(|error| ConnectError::invalid_argument(error.to_string()))?);
            bar.set_position(0);
            let body = reqwest::Body::wrap_stream(chunks.inspect_ok(move |chunk| bar.inc(chunk.len() as u64)));
            scribe_proto::send(self.api.put(&route).query(&options).header("content-length", size).body(body)).await
        };
        let answer: serde_json::Value = self.api.insist(send).await?.json().await?;
        bar.finish_and_clear();

        let item_id = answer["itemId"].as_str().unwrap_or_default().to_owned();
        let bar = self.console.count_bar("Splitting", answer["pages"].as_u64().unwrap_or_default() as usize);
        let document = loop {
            let document = self.api.call(rpc::GetDocument, v1::GetDocumentRequest { item_id: item_id.clone() }).await?;
            bar.set_position(document.pages_done.into());
            if document.pages_done == document.pages {
                break document;
            } else if !document.error_message.is_empty() {
                bail!(
                    "stopped after {} of {} pages: {}; the service tries again by itself",
                    document.pages_done,
                    document.pages,
                    document.error_message
                );
            }
            tokio::time::sleep(POLL).await;
        };
        for warning in &document.warnings {
            self.console.note(format_args!("warning: {}: {warning}", path.display()));
        }
        if document.pages_failed > 0 {
            self.console.fail(
                path.display(),
                format_args!("{} of its {} pages could not be read", document.pages_failed, document.pages),
            );
        }
        Ok(self.api.item(&item_id).await?)
    }
}
