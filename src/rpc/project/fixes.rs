use scribe_actors::ingest::{Insertion, Scan};
use scribe_document::geometry::Rotation;
use scribe_proto::v1 as pb;

use crate::rpc::{Call, Reply, fields::master, optional_id};

pub async fn insert(call: Call, request: pb::InsertPageRequest) -> Reply<pb::InsertPageResponse> {
    let insertion = Insertion {
        workspace: call.workspace(),
        item: call.item(&request.item_id).await?.id,
        before: optional_id(request.before_image_id),
        context: optional_id(request.context_id),
        idempotency_key: request.idempotency_key,
        author: call.author(),
    };
    let scan = Scan {
        filename: request.filename,
        bytes: request.image_data,
        master: master(request.master),
    };
    let image = call.app.actors.insert_page(insertion, scan).await?;
    Ok(pb::InsertPageResponse {
        image: call.page_view(image).await?,
    })
}

pub async fn reorder(call: Call, request: pb::MovePageRequest) -> Reply<pb::MovePageResponse> {
    let image = call.image(request.item_image_id).await?.key;
    call.app
        .actors
        .move_page(image, optional_id(request.before_image_id), call.author())
        .await?;
    Ok(pb::MovePageResponse {})
}

pub async fn relabel(
    call: Call,
    request: pb::RelabelPageRequest,
) -> Reply<pb::RelabelPageResponse> {
    let image = call.image(request.item_image_id).await?.key;
    let label = Some(request.label.trim().to_owned()).filter(|label| !label.is_empty());
    call.app
        .actors
        .relabel_page(image, label, call.author())
        .await?;
    Ok(pb::RelabelPageResponse {})
}

pub async fn remove(call: Call, request: pb::RemovePageRequest) -> Reply<pb::RemovePageResponse> {
    let edit = call.edit(
        call.image(request.item_image_id).await?,
        request.expected_revision,
    );
    call.app.actors.remove_page(edit).await?;
    Ok(pb::RemovePageResponse {})
}

pub async fn turn(call: Call, request: pb::TurnPageRequest) -> Reply<pb::TurnPageResponse> {
    let edit = call.edit(
        call.image(request.item_image_id).await?,
        request.expected_revision,
    );
    let turn = Rotation::new(request.quarter_turns.into());
    call.app
        .actors
        .turn_page(
            edit,
            turn,
            request.read_again,
            optional_id(request.context_id),
        )
        .await?;
    Ok(pb::TurnPageResponse {
        image: call.page_view(request.item_image_id.into()).await?,
    })
}

pub async fn replace(
    call: Call,
    request: pb::ReplacePageImageRequest,
) -> Reply<pb::ReplacePageImageResponse> {
    let edit = call.edit(
        call.image(request.item_image_id).await?,
        request.expected_revision,
    );
    let scan = Scan {
        filename: request.filename,
        bytes: request.image_data,
        master: master(request.master),
    };
    call.app
        .actors
        .replace_image(edit, scan, request.keep_turn)
        .await?;
    Ok(pb::ReplacePageImageResponse {
        image: call.page_view(request.item_image_id.into()).await?,
    })
}
