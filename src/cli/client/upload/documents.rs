//! Sends a PDF, a ZIP or a TIFF of several pages as a batch of its parts, and waits while the service splits it.

use std::path::Path;

use anyhow::{bail, ensure};
use scribe_domain::limits::{DOCUMENT_BYTES, MIB};
use scribe_proto::{Code, rpc, v1};
use sha2::{Digest, Sha256};

use super::{NAME_CHARS, Target, Uploader, declare::Declared, fingerprint, send::Sent};
use crate::cli::client::{
    api::Api,
    files::{self, PageFiles},
    jobs,
};

/// As the app cuts a document, so that either can finish what the other began.
const PART_BYTES: u64 = 8 * MIB as u64;

pub struct MeasuredDocument {
    pub sha256: String,
    parts: Vec<v1::UploadBatchFileInput>,
}

impl Uploader<'_> {
    /// The item, once it has all its pages. Nothing is sent if one was made from these bytes, whatever its options were.
    pub async fn document(
        &self,
        path: &Path,
        target: &Target,
        ignore_existing_ocr: bool,
    ) -> anyhow::Result<v1::Item> {
        let document = measure(path).await?;
        let item_id = match earlier_document(self.api, &document.sha256).await? {
            Some(item_id) => {
                self.console.note(format_args!(
                    "{}: an earlier run had sent it",
                    path.display()
                ));
                item_id
            }
            None => {
                self.send_document(path, document, target, ignore_existing_ocr)
                    .await?
            }
        };
        self.split(path, item_id).await
    }

    async fn send_document(
        &self,
        path: &Path,
        document: MeasuredDocument,
        target: &Target,
        ignore_existing_ocr: bool,
    ) -> anyhow::Result<String> {
        let files = PageFiles::of(path);
        let parts: Vec<_> = (document.parts.iter().zip(0..))
            .map(|(input, index)| Declared {
                files: &files,
                path: path.to_owned(),
                offset: Some(index * PART_BYTES),
                input: input.clone(),
                master: None,
            })
            .collect();
        let mut request = v1::StartUploadBatchRequest {
            name: target.name.chars().take(NAME_CHARS).collect(),
            collection: target.collection.clone(),
            context_id: self.context_id,
            document: Some(v1::DocumentOptions {
                ignore_existing_ocr,
            }),
            files: document.parts,
            ..Default::default()
        };
        request.batch_id = fingerprint(&request, "");
        let batch = self.start(request, &parts).await?;
        if batch.completed_files > 0 && batch.status() == v1::UploadBatchStatus::InProgress {
            let percent = 100 * batch.completed_files as usize / parts.len();
            self.console.note(format_args!(
                "{}: an earlier run had sent {percent}% of it",
                path.display()
            ));
        }

        let outcomes = self.send_all(&batch, &parts, false).await?;
        if outcomes.iter().any(|sent| matches!(sent, Sent::Refused)) {
            self.give_up(batch).await;
            bail!("a part of it was refused, so nothing was kept");
        }
        let request = v1::CloseUploadBatchRequest {
            batch_id: batch.id.clone(),
        };
        match self.api.upload(rpc::CloseUploadBatch, request).await {
            Ok(_) => Ok(batch.item_id),
            Err(error) if error.code == Code::InvalidArgument => {
                self.give_up(batch).await;
                bail!(error.message)
            }
            Err(error) => bail!("{}; the same command carries on from here", error.message),
        }
    }

    /// A key that may only create cannot delete the empty item, which does no harm.
    async fn give_up(&self, v1::UploadBatch { id, item_id, .. }: v1::UploadBatch) {
        let cancel = v1::CancelUploadBatchRequest { batch_id: id };
        if self.api.call(rpc::CancelUploadBatch, cancel).await.is_ok() {
            let _ = self.api.delete_item(item_id).await;
        }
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
        self.console.warn(path.display(), &document.warnings);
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

pub async fn measure(path: &Path) -> anyhow::Result<MeasuredDocument> {
    let length = path.metadata()?.len();
    ensure!(
        length <= DOCUMENT_BYTES,
        "the file is larger than the limit of 2 GiB"
    );
    let filename = path.file_name().unwrap_or_default().to_string_lossy();
    let (mut whole, mut parts) = (Sha256::new(), Vec::new());
    for offset in (0..length).step_by(PART_BYTES as usize) {
        let size = PART_BYTES.min(length - offset);
        let part = files::read_part(path, offset, size).await?;
        whole.update(&part);
        parts.push(v1::UploadBatchFileInput {
            filename: filename.to_string(),
            size,
            content_sha256: hex::encode(Sha256::digest(&part)),
        });
    }
    Ok(MeasuredDocument {
        sha256: hex::encode(whole.finalize()),
        parts,
    })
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
