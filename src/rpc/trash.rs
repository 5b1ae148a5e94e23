//! TrashService.

use chrono::TimeDelta;
use scribe_proto::{rpc, v1 as pb};
use scribe_store::{Timestamp, trash};

use super::{Call, Reply, timestamp, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::TrashItem, put)
        .unary(rpc::ListTrash, list)
        .unary(rpc::RestoreFromTrash, restore)
        .unary(rpc::DeleteFromTrash, delete)
}

async fn put(call: Call, request: pb::TrashItemRequest) -> Reply<pb::TrashItemResponse> {
    let item = call.item(&request.item_id).await?.id;
    call.app
        .actors
        .trash_item(call.workspace(), item, call.author())
        .await?;
    Ok(pb::TrashItemResponse {})
}

async fn list(call: Call, request: pb::ListTrashRequest) -> Reply<pb::ListTrashResponse> {
    let paging = call.paging("trash", request.page_size, &request.page_token)?;
    let mut found = trash::list(
        call.app.store.pool(),
        call.workspace(),
        paging.after,
        paging.limit(),
    )
    .await?;
    let next_page_token = paging.finish(&mut found, |entry| entry.id);
    let keep =
        TimeDelta::from_std(call.app.actors.settings.retention.trash).unwrap_or(TimeDelta::MAX);
    let entries = found.into_iter().map(|entry| pb::TrashEntry {
        id: entry.id.into(),
        kind: entry.kind,
        item_id: entry.item_id.to_string(),
        item_name: entry.item_name,
        name: entry.name,
        published: entry.returns_public,
        author_name: entry.author.0.name,
        created_at: timestamp(entry.created_at),
        expires_at: timestamp(
            entry
                .created_at
                .checked_add_signed(keep)
                .unwrap_or(Timestamp::MAX_UTC),
        ),
    });
    Ok(pb::ListTrashResponse {
        entries: entries.collect(),
        next_page_token,
    })
}

async fn restore(
    call: Call,
    request: pb::RestoreFromTrashRequest,
) -> Reply<pb::RestoreFromTrashResponse> {
    let item = call
        .app
        .actors
        .restore(call.workspace(), request.entry_id.into(), call.person())
        .await?;
    Ok(pb::RestoreFromTrashResponse {
        item_id: item.to_string(),
    })
}

async fn delete(
    call: Call,
    request: pb::DeleteFromTrashRequest,
) -> Reply<pb::DeleteFromTrashResponse> {
    call.app
        .actors
        .purge(call.workspace(), request.entry_id.into())
        .await?;
    Ok(pb::DeleteFromTrashResponse {})
}
