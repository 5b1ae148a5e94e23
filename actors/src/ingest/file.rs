//! One file of a batch: verified against its declaration, processed under a lease, attached by a fenced commit.

use bytes::Bytes;
use scribe_document::geometry::{CanvasSpace, Size};
use scribe_domain::{
    Author, BatchStatus, Failure, FileStatus, ImageId, JobId, LeaseToken, MasterFile, UploadName,
    WorkspaceId,
};
use scribe_store::{
    Limit,
    batches::{
        self, Batch,
        files::{self, File, FileLease},
    },
    images::{NewImage, Source},
    items,
};
use tokio_util::sync::CancellationToken;

use super::{
    Ocr, Text,
    batch::{BatchActor, Message, has_ended},
    staging::Digested,
};
use crate::{Actors, Error, Result, lease, workspace::Admission};

pub struct Upload {
    pub batch: Batch,
    pub sequence: i32,
    pub author: Author,
    pub image: Bytes,
    /// An OCR file to use instead of a job.
    pub ocr: Option<Bytes>,
    pub master: Option<MasterFile>,
}

pub struct Uploaded {
    pub image: ImageId,
    pub job: Option<JobId>,
    pub warnings: Vec<String>,
}

pub(crate) struct Verified {
    pub file: File,
    batch: Batch,
    author: Author,
    source: Digested,
    ocr: Option<Ocr>,
    master: Option<MasterFile>,
    _admission: Admission,
}

impl Actors {
    /// Sending a completed file again replays its answer.
    pub async fn upload(&self, workspace: WorkspaceId, upload: Upload) -> Result<Uploaded> {
        let Upload {
            batch,
            sequence,
            author,
            image,
            ocr,
            master,
        } = upload;
        let file = files::list(self.store.pool(), workspace, &batch.id, Some(sequence))
            .await?
            .pop();
        let file =
            file.ok_or_else(|| Error::Invalid(format!("the batch declares no file {sequence}")))?;
        if image.len() as i64 != file.size {
            return Err(Error::Invalid(format!(
                "{} bytes were sent, but {} were declared",
                image.len(),
                file.size
            )));
        }
        let source = Digested::of(image).await?;
        if source.sha256 != file.sha256 {
            return Err(Error::Invalid(
                "the bytes do not have the SHA-256 that was declared".into(),
            ));
        }
        if let Some(answer) = answer_without_work(&batch, &file) {
            return answer;
        }

        let admission = self.admit(workspace).await?;
        let ocr = match ocr {
            Some(bytes) => Some(self.read_ocr(bytes).await?),
            None => None,
        };
        let key = (workspace, batch.id.clone());
        let verified = Box::new(Verified {
            file,
            batch,
            author,
            source,
            ocr,
            master,
            _admission: admission,
        });
        self.ask::<BatchActor, _>(key, |reply| Message::Process(verified, reply))
            .await
    }
}

/// The replay or refusal that a file's state calls for. `None` when it can be processed.
fn answer_without_work(batch: &Batch, file: &File) -> Option<Result<Uploaded>> {
    Some(match (batch.status, file.status, file.image_id) {
        (BatchStatus::InProgress | BatchStatus::Completed, _, Some(image)) => Ok(Uploaded {
            image,
            job: file.job_id,
            warnings: Vec::new(),
        }),
        (BatchStatus::InProgress | BatchStatus::Completed, FileStatus::Completed, None) => Err(
            Error::Precondition("the file was added, and its page has been removed since".into()),
        ),
        (BatchStatus::Canceled | BatchStatus::Completed, ..) => Err(has_ended(batch.status)),
        (_, FileStatus::Canceled, _) => Err(Error::Precondition(
            "the batch has ended without this file".into(),
        )),
        (_, FileStatus::Processing, _) => Err(in_progress()),
        _ if file.attempt_count >= batch.max_attempts => Err(Error::Precondition(format!(
            "the file has used its {} attempts; close the batch to keep the other files",
            batch.max_attempts
        ))),
        _ => return None,
    })
}

pub(super) fn in_progress() -> Error {
    Error::Taken("another request is processing this file".into())
}

pub(super) async fn process(
    actors: &Actors,
    workspace: WorkspaceId,
    verified: Verified,
    ended: CancellationToken,
) -> Result<Uploaded> {
    let Verified {
        file,
        batch,
        author,
        source,
        ocr,
        master,
        _admission,
    } = verified;
    let (db, duration) = (actors.store.pool(), actors.settings.queues.lease);
    let lease = FileLease {
        workspace,
        batch: batch.id.clone(),
        sequence: file.sequence,
        token: LeaseToken::generate(),
    };
    if !files::claim(db, &batch, &lease, duration).await? {
        let file = files::list(db, workspace, &batch.id, Some(file.sequence))
            .await?
            .pop();
        let file = file.ok_or(Error::NotFound("batch"))?;
        return answer_without_work(&batch, &file).unwrap_or_else(|| Err(in_progress()));
    }

    // Only the decoding is dropped when the lease is lost. Once bytes are staged, the fence refuses them.
    let lost = CancellationToken::new();
    let work = async {
        let image = tokio::select! {
            image = actors.imaging.ingest(source.bytes.clone()) => image?,
            () = lost.cancelled() => return Err(Error::lease_lost()),
            () = ended.cancelled() => return Err(Error::lease_lost()),
            () = actors.draining().cancelled() => return Err(Error::Draining),
        };
        let arrival = Arrival {
            batch: &batch,
            lease: &lease,
            author: &author,
            label: file.filename,
            size: image.size.cast(),
            ocr,
            master,
        };
        actors
            .with_upload(workspace, batch.reservation_id, source, image, |name| {
                attach(actors, arrival, name)
            })
            .await
    };
    let mut work = std::pin::pin!(work);
    let result = match lease::keep(duration, || files::renew(db, &lease, duration), &mut work).await
    {
        Some(result) => result,
        None => {
            lost.cancel();
            work.await
        }
    };

    if let Err(error) = &result {
        let (message, spent) = match error {
            Error::Draining | Error::Store(scribe_store::Error::Quota { .. }) => {
                (error.to_string(), false)
            }
            Error::Store(cause) => (
                Failure::Internal.message().to_owned(),
                !cause.is_transient(),
            ),
            error => (error.to_string(), true),
        };
        if let Err(error) = files::fail(db, &lease, &message, spent).await {
            tracing::warn!(%error, "a file stays leased until it expires");
        }
    }
    result
}

struct Arrival<'a> {
    batch: &'a Batch,
    lease: &'a FileLease,
    author: &'a Author,
    label: String,
    size: Size<CanvasSpace>,
    ocr: Option<Ocr>,
    master: Option<MasterFile>,
}

async fn attach(actors: &Actors, arrival: Arrival<'_>, name: UploadName) -> Result<Uploaded> {
    let Arrival {
        batch,
        lease,
        author,
        label,
        size,
        ocr,
        master,
    } = arrival;
    let mut tx = actors.store.transaction(lease.workspace).await?;
    let held = batches::lock(&mut tx, batch).await? == Some(BatchStatus::InProgress)
        && files::lock(&mut tx, lease).await?
        && items::lock_as_changed(&mut tx, batch.item_id).await?;
    if !held {
        return Err(Error::lease_lost());
    }

    let position = batch.position_offset + lease.sequence;
    let image = NewImage {
        master,
        ..NewImage::new(position, label, size, Source::Upload(name))
    };
    let warnings = ocr
        .as_ref()
        .map(|ocr| ocr.warnings.clone())
        .unwrap_or_default();
    let text = ocr.map_or(Text::Job(&batch.context), Text::Imported);
    let added = actors
        .add_image(&mut tx, batch.item_id, image, text, author)
        .await?;
    files::complete(&mut tx, lease, added.image.key.image, added.job).await?;

    let counts = files::count(&mut *tx, lease.workspace, &batch.id).await?;
    if counts.completed == counts.total {
        batches::end(&mut tx, batch, BatchStatus::Completed).await?;
    }
    tx.draw_on(batch.reservation_id);
    tx.commit(Limit::Admission).await?;
    Ok(Uploaded {
        image: added.image.key.image,
        job: added.job,
        warnings,
    })
}
