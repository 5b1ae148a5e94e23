//! Starts, reads and closes batches.

use std::collections::HashSet;

use anyhow::ensure;
use scribe_proto::{
    rpc,
    v1::{self, UploadBatchFileStatus as FileStatus, UploadBatchStatus as BatchStatus},
};

use super::{Attached, Uploader, declare::Declared, fingerprint};
use crate::cli::client::api::Answer;

impl Uploader<'_> {
    /// A cancelled batch keeps its id for good, so the next id in a fixed series takes its place.
    pub(super) async fn start(
        &self,
        mut request: v1::StartUploadBatchRequest,
        pages: &[Declared<'_>],
    ) -> anyhow::Result<v1::UploadBatch> {
        request.files = pages.iter().map(|page| page.input.clone()).collect();
        loop {
            let mut batch = self
                .api
                .call(rpc::StartUploadBatch, request.clone())
                .await?
                .batch
                .unwrap_or_default();
            if batch.status() != BatchStatus::Canceled {
                ensure!(
                    batch.files.len() == pages.len(),
                    "the service's batch does not match the files declared"
                );
                batch.files.sort_by_key(|file| file.sequence);
                return Ok(batch);
            }
            request.batch_id = fingerprint(&request, "");
        }
    }

    pub(super) async fn batch(&self, id: &str) -> Answer<v1::UploadBatch> {
        let request = v1::GetUploadBatchRequest {
            batch_id: id.to_owned(),
        };
        let found = self.api.call(rpc::GetUploadBatch, request).await?;
        Ok(found.batch.unwrap_or_default())
    }

    pub(super) async fn close(&self, batch_id: String) -> Answer<()> {
        let request = v1::CloseUploadBatchRequest { batch_id };
        self.api
            .call(rpc::CloseUploadBatch, request)
            .await
            .map(drop)
    }

    /// Ends the item's open batches that wait only for files that have since come another way, mended or as they were.
    pub async fn close_superseded(
        &self,
        item: &v1::Item,
        pages: &[Attached<'_>],
    ) -> anyhow::Result<()> {
        let names: HashSet<_> = pages
            .iter()
            .filter_map(|page| page.files.image.file_name()?.to_str())
            .collect();
        for id in &item.open_batch_ids {
            let batch = self.batch(id).await?;
            let is_covered = |file: &v1::UploadBatchFile| {
                file.status() == FileStatus::Completed || names.contains(&*file.filename)
            };
            if batch.status() == BatchStatus::InProgress
                && !batch.is_document
                && batch.files.iter().all(is_covered)
            {
                self.close(batch.id).await?;
            }
        }
        Ok(())
    }
}
