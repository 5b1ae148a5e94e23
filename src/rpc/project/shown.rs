//! What strangers see beside the pages.

use scribe_actors::pages::PageCommand;
use scribe_domain::Selection;
use scribe_proto::v1 as pb;
use scribe_store::publications::{collections, fields};

use crate::rpc::{Call, Reply, collection};

pub async fn preview(
    call: Call,
    request: pb::PreviewPublicationRequest,
) -> Reply<pb::PreviewPublicationResponse> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let selection = call.selection(request.selection).await?;
    let items = call.members(&selection).await?;
    let places = items.iter().map(|item| &item.collection);
    let (named, mut shown) = (
        collections::all(db, workspace).await?,
        collections::down_from(&Default::default(), places.clone()),
    );
    let published = match &selection {
        Selection::Collection(top) if !top.is_top() => collections::down_from(top, places),
        _ => Default::default(),
    };
    shown.retain(|path| named.contains_key(path) || published.contains(path));
    let fields = fields::list(db, workspace, &selection)
        .await?
        .into_iter()
        .map(|field| {
            let is_always_public = fields::is_dublin_core(&field.label);
            pb::FieldInUse {
                is_public: is_always_public || field.is_marked,
                is_always_public,
                label: field.label,
                example: field.example,
            }
        });
    Ok(pb::PreviewPublicationResponse {
        titles: items
            .iter()
            .take(20)
            .map(|item| item.name.clone())
            .collect(),
        items: items.len() as u32,
        fields: fields.collect(),
        collections: shown
            .iter()
            .take(100)
            .map(|path| path.name().to_owned())
            .collect(),
    })
}

pub async fn mark_field(
    call: Call,
    request: pb::SetFieldPublicRequest,
) -> Reply<pb::SetFieldPublicResponse> {
    call.app
        .actors
        .mark_field(call.workspace(), request.label.trim(), request.is_public)
        .await?;
    Ok(pb::SetFieldPublicResponse {})
}

pub async fn unlist(
    call: Call,
    request: pb::UnlistCollectionRequest,
) -> Reply<pb::UnlistCollectionResponse> {
    call.app
        .actors
        .name_collection(call.workspace(), &collection(&request.collection)?, false)
        .await?;
    Ok(pb::UnlistCollectionResponse {})
}

pub async fn label(
    call: Call,
    request: pb::LabelFromFileNamesRequest,
) -> Reply<pb::LabelFromFileNamesResponse> {
    let item = call.item(&request.item_id).await?.id;
    let done = call
        .app
        .actors
        .command_all(
            call.workspace(),
            item,
            call.person(),
            PageCommand::LabelFromFileName,
        )
        .await?;
    Ok(pb::LabelFromFileNamesResponse {
        labelled: done.accepted,
    })
}
