use scribe_actors::ingest::{AsDocument, Declaration, Upload};
use scribe_domain::{BatchId, BatchStatus, DeclaredFile, FileStatus, Scope};
use scribe_proto::v1 as pb;
use scribe_store::{
    batches::{self, Batch, files},
    images::{self, Select},
};

use crate::rpc::{ApiError, Call, Reply, collection, fields::master, timestamp};

pub async fn start(
    call: Call,
    request: pb::StartUploadBatchRequest,
) -> Reply<pb::StartUploadBatchResponse> {
    let item = match request.item_id.as_str() {
        "" => None,
        id => Some(call.item(id).await?),
    };
    if item
        .as_ref()
        .is_some_and(|item| item.user_id != call.principal.author.user_id)
    {
        call.principal.require(Scope::ItemsWrite)?;
    }
    let files = request.files.into_iter().map(|file| DeclaredFile {
        filename: file.filename,
        size: file.size.try_into().unwrap_or(i64::MAX),
        sha256: file.content_sha256,
    });
    let declaration = Declaration {
        intake: call.intake(
            request.batch_id,
            request.context_id,
            request.metadata,
            request.external_reference_id,
            &request.collection,
        )?,
        api_key: call.principal.key,
        name: request.name,
        item: item.map(|item| item.id),
        document: request.document.map(|options| AsDocument {
            keep_text: !options.ignore_existing_ocr,
        }),
        folder: collection(&request.folder)?.to_string(),
        files: files.collect(),
    };
    let batch = call.app.actors.start_batch(declaration).await?;
    let (item, batch) = call.batch_view(&batch.id, Detail::Full).await?;
    Ok(pb::StartUploadBatchResponse { item, batch })
}

pub async fn get(
    call: Call,
    request: pb::GetUploadBatchRequest,
) -> Reply<pb::GetUploadBatchResponse> {
    let batch = call.batch(request.batch_id, Scope::ItemsRead).await?;
    let (item, batch) = call.batch_view(&batch.id, Detail::Full).await?;
    Ok(pb::GetUploadBatchResponse { item, batch })
}

pub async fn upload(
    call: Call,
    request: pb::UploadItemImageRequest,
) -> Reply<pb::UploadItemImageResponse> {
    let batch = call.batch(request.batch_id, Scope::ItemsWrite).await?;
    let (id, item) = (batch.id.clone(), batch.item_id);
    let sequence = request.sequence.try_into().unwrap_or(i32::MAX);
    let detail = if request.brief {
        Detail::Brief
    } else {
        Detail::Full
    };
    if batch.is_document() {
        let actors = &call.app.actors;
        actors
            .upload_part(call.workspace(), &batch, sequence, request.image_data)
            .await?;
        let (item, batch) = call.batch_view(&id, detail).await?;
        return Ok(pb::UploadItemImageResponse {
            item,
            batch,
            ..Default::default()
        });
    }
    let upload = Upload {
        batch,
        sequence,
        by: call.person(),
        image: request.image_data,
        ocr: Some(request.ocr).filter(|ocr| !ocr.is_empty()),
        master: master(request.master),
        label: Some(request.label),
    };
    let uploaded = call.app.actors.upload(call.workspace(), upload).await?;

    let image = images::states(
        call.app.store.pool(),
        call.workspace(),
        &[item],
        Select::Only(uploaded.image),
    )
    .await?;
    let (item, batch) = call.batch_view(&id, detail).await?;
    Ok(pb::UploadItemImageResponse {
        item,
        batch,
        image: image.into_iter().next().map(|image| call.image_view(image)),
        transcription_job_id: uploaded.job.map_or(0, Into::into),
        warnings: uploaded.warnings,
    })
}

pub async fn cancel(
    call: Call,
    request: pb::CancelUploadBatchRequest,
) -> Reply<pb::CancelUploadBatchResponse> {
    let (_, batch) = call
        .end_batch(request.batch_id, BatchStatus::Canceled)
        .await?;
    Ok(pb::CancelUploadBatchResponse { batch })
}

pub async fn close(
    call: Call,
    request: pb::CloseUploadBatchRequest,
) -> Reply<pb::CloseUploadBatchResponse> {
    let (item, batch) = call
        .end_batch(request.batch_id, BatchStatus::Completed)
        .await?;
    Ok(pb::CloseUploadBatchResponse { item, batch })
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Full,
    /// Without the lists of images and files.
    Brief,
}

type View = (Option<pb::Item>, Option<pb::UploadBatch>);

impl Call {
    /// A caller without `scope` reaches only a batch that it started.
    async fn batch(&self, id: String, scope: Scope) -> Reply<Batch> {
        let batch = batches::get(self.app.store.pool(), self.workspace(), &BatchId(id)).await?;
        let batch = batch.ok_or(ApiError::missing("batch"))?;
        let started = (batch.user_id, batch.api_key_id)
            == (self.principal.author.user_id, self.principal.key);
        if !(started && self.principal.has(Scope::ItemsCreate)) {
            self.principal.require(scope)?;
        }
        Ok(batch)
    }

    async fn end_batch(&self, id: String, status: BatchStatus) -> Reply<View> {
        let batch = self.batch(id, Scope::ItemsWrite).await?;
        let id = batch.id.clone();
        let (actors, workspace) = (&self.app.actors, self.workspace());
        if batch.is_document() && status == BatchStatus::Completed {
            actors.join_parts(workspace, &batch, self.person()).await?;
        } else {
            actors.end_batch(workspace, batch, status).await?;
        }
        self.batch_view(&id, Detail::Full).await
    }

    async fn batch_view(&self, id: &BatchId, detail: Detail) -> Reply<View> {
        let workspace = self.workspace();
        let mut moment = self.app.store.snapshot().await?;
        let batch = batches::get(&mut *moment, workspace, id)
            .await?
            .ok_or(ApiError::missing("batch"))?;
        let counts = files::count(&mut *moment, workspace, id).await?;
        let files = if detail == Detail::Full {
            files::list(&mut *moment, workspace, id, None).await?
        } else {
            Vec::new()
        };
        moment.commit().await?;

        let item = self.item(&batch.item_id.to_string()).await?;
        let item = self
            .item_view(item, (detail == Detail::Full).then_some(Select::All))
            .await?;
        let status = match batch.status {
            BatchStatus::InProgress => pb::UploadBatchStatus::InProgress,
            BatchStatus::Completed => pb::UploadBatchStatus::Completed,
            BatchStatus::Canceled => pb::UploadBatchStatus::Canceled,
        };
        let batch = pb::UploadBatch {
            item_id: batch.item_id.to_string(),
            context_id: batch.context.id.into(),
            status: status.into(),
            files: files
                .into_iter()
                .map(|file| file_view(file, batch.max_attempts))
                .collect(),
            completed_files: counts.completed as u32,
            failed_files: counts.failed as u32,
            created_at: timestamp(batch.created_at),
            updated_at: timestamp(batch.updated_at),
            is_document: batch.is_document(),
            id: batch.id.0,
        };
        Ok((Some(item), Some(batch)))
    }
}

fn file_view(file: files::File, max_attempts: i32) -> pb::UploadBatchFile {
    let status = match file.status {
        FileStatus::Pending => pb::UploadBatchFileStatus::Pending,
        FileStatus::Processing => pb::UploadBatchFileStatus::Processing,
        FileStatus::Completed => pb::UploadBatchFileStatus::Completed,
        FileStatus::Failed => pb::UploadBatchFileStatus::Failed,
        FileStatus::Canceled => pb::UploadBatchFileStatus::Canceled,
    };
    pb::UploadBatchFile {
        sequence: file.sequence.unsigned_abs(),
        filename: file.filename,
        size: file.size.unsigned_abs(),
        content_sha256: file.sha256,
        status: status.into(),
        attempt_count: file.attempt_count.unsigned_abs(),
        max_attempts: max_attempts.unsigned_abs(),
        item_image_id: file.image_id.map_or(0, Into::into),
        transcription_job_id: file.job_id.map_or(0, Into::into),
        error_message: file.error_message.unwrap_or_default(),
    }
}
