//! One file of a batch: processed under a lease, and attached by a fenced commit.

use scribe_domain::{
    BatchStatus, Failure, FileStatus, ImageId, JobId, LeaseToken, MasterFile, WorkspaceId,
};
use scribe_rules::{FirstText, Person};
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

use crate::{
    Error, Result, Services,
    arrival::{Added, Digested, fit},
    lease::Lease,
    workspace::Admission,
};

pub struct Uploaded {
    pub image: ImageId,
    pub job: Option<JobId>,
    pub warnings: Vec<String>,
}

/// A file whose bytes are those that were declared.
pub(crate) struct Verified {
    pub file: File,
    pub batch: Batch,
    pub by: Person,
    pub source: Digested,
    pub text: FirstText,
    pub warnings: Vec<String>,
    pub master: Option<MasterFile>,
    pub label: Option<String>,
    pub _admission: Admission,
}

/// The replay or refusal that a file's state calls for. `None` when it can be processed.
pub(crate) fn answer_without_work(batch: &Batch, file: &File) -> Option<Result<Uploaded>> {
    Some(match (batch.status, file.status, file.image_id) {
        (BatchStatus::InProgress | BatchStatus::Completed, _, Some(image)) => Ok(Uploaded {
            image,
            job: file.job_id,
            warnings: Vec::new(),
        }),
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

pub(crate) fn has_ended(status: BatchStatus) -> Error {
    Error::Precondition(format!("the batch is {status} and can no longer change"))
}

pub(super) fn in_progress() -> Error {
    Error::Taken("another request is processing this file".into())
}

pub(super) async fn process(
    services: &Services,
    workspace: WorkspaceId,
    verified: Verified,
    ended: CancellationToken,
) -> Result<Uploaded> {
    let Verified {
        file,
        batch,
        by,
        source,
        mut text,
        mut warnings,
        master,
        label,
        _admission,
    } = verified;
    let db = services.store.pool();
    let lease = FileLease {
        workspace,
        batch: batch.id.clone(),
        sequence: file.sequence,
        token: LeaseToken::generate(),
    };
    if !files::claim(db, &batch, &lease, services.settings.queues.lease).await? {
        let file = files::list(db, workspace, &batch.id, Some(file.sequence))
            .await?
            .pop();
        let file = file.ok_or(Error::NotFound("batch"))?;
        return answer_without_work(&batch, &file).unwrap_or_else(|| Err(in_progress()));
    }
    let lease = Lease::hold(services, lease);
    // Only the decoding is dropped when the lease is lost. Once bytes are staged, the fence refuses them.
    let work = async {
        let decoded = ended.run_until_cancelled(services.imaging.ingest(source.bytes.clone()));
        let image = lease
            .guard(async { Ok::<_, Error>(decoded.await.ok_or(Error::LeaseLost)??) })
            .await?;
        warnings.extend(fit(&mut text, image.frame));
        let (position, size) = (batch.position_offset + file.sequence, image.size.cast());
        let attach = |name| {
            let image = NewImage {
                master,
                given_label: label,
                ..NewImage::new(position, file.filename, size, Source::Upload(name))
            };
            attach(services, &batch, &lease, image, text, &by)
        };
        services
            .with_upload(workspace, batch.reservation_id, source, image, attach)
            .await
    };
    let result = work.await;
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
    result.map(|Added { image, job }| Uploaded {
        image,
        job,
        warnings,
    })
}

async fn attach(
    services: &Services,
    batch: &Batch,
    lease: &FileLease,
    image: NewImage,
    text: FirstText,
    by: &Person,
) -> Result<Added> {
    let mut tx = services.store.transaction(lease.workspace).await?;
    let held = batches::lock(&mut tx, batch).await? == Some(BatchStatus::InProgress)
        && files::lock(&mut tx, lease).await?
        && items::lock_as_changed(&mut tx, batch.item_id).await?;
    if !held {
        return Err(Error::LeaseLost);
    }
    let added = services
        .add_page(&mut tx, batch.item_id, image, text, None, by)
        .await?;
    files::complete(&mut tx, lease, added.image, added.job).await?;
    let counts = files::count(&mut *tx, lease.workspace, &batch.id).await?;
    if counts.completed == counts.total {
        batches::end(&mut tx, batch, BatchStatus::Completed).await?;
    }
    tx.draw_on(batch.reservation_id);
    tx.commit(Limit::Admission).await?;
    Ok(added)
}
