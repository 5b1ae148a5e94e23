//! Ingests that make a whole item in one call.

use scribe_actors::ingest::{Given, Import, Processed, Single};
use scribe_domain::Revision;
use scribe_proto::v1 as pb;
use scribe_store::{documents, images::Select};

use super::view::image_url;
use crate::{
    export::ExportedPage,
    rpc::{ApiError, Call, Reply},
};

pub async fn image(
    call: Call,
    request: pb::ProcessImageUrlRequest,
) -> Reply<pb::ProcessImageUrlResponse> {
    let intake = call.intake(
        request.idempotency_key,
        request.context_id,
        request.metadata,
        request.external_reference_id,
        &request.collection,
    )?;
    let single = Single {
        intake,
        image: Given::Url(request.image_url),
        filename: String::new(),
        ocr: None,
    };
    let pb::ProcessHocrResponse {
        item_id,
        item_image_id,
        image_url,
        hocr,
        plain_text,
        session_id,
        transcription_job_id,
        ..
    } = call.process(single).await?;
    Ok(pb::ProcessImageUrlResponse {
        item_id,
        item_image_id,
        image_url,
        hocr,
        plain_text,
        session_id,
        transcription_job_id,
    })
}

pub async fn with_ocr(
    call: Call,
    request: pb::ProcessHocrRequest,
) -> Reply<pb::ProcessHocrResponse> {
    let intake = call.intake(
        request.idempotency_key,
        0,
        request.metadata,
        request.external_reference_id,
        &request.collection,
    )?;
    let image = if request.image_url.is_empty() {
        Given::Bytes(request.image_data)
    } else {
        Given::Url(request.image_url)
    };
    // The text has been decoded already. The mark overrules whatever encoding its declaration still names.
    let mark = if request.hocr.starts_with("<?xml") {
        "\u{feff}"
    } else {
        ""
    };
    let ocr = Some(format!("{mark}{}", request.hocr).into());
    call.process(Single {
        intake,
        image,
        filename: request.filename,
        ocr,
    })
    .await
}

pub async fn manifest(
    call: Call,
    request: pb::ImportManifestRequest,
) -> Reply<pb::ImportManifestResponse> {
    let import = Import {
        intake: call.intake(
            request.idempotency_key,
            request.context_id,
            request.metadata,
            request.external_reference_id,
            &request.collection,
        )?,
        url: request.manifest_url,
        name: request.name,
        ignore_existing_ocr: request.ignore_existing_ocr,
        skip_unusable_canvases: request.skip_unusable_canvases,
    };
    let imported = call.app.actors.import_manifest(import).await?;
    let item = call
        .item_view(
            call.item(&imported.item.to_string()).await?,
            Some(Select::All),
        )
        .await?;
    Ok(pb::ImportManifestResponse {
        item: Some(item),
        warnings: imported.warnings,
        pages_with_ocr: imported.pages_with_ocr,
    })
}

pub async fn document(
    call: Call,
    request: pb::GetDocumentRequest,
) -> Reply<pb::GetDocumentResponse> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let item = match &*request.item_id {
        "" => documents::find(db, workspace, &request.sha256)
            .await?
            .ok_or(ApiError::missing("document"))?,
        id => call.item(id).await?.id,
    };
    let document = documents::get(db, workspace, item)
        .await?
        .ok_or(ApiError::missing("document"))?;
    Ok(pb::GetDocumentResponse {
        item_id: item.to_string(),
        pages: document.pages.unsigned_abs(),
        pages_done: document.pages_done.unsigned_abs(),
        pages_failed: document.pages_failed.unsigned_abs(),
        warnings: document.warnings,
        error_message: document.trouble.unwrap_or_default(),
        parked: document.is_parked,
    })
}

impl Call {
    /// The answer shows the first revision, so that a replay is the same as the first answer.
    async fn process(&self, single: Single) -> Reply<pb::ProcessHocrResponse> {
        let Processed {
            image,
            job,
            run,
            warnings,
        } = self.app.actors.process_single(single).await?;
        let image = self.image(image.into()).await?;
        let (hocr, plain_text) = ExportedPage::at(&self.app, &image, Revision::FIRST)
            .await?
            .hocr_and_text()
            .await?;
        Ok(pb::ProcessHocrResponse {
            item_id: image.key.item.to_string(),
            item_image_id: image.key.image.into(),
            image_url: image_url(&image.source),
            hocr,
            plain_text,
            session_id: run.to_string(),
            transcription_job_id: job.map_or(0, Into::into),
            warnings,
        })
    }
}
