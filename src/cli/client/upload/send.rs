//! Sends the files of a batch, and tells those that can never succeed from those that may.

use anyhow::bail;
use futures::{StreamExt, TryStreamExt, stream};
use scribe_domain::limits::IMAGE_BYTES;
use scribe_proto::{
    Code, rpc,
    v1::{self, UploadBatchFileStatus as FileStatus, UploadBatchStatus as BatchStatus},
};

use super::{Attached, Uploader, declare::Declared};
use crate::cli::client::{
    console::printable,
    files::{self, AT_ONCE},
};

pub(super) enum Sent<'a> {
    Attached(Attached<'a>),
    /// These bytes can never succeed.
    Refused,
    /// Another run may succeed.
    Deferred,
}

impl Uploader<'_> {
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
            let ocr = files.read_ocr().await?;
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
                self.console.warn(files.image.display(), &response.warnings);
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
                Code::FailedPrecondition
                    if self.batch(&batch.id).await?.status() == BatchStatus::Canceled =>
                {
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
}

fn is_exhausted(file: &v1::UploadBatchFile) -> bool {
    file.status() == FileStatus::Failed && file.attempt_count >= file.max_attempts
}
