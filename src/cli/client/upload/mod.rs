//! Sends files as one item. A batch's id is a digest of what it declares, so the same command again finds the same
//! batch and sends only what is missing. Nothing is remembered on the client.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{bail, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use scribe_domain::limits::{BATCH_FILES, IMAGE_BYTES, OCR_FILE_BYTES};
use scribe_imaging::Imaging;
use scribe_proto::{
    Code, rpc,
    v1::{self, UploadBatchFileStatus as FileStatus, UploadBatchStatus as BatchStatus},
};
use sha2::{Digest, Sha256};

use super::{
    api::Api,
    console::{Console, printable},
    files::{self, AT_ONCE, Measured, PageFiles},
};

pub(super) const NAME_CHARS: usize = 255;

/// The item that files go to: one that exists, or else a new one with this name and place.
#[derive(Clone, Default)]
pub struct Target {
    pub item_id: Option<String>,
    pub name: String,
    pub collection: String,
    pub folder: String,
}

pub struct Attached<'a> {
    pub files: &'a PageFiles,
    pub image_id: u64,
    /// 0 for a page that came with its text.
    pub job_id: u64,
    /// By an earlier run.
    pub was_there: bool,
}

#[derive(Default)]
pub struct Uploaded<'a> {
    /// `None` when every file was refused.
    pub item_id: Option<String>,
    /// In the order given.
    pub pages: Vec<Attached<'a>>,
}

pub struct Uploader<'a> {
    pub api: &'a Api,
    pub console: &'a Console,
    pub context_id: u64,
    /// Present when JPEG copies are sent in place of the files.
    pub copier: Option<Imaging>,
}

/// What a batch declares of a page or of a document's part, and where those bytes are.
pub(super) struct Declared<'a> {
    pub files: &'a PageFiles,
    pub path: PathBuf,
    /// Where a part starts in its document.
    pub offset: Option<u64>,
    pub input: v1::UploadBatchFileInput,
    pub master: Option<v1::MasterFile>,
}

pub(super) enum Sent<'a> {
    Attached(Attached<'a>),
    /// These bytes can never succeed.
    Refused,
    /// Another run may succeed.
    Deferred,
}

impl Uploader<'_> {
    /// A file that fails is reported, and the others go on. An error means that none could, as when a quota is full.
    pub async fn upload<'a>(
        &self,
        target: &Target,
        pages: &[Measured<'a>],
    ) -> anyhow::Result<Uploaded<'a>> {
        let mut uploaded = Uploaded {
            item_id: target.item_id.clone(),
            pages: Vec::new(),
        };
        let mut resumable = false;

        for part in pages.chunks(BATCH_FILES) {
            let copies = tempfile::Builder::new()
                .prefix("scribe-copies-")
                .tempdir()?;
            let declared = self.declare(part, copies.path()).await;
            if declared.is_empty() {
                continue;
            }
            let target = Target {
                item_id: uploaded.item_id.clone(),
                ..target.clone()
            };
            let batch = self.start(self.request(&target, part), &declared).await?;
            // A folder that comes again brings back no page that a person removed. A file that is named does.
            let outcomes = self
                .send_all(&batch, &declared, target.folder.is_empty())
                .await?;

            let deferred = outcomes.iter().any(|sent| matches!(sent, Sent::Deferred));
            let refused = outcomes.iter().any(|sent| matches!(sent, Sent::Refused));
            if refused && !deferred && batch.status() == BatchStatus::InProgress {
                let request = v1::CloseUploadBatchRequest {
                    batch_id: batch.id.clone(),
                };
                self.api.call(rpc::CloseUploadBatch, request).await?;
            }
            resumable |= deferred;
            uploaded.item_id = Some(batch.item_id.clone());
            uploaded
                .pages
                .extend(outcomes.into_iter().filter_map(|sent| match sent {
                    Sent::Attached(page) => Some(page),
                    Sent::Refused | Sent::Deferred => None,
                }));
        }

        if uploaded.pages.is_empty()
            && let Some(item_id) = uploaded.item_id.take()
            && target.item_id.is_none()
            && !resumable
            && self
                .api
                .item(&item_id)
                .await
                .is_ok_and(|item| item.images.is_empty())
        {
            // A key that may only create cannot tidy up, and an empty item does no harm.
            let _ = self
                .api
                .call(rpc::DeleteItem, v1::DeleteItemRequest { item_id })
                .await;
        }
        Ok(uploaded)
    }

    /// Sends those of a batch's files that it lacks, and with `restore` those whose page has been removed.
    pub(super) async fn send_all<'a>(
        &self,
        batch: &v1::UploadBatch,
        declared: &[Declared<'a>],
        restore: bool,
    ) -> anyhow::Result<Vec<Sent<'a>>> {
        let bar = self.console.byte_bar(
            "Uploading",
            declared.iter().map(|page| page.input.size).sum(),
        );
        let sends = stream::iter(declared.iter().zip(&batch.files)).map(async |(page, state)| {
            bar.set_message(printable(&page.input.filename));
            let is_there =
                state.status() == FileStatus::Completed && !(restore && state.item_image_id == 0);
            let sent = if is_there {
                Ok(Sent::Attached(Attached {
                    files: page.files,
                    image_id: state.item_image_id,
                    job_id: state.transcription_job_id,
                    was_there: true,
                }))
            } else {
                self.send(batch, state, page).await
            };
            bar.inc(page.input.size);
            sent
        });
        sends.buffered(AT_ONCE).try_collect().await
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
        for batch_id in item.open_batch_ids.iter().cloned() {
            let request = v1::GetUploadBatchRequest {
                batch_id: batch_id.clone(),
            };
            let batch = self
                .api
                .call(rpc::GetUploadBatch, request)
                .await?
                .batch
                .unwrap_or_default();
            let is_covered = |file: &v1::UploadBatchFile| {
                file.status() == FileStatus::Completed || names.contains(&*file.filename)
            };
            if batch.status() == BatchStatus::InProgress
                && !batch.is_document
                && batch.files.iter().all(is_covered)
            {
                self.api
                    .call(
                        rpc::CloseUploadBatch,
                        v1::CloseUploadBatchRequest { batch_id },
                    )
                    .await?;
            }
        }
        Ok(())
    }

    /// Whether an earlier run began to send exactly these files, and was cut off.
    pub async fn is_unfinished(
        &self,
        target: &Target,
        pages: &[Measured<'_>],
    ) -> anyhow::Result<bool> {
        let batch_id = self.request(target, pages).batch_id;
        match self
            .api
            .call(rpc::GetUploadBatch, v1::GetUploadBatchRequest { batch_id })
            .await
        {
            Err(error) if error.code == Code::NotFound => Ok(false),
            found => Ok(found?.batch.unwrap_or_default().status() == BatchStatus::InProgress),
        }
    }

    /// Copies wait in `folder`, since a batch declares every digest before the first file is sent.
    async fn declare<'a>(&self, pages: &[Measured<'a>], folder: &Path) -> Vec<Declared<'a>> {
        let bar = self
            .copier
            .as_ref()
            .map(|_| self.console.count_bar("Copying", pages.len()));
        let declarations = stream::iter(pages.iter().enumerate()).map(async |(index, page)| {
            let files = page.files;
            let Some(bar) = &bar else {
                return Some(Declared {
                    files,
                    path: files.image.clone(),
                    offset: None,
                    input: page.input.clone(),
                    master: None,
                });
            };
            let copied = async {
                let files::Contents {
                    filename,
                    bytes,
                    master,
                } = page.contents(self.copier.as_ref()).await?;
                let (size, content_sha256) =
                    (bytes.len() as u64, hex::encode(Sha256::digest(&bytes)));
                let path = folder.join(index.to_string());
                tokio::fs::write(&path, bytes).await?;
                anyhow::Ok(Declared {
                    files,
                    path,
                    offset: None,
                    input: v1::UploadBatchFileInput {
                        filename,
                        size,
                        content_sha256,
                    },
                    master,
                })
            };
            let copied = copied
                .await
                .inspect_err(|error| self.console.fail(files.image.display(), error));
            bar.inc(1);
            copied.ok()
        });
        declarations
            .buffered(AT_ONCE)
            .filter_map(std::future::ready)
            .collect()
            .await
    }

    /// Its id stands for the files as they are on disk, so it is known before any copy is made.
    fn request(&self, target: &Target, pages: &[Measured<'_>]) -> v1::StartUploadBatchRequest {
        let new = if target.item_id.is_none() {
            target.clone()
        } else {
            Target::default()
        };
        let request = v1::StartUploadBatchRequest {
            name: target.name.chars().take(NAME_CHARS).collect(),
            context_id: self.context_id,
            item_id: target.item_id.clone().unwrap_or_default(),
            collection: new.collection,
            folder: new.folder,
            files: pages.iter().map(|page| page.input.clone()).collect(),
            ..Default::default()
        };
        let ocr_digests: String = pages
            .iter()
            .map(|page| page.ocr_digest.clone() + ",")
            .collect();
        let batch_id = fingerprint(&request, &format!("{ocr_digests}{}", self.copier.is_some()));
        v1::StartUploadBatchRequest {
            batch_id,
            ..request
        }
    }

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

    async fn send<'a>(
        &self,
        batch: &v1::UploadBatch,
        state: &v1::UploadBatchFile,
        page: &Declared<'a>,
    ) -> anyhow::Result<Sent<'a>> {
        let files = page.files;
        let fail = |outcome, cause: &str| {
            let with = files
                .ocr
                .iter()
                .map(|ocr| format!(" (with {})", ocr.display()))
                .collect::<String>();
            self.console
                .fail(files.image.display(), format_args!("{cause}{with}"));
            Ok(outcome)
        };
        let is_given_up =
            batch.status() == BatchStatus::Completed && state.status() != FileStatus::Completed;
        if is_given_up || is_exhausted(state) {
            let cause = if state.error_message.is_empty() {
                "an earlier run left it out"
            } else {
                &state.error_message
            };
            return fail(Sent::Refused, cause);
        }

        let contents = async {
            let ocr = match &files.ocr {
                Some(ocr) => files::read(ocr, OCR_FILE_BYTES).await?,
                None => Default::default(),
            };
            let bytes = match page.offset {
                Some(offset) => files::read_part(&page.path, offset, page.input.size).await?,
                None => files::read(&page.path, IMAGE_BYTES).await?,
            };
            anyhow::Ok((bytes, ocr))
        };
        let (image_data, ocr) = match contents.await {
            Ok(contents) => contents,
            Err(error) => return fail(Sent::Deferred, &error.to_string()),
        };
        let (batch_id, sequence, master) = (batch.id.clone(), state.sequence, page.master.clone());
        match self
            .api
            .upload(
                rpc::UploadItemImage,
                v1::UploadItemImageRequest {
                    batch_id,
                    sequence,
                    image_data,
                    ocr,
                    master,
                    label: files.label.clone(),
                    brief: true,
                },
            )
            .await
        {
            Ok(response) => {
                for warning in &response.warnings {
                    self.console.note(format_args!(
                        "warning: {}: {warning}",
                        files.image.display()
                    ));
                }
                let (image_id, job_id) = (
                    response.image.unwrap_or_default().id,
                    response.transcription_job_id,
                );
                Ok(Sent::Attached(Attached {
                    files,
                    image_id,
                    job_id,
                    was_there: false,
                }))
            }
            Err(error) => match error.code {
                Code::InvalidArgument => fail(Sent::Refused, &error.message),
                Code::FailedPrecondition if self.is_canceled(batch).await? => {
                    bail!("the upload was cancelled")
                }
                Code::FailedPrecondition
                | Code::Internal
                | Code::AlreadyExists
                | Code::DeadlineExceeded => fail(Sent::Deferred, &error.message),
                _ => bail!("stopped at {}: {}", files.image.display(), error.message),
            },
        }
    }

    async fn is_canceled(&self, batch: &v1::UploadBatch) -> anyhow::Result<bool> {
        let now = self
            .api
            .call(
                rpc::GetUploadBatch,
                v1::GetUploadBatchRequest {
                    batch_id: batch.id.clone(),
                },
            )
            .await?;
        Ok(now.batch.unwrap_or_default().status() == BatchStatus::Canceled)
    }
}

/// 64 hex digits that stand for a request, as a batch id or an idempotency key.
pub fn fingerprint(request: &impl prost::Message, more: &str) -> String {
    hex::encode(
        Sha256::new()
            .chain_update(request.encode_length_delimited_to_vec())
            .chain_update(more)
            .finalize(),
    )
}

fn is_exhausted(file: &v1::UploadBatchFile) -> bool {
    file.status() == FileStatus::Failed && file.attempt_count >= file.max_attempts
}
