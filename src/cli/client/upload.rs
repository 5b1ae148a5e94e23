//! Sends files as one item. A batch's id is a digest of what it declares, so the same command again finds the same
//! batch and sends only what is missing. Nothing is remembered on the client.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{anyhow, bail, ensure};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use scribe_domain::limits::{BATCH_FILES, IMAGE_BYTES, MIB, OCR_FILE_BYTES};
use scribe_proto::{
    Code, rpc,
    v1::{self, UploadBatchFileStatus as FileStatus, UploadBatchStatus as BatchStatus},
};
use sha2::{Digest, Sha256};

use super::{
    api::Api,
    console::{Console, printable},
};

/// Each file in flight is held in memory.
const AT_ONCE: usize = 4;
const NAME_CHARS: usize = 255;

pub struct PageFiles {
    pub image: PathBuf,
    pub ocr: Option<PathBuf>,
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
}

struct Declared<'a> {
    files: &'a PageFiles,
    input: v1::UploadBatchFileInput,
    ocr_digest: String,
}

enum Sent<'a> {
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
        name: &str,
        append_to: Option<&str>,
        pages: &'a [PageFiles],
    ) -> anyhow::Result<Uploaded<'a>> {
        let declared = self.declare(pages).await;
        let bar = self.console.byte_bar("Uploading", declared.iter().map(|page| page.input.size).sum());
        let mut uploaded = Uploaded { item_id: append_to.map(str::to_owned), pages: Vec::new() };
        let mut resumable = false;

        for part in declared.chunks(BATCH_FILES) {
            let batch = self.start(name, uploaded.item_id.as_deref(), part).await?;
            let sends = stream::iter(part.iter().zip(&batch.files)).map(async |(page, state)| {
                bar.set_message(printable(&page.input.filename));
                let sent = self.send(&batch, state, page.files).await;
                bar.inc(page.input.size);
                sent
            });
            let outcomes: Vec<_> = sends.buffered(AT_ONCE).try_collect().await?;

            let deferred = outcomes.iter().any(|sent| matches!(sent, Sent::Deferred));
            let refused = outcomes.iter().any(|sent| matches!(sent, Sent::Refused));
            if refused && !deferred && batch.status() == BatchStatus::InProgress {
                let request = v1::CloseUploadBatchRequest { batch_id: batch.id.clone() };
                self.api.call(rpc::CloseUploadBatch, request).await?;
            }
            resumable |= deferred;
            uploaded.item_id = Some(batch.item_id.clone());
            uploaded.pages.extend(outcomes.into_iter().filter_map(|sent| match sent {
                Sent::Attached(page) => Some(page),
                Sent::Refused | Sent::Deferred => None,
            }));
        }

        if uploaded.pages.is_empty()
            && let Some(item_id) = uploaded.item_id.take()
            && append_to.is_none()
            && !resumable
            && self.api.item(&item_id).await.is_ok_and(|item| item.images.is_empty())
        {
            // A key that may only create cannot tidy up, and an empty item does no harm.
            let _ = self.api.call(rpc::DeleteItem, v1::DeleteItemRequest { item_id }).await;
        }
        Ok(uploaded)
    }

    async fn declare<'a>(&self, pages: &'a [PageFiles]) -> Vec<Declared<'a>> {
        let bar = self.console.count_bar("Checking", pages.len());
        let declarations = stream::iter(pages).map(async |files| {
            let declared = async {
                let (size, content_sha256) = measure(&files.image, IMAGE_BYTES).await?;
                let ocr_digest = match &files.ocr {
                    Some(ocr) => measure(ocr, OCR_FILE_BYTES).await.map_err(|e| anyhow!("{}: {e}", ocr.display()))?.1,
                    None => String::new(),
                };
                let filename = files.image.file_name().unwrap_or_default().to_string_lossy().into_owned();
                anyhow::Ok(Declared {
                    files,
                    input: v1::UploadBatchFileInput { filename, size, content_sha256 },
                    ocr_digest,
                })
            };
            let declared = declared.await.inspect_err(|error| self.console.fail(files.image.display(), error));
            bar.inc(1);
            declared.ok()
        });
        declarations.buffered(AT_ONCE).filter_map(std::future::ready).collect().await
    }

    /// A cancelled batch keeps its id for good, so the next id in a fixed series takes its place.
    async fn start(
        &self,
        name: &str,
        item_id: Option<&str>,
        pages: &[Declared<'_>],
    ) -> anyhow::Result<v1::UploadBatch> {
        let mut request = v1::StartUploadBatchRequest {
            name: name.chars().take(NAME_CHARS).collect(),
            context_id: self.context_id,
            item_id: item_id.unwrap_or_default().to_owned(),
            files: pages.iter().map(|page| page.input.clone()).collect(),
            ..Default::default()
        };
        let ocr_digests: String = pages.iter().map(|page| page.ocr_digest.clone() + ",").collect();
        loop {
            request.batch_id = fingerprint(&request, &ocr_digests);
            let mut batch = self.api.call(rpc::StartUploadBatch, request.clone()).await?.batch.unwrap_or_default();
            if batch.status() != BatchStatus::Canceled {
                ensure!(batch.files.len() == pages.len(), "the service's batch does not match the files declared");
                batch.files.sort_by_key(|file| file.sequence);
                return Ok(batch);
            }
        }
    }

    async fn send<'a>(
        &self,
        batch: &v1::UploadBatch,
        state: &v1::UploadBatchFile,
        files: &'a PageFiles,
    ) -> anyhow::Result<Sent<'a>> {
        let fail = |outcome, cause: &str| {
            let with = files.ocr.iter().map(|ocr| format!(" (with {})", ocr.display())).collect::<String>();
            self.console.fail(files.image.display(), format_args!("{cause}{with}"));
            Ok(outcome)
        };
        if state.status() == FileStatus::Completed {
            let (image_id, job_id) = (state.item_image_id, state.transcription_job_id);
            return Ok(Sent::Attached(Attached { files, image_id, job_id, was_there: true }));
        }
        if batch.status() == BatchStatus::Completed || is_exhausted(state) {
            let cause =
                if state.error_message.is_empty() { "an earlier run left it out" } else { &state.error_message };
            return fail(Sent::Refused, cause);
        }

        let (image_data, ocr) = match read(files).await {
            Ok(contents) => contents,
            Err(error) => return fail(Sent::Deferred, &error.to_string()),
        };
        let (batch_id, sequence) = (batch.id.clone(), state.sequence);
        match self.api.upload(v1::UploadItemImageRequest { batch_id, sequence, image_data, ocr, brief: true }).await {
            Ok(response) => {
                for warning in &response.warnings {
                    self.console.note(format_args!("warning: {}: {warning}", files.image.display()));
                }
                let (image_id, job_id) = (response.image.unwrap_or_default().id, response.transcription_job_id);
                Ok(Sent::Attached(Attached { files, image_id, job_id, was_there: false }))
            }
            Err(error) => match error.code {
                Code::InvalidArgument => fail(Sent::Refused, &error.message),
                Code::FailedPrecondition if self.is_canceled(batch).await? => bail!("the upload was cancelled"),
                Code::FailedPrecondition | Code::Internal | Code::AlreadyExists | Code::DeadlineExceeded => {
                    fail(Sent::Deferred, &error.message)
                }
                _ => bail!("stopped at {}: {}", files.image.display(), error.message),
            },
        }
    }

    async fn is_canceled(&self, batch: &v1::UploadBatch) -> anyhow::Result<bool> {
        let now = self.api.call(rpc::GetUploadBatch, v1::GetUploadBatchRequest { batch_id: batch.id.clone() }).await?;
        Ok(now.batch.unwrap_or_default().status() == BatchStatus::Canceled)
    }
}

/// 64 hex digits that stand for a request, as a batch id or an idempotency key.
pub fn fingerprint(request: &impl prost::Message, more: &str) -> String {
    hex::encode(Sha256::new().chain_update(request.encode_length_delimited_to_vec()).chain_update(more).finalize())
}

fn is_exhausted(file: &v1::UploadBatchFile) -> bool {
    file.status() == FileStatus::Failed && file.attempt_count >= file.max_attempts
}

async fn read(files: &PageFiles) -> anyhow::Result<(Bytes, Bytes)> {
    let (image, ocr) = (files.image.clone(), files.ocr.clone());
    tokio::task::spawn_blocking(move || {
        let ocr = ocr.map(|ocr| read_within(&ocr, OCR_FILE_BYTES)).transpose()?;
        Ok((read_within(&image, IMAGE_BYTES)?, ocr.unwrap_or_default()))
    })
    .await?
}

/// A file's size and SHA-256.
async fn measure(path: &Path, limit: usize) -> anyhow::Result<(u64, String)> {
    let path = path.to_owned();
    tokio::task::spawn_blocking(move || {
        read_within(&path, limit).map(|bytes| (bytes.len() as u64, hex::encode(Sha256::digest(&bytes))))
    })
    .await?
}

pub fn read_within(path: &Path, limit: usize) -> anyhow::Result<Bytes> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size > 0, "the file is empty");
    ensure!(size <= limit as u64, "the file is larger than the limit of {} MiB", limit / MIB);
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
