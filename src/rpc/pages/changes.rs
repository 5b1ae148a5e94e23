//! Saving and reading only what has changed.

use scribe_actors::{
    blocking,
    pages::{Draft, PageCommand},
};
use scribe_document::page::{Change, Changes};
use scribe_proto::v1 as pb;
use scribe_store::pages::{self, history};

use crate::rpc::{ApiError, Call, Reply, timestamp};

pub async fn save(
    call: Call,
    request: pb::SavePageChangesRequest,
) -> Reply<pb::SavePageChangesResponse> {
    let save = PageCommand::Save {
        expected: request.expected_revision.into(),
        draft: Draft::Changes(changes(request.changes.unwrap_or_default())),
    };
    let saved = call.command(request.item_image_id, save).await?;
    let (Some(before), Some(now)) = (&saved.text_before, &saved.page.facts().text) else {
        return Err(ApiError::internal());
    };
    Ok(pb::SavePageChangesResponse {
        revision: saved.receipt.revision.into(),
        updated_at: timestamp(saved.page.updated_at()),
        changes: Some(view(now.page.changes_since(before))),
        annotation_count: now.page.annotation_count() as u32,
    })
}

pub async fn get(
    call: Call,
    request: pb::GetPageChangesRequest,
) -> Reply<pb::GetPageChangesResponse> {
    let (db, site) = (call.app.store.pool(), &call.app.actors.site);
    let image = call.image(request.item_image_id).await?;
    // As the caller has it, even if the page has been turned since.
    let then = history::as_written(db, site, &image, request.since_revision.into()).await?;
    let then = then.ok_or(ApiError::missing("revision"))?;
    let now = call.newest(&image).await?;
    let marks = pages::marks(db, image.key).await?;
    Ok(pb::GetPageChangesResponse {
        revision: now.revision.into(),
        updated_at: timestamp(now.updated_at),
        annotation_count: now.page.annotation_count() as u32,
        ground_truth: marks.ground_truth.is_some(),
        published_revision: marks.published.map_or(0, Into::into),
        changes: Some(blocking(move || view(now.page.changes_since(&then))).await?),
    })
}

fn changes(given: pb::PageChanges) -> Changes {
    let change = |it: pb::AnnotationChange| Change {
        json: it.annotation_json,
        after_id: it.after_id,
    };
    Changes {
        removed_ids: given.removed_ids,
        annotations: given.annotations.into_iter().map(change).collect(),
        page_json: Some(given.page_json).filter(|json| !json.is_empty()),
    }
}

fn view(changes: Changes) -> pb::PageChanges {
    let change = |it: Change| pb::AnnotationChange {
        annotation_json: it.json,
        after_id: it.after_id,
    };
    pb::PageChanges {
        removed_ids: changes.removed_ids,
        annotations: changes.annotations.into_iter().map(change).collect(),
        page_json: changes.page_json.unwrap_or_default(),
    }
}
