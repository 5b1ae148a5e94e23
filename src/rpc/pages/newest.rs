//! The newest revision.

use scribe_actors::{
    blocking,
    pages::{Draft, PageCommand},
};
use scribe_document::{
    metrics::Correction,
    page::{AnnotationKey, Granularity},
};
use scribe_proto::v1::{self as pb, AnnotationGranularity as Asked};
use scribe_store::pages;

use crate::rpc::{ApiError, Call, Reply, timestamp};

pub async fn get(
    call: Call,
    request: pb::GetAnnotationPageRequest,
) -> Reply<pb::GetAnnotationPageResponse> {
    let image = call.image(request.item_image_id).await?;
    let current = call.newest(&image).await?;
    let marks = pages::marks(call.app.store.pool(), image.key).await?;
    Ok(pb::GetAnnotationPageResponse {
        item_image_id: request.item_image_id,
        canvas_uri: current.page.canvas().uri().to_owned(),
        revision: current.revision.into(),
        updated_at: timestamp(current.updated_at),
        ground_truth: marks.ground_truth.is_some(),
        published_revision: marks.published.map_or(0, Into::into),
        annotation_page_json: blocking(move || current.page.to_json()).await?,
    })
}

pub async fn save(
    call: Call,
    request: pb::SaveAnnotationPageRequest,
) -> Reply<pb::SaveAnnotationPageResponse> {
    let save = PageCommand::Save {
        expected: request.expected_revision.into(),
        draft: Draft::Whole(request.annotation_page_json),
    };
    let saved = call.command(request.item_image_id, save).await?;
    let text = saved
        .page
        .facts()
        .text
        .clone()
        .ok_or_else(ApiError::internal)?;
    let canvas_uri = text.page.canvas().uri().to_owned();
    let (annotation_page_json, correction) = blocking(move || {
        let correction = text.baseline.map(|it| Correction::between(&it, &text.page));
        (text.page.to_json(), correction)
    })
    .await?;
    Ok(pb::SaveAnnotationPageResponse {
        item_image_id: request.item_image_id,
        canvas_uri,
        annotation_page_json,
        revision: saved.receipt.revision.into(),
        updated_at: timestamp(saved.page.updated_at()),
        correction: correction.map(|correction| pb::AnnotationCorrectionMetric {
            levenshtein_distance: correction.distance as i32,
            baseline_characters: correction.baseline_characters as i32,
            corrected_characters: correction.corrected_characters as i32,
            segmentation_json: correction.segmentation.to_json(),
        }),
    })
}

pub async fn filter(
    call: Call,
    request: pb::SearchAnnotationsRequest,
) -> Reply<pb::SearchAnnotationsResponse> {
    let current = call
        .newest(&call.image(request.item_image_id).await?)
        .await?;
    if !request.canvas_uri.is_empty() && request.canvas_uri.trim() != current.page.canvas().uri() {
        return Err(ApiError::invalid_argument(
            "canvas_uri is not the Canvas of this image",
        ));
    }
    let granularity = match request.granularity() {
        Asked::Unspecified | Asked::All => None,
        Asked::Page => Some(Granularity::Page),
        Asked::Block => Some(Granularity::Block),
        Asked::Paragraph => Some(Granularity::Paragraph),
        Asked::Line => Some(Granularity::Line),
        Asked::Word => Some(Granularity::Word),
        Asked::Glyph => Some(Granularity::Glyph),
    };
    let (revision, page) = (current.revision.into(), current.page);
    let json = blocking(move || {
        granularity.map_or_else(|| page.to_json(), |only| page.only(only).to_json())
    })
    .await?;
    Ok(pb::SearchAnnotationsResponse {
        annotation_page_json: json,
        revision,
    })
}

pub async fn annotation(
    call: Call,
    request: pb::GetAnnotationRequest,
) -> Reply<pb::GetAnnotationResponse> {
    let current = call
        .newest(&call.image(request.item_image_id).await?)
        .await?;
    let json = current
        .page
        .annotation_json(AnnotationKey::of(request.id.trim()));
    Ok(pb::GetAnnotationResponse {
        annotation_json: json.ok_or(ApiError::missing("annotation"))?,
    })
}
