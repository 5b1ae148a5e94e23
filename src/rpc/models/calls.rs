//! Calls to models, and their audits.

use scribe_actors::models::{Draft, Enrich};
use scribe_domain::Failure;
use scribe_proto::v1 as pb;
use scribe_store::{
    contexts::audits::{self, Audit},
    pages::runs,
};

use crate::{
    export::ExportedPage,
    rpc::{
        ApiError, Call, Reply, fields::or_default, items::view::image_url, optional_id, timestamp,
    },
};

const DEFAULT_AUDITS: u32 = 100;

pub async fn reprocess(
    call: Call,
    request: pb::ReprocessItemImageRequest,
) -> Reply<pb::ReprocessItemImageResponse> {
    let image = call.image(request.item_image_id).await?;
    let edit = call
        .edit(request.item_image_id, request.expected_revision)
        .await?;
    let done = call
        .app
        .actors
        .reprocess(edit, optional_id(request.context_id))
        .await?;
    let run = runs::get(
        call.app.store.pool(),
        &call.app.actors.site,
        &image,
        done.run,
    )
    .await?;
    let run = run.ok_or(ApiError::missing("image"))?;
    let (hocr, plain_text) = ExportedPage::new(&image, run.baseline, run.created_at)
        .hocr_and_text()
        .await?;
    Ok(pb::ReprocessItemImageResponse {
        session_id: run.id.to_string(),
        item_image_id: request.item_image_id,
        context_id: done.context.map_or(0, Into::into),
        image_url: image_url(&image.source),
        hocr,
        plain_text,
        provider: run.provider,
        model: run.model,
        transcription_job_id: done.job.map_or(0, Into::into),
        canonical_revision: done.revision.into(),
    })
}

pub async fn enrich(
    call: Call,
    request: pb::EnrichAnnotationRequest,
) -> Reply<pb::EnrichAnnotationResponse> {
    let enrich = Enrich {
        image: call.image(request.item_image_id).await?,
        context: optional_id(request.context_id),
        person: call.principal.person(),
        draft: if request.scope == "line" {
            Draft::Line(request.annotation_json)
        } else {
            Draft::Page(request.annotation_json)
        },
    };
    Ok(pb::EnrichAnnotationResponse {
        annotation_json: call.app.actors.enrich(enrich).await?,
    })
}

pub async fn audits(
    call: Call,
    request: pb::ListItemProviderCallAuditsRequest,
) -> Reply<pb::ListItemProviderCallAuditsResponse> {
    let item = call.item(&request.item_id).await?.id;
    let limit = or_default(request.limit, DEFAULT_AUDITS);
    let view = |Audit {
                    id,
                    image_id,
                    position,
                    label,
                    run_id,
                    context_id,
                    call,
                    created_at,
                }| pb::ProviderCallAudit {
        id: id.unsigned_abs(),
        item_id: item.to_string(),
        item_image_id: Some(image_id.into()),
        item_image_sequence: position.unsigned_abs(),
        item_image_label: label,
        session_id: run_id.map(|run| run.to_string()).unwrap_or_default(),
        context_id: Some(context_id.into()),
        error_message: call.failure.map_or("", Failure::message).to_owned(),
        http_status: call.http_status.map(Into::into),
        duration_ms: call.duration_ms as i64,
        created_at: timestamp(created_at),
        input_tokens: call.input_tokens.into(),
        output_tokens: call.output_tokens.into(),
        thought_tokens: call.thought_tokens.into(),
        billed_output_tokens: u64::from(call.output_tokens) + u64::from(call.thought_tokens),
        provider: call.0.provider,
        model: call.0.model,
        operation: call.0.operation,
    };
    let found =
        audits::of_item(call.app.store.pool(), call.workspace(), item, limit.into()).await?;
    Ok(pb::ListItemProviderCallAuditsResponse {
        audits: found.into_iter().map(view).collect(),
    })
}
