//! Earlier revisions, and the OCR baseline.

use scribe_actors::{blocking, pages::PageCommand};
use scribe_document::metrics::Correction;
use scribe_proto::v1 as pb;
use scribe_store::pages::{
    history::{self, Entry},
    runs,
};

use crate::{
    export::ExportedPage,
    rpc::{ApiError, Call, Reply, items::view::image_url, timestamp},
};

pub async fn list(
    call: Call,
    request: pb::ListPageRevisionsRequest,
) -> Reply<pb::ListPageRevisionsResponse> {
    let image = call.image(request.item_image_id).await?.key;
    let paging = call.paging(
        &format!("revisions:{}", image.image),
        request.page_size,
        &request.page_token,
    )?;
    let mut entries =
        history::list(call.app.store.pool(), image, paging.after, paging.limit()).await?;
    let next_page_token = paging.finish(&mut entries, |entry| entry.revision);
    Ok(pb::ListPageRevisionsResponse {
        revisions: entries.into_iter().map(entry_view).collect(),
        next_page_token,
    })
}

pub async fn get(
    call: Call,
    request: pb::GetPageRevisionRequest,
) -> Reply<pb::GetPageRevisionResponse> {
    let image = call.image(request.item_image_id).await?;
    let found = history::read(
        call.app.store.pool(),
        &call.app.actors.site,
        &image,
        request.revision.into(),
    )
    .await?;
    let (entry, page) = found.ok_or(ApiError::missing("revision"))?;
    let annotation_page_json = blocking(move || page.to_json()).await?;
    Ok(pb::GetPageRevisionResponse {
        revision: Some(entry_view(entry)),
        annotation_page_json,
    })
}

pub async fn restore(
    call: Call,
    request: pb::RestorePageRevisionRequest,
) -> Reply<pb::RestorePageRevisionResponse> {
    let image = call.image(request.item_image_id).await?;
    let earlier = history::page_at(
        call.app.store.pool(),
        &call.app.actors.site,
        &image,
        request.revision.into(),
    )
    .await?;
    let restore = PageCommand::Restore {
        expected: request.expected_revision.into(),
        earlier: earlier.ok_or(ApiError::missing("revision"))?,
    };
    let restored = call
        .app
        .actors
        .command(image.key, call.person(), restore)
        .await?;
    let text = restored
        .page
        .facts()
        .text
        .clone()
        .ok_or_else(ApiError::internal)?;
    Ok(pb::RestorePageRevisionResponse {
        annotation_page_json: blocking(move || text.page.to_json()).await?,
        revision: restored.receipt.revision.into(),
        updated_at: timestamp(restored.page.updated_at()),
    })
}

pub async fn baseline(call: Call, request: pb::GetOcrRunRequest) -> Reply<pb::GetOcrRunResponse> {
    let image = call.image(request.item_image_id).await?;
    let run = runs::get(call.app.store.pool(), &call.app.actors.site, &image, None).await?;
    let run = run.ok_or(ApiError::not_found(
        "the image has no OCR run yet; its first job makes one",
    ))?;
    let current = call.newest(&image).await?;
    let (original_hocr, original_text) =
        ExportedPage::new(&image, run.baseline.clone(), run.created_at)
            .hocr_and_text()
            .await?;
    let correction = blocking(move || Correction::between(&run.baseline, &current.page)).await?;
    Ok(pb::GetOcrRunResponse {
        session_id: run.id.to_string(),
        item_image_id: request.item_image_id,
        image_url: image_url(&image.source),
        model: run.model,
        original_hocr,
        original_text,
        levenshtein_distance: run.correction_distance.unwrap_or(0),
        context_id: run.context.map_or(0, Into::into),
        canonical_revision: current.revision.into(),
        segmentation_correction_json: correction.segmentation.to_json(),
    })
}

fn entry_view(entry: Entry) -> pb::PageRevision {
    pb::PageRevision {
        revision: entry.revision.into(),
        cause: entry.cause.to_string(),
        author_user_id: entry.user_id.map_or(0, Into::into),
        author_name: entry.author_name.unwrap_or_default(),
        created_at: timestamp(entry.created_at),
    }
}
