use std::collections::HashMap;

use scribe_actors::pages::Description;
use scribe_domain::{ItemId, Usage};
use scribe_proto::v1 as pb;
use scribe_store::{
    batches,
    descriptions::Amendment,
    images::{self, Select},
    items::{self, Filter},
    ledger, progress,
};

use super::view::{progress_view, withholding_view};
use crate::rpc::{Call, Reply, collection, document_type, optional_id, timestamp};

pub async fn list(call: Call, request: pb::ListItemsRequest) -> Reply<pb::ListItemsResponse> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let (folder, collection) = (
        collection(&request.folder)?,
        collection(&request.collection)?,
    );
    let filter = Filter {
        text: request.query.trim(),
        collection: &collection,
        assignee: optional_id(request.assignee_id),
        folder: folder.as_str(),
        source_url: &request.source_url,
        unfinished_by: request.unfinished.then_some(call.principal.author.user_id),
        oldest_first: request.oldest_first,
    };
    let paging = call.paging(
        &format!("{filter:?}"),
        request.page_size,
        &request.page_token,
    )?;
    let mut found = items::list(db, workspace, filter, paging.after, paging.limit()).await?;
    let next_page_token = paging.finish(&mut found, |item| item.id);

    let ids: Vec<_> = found.iter().map(|item| item.id).collect();
    let progress = progress::of(&call.app.store, workspace, &ids).await?;
    let mut open_batches = batches::open(db, workspace, &ids).await?;
    let previews = images::states(db, workspace, &ids, Select::First).await?;
    let mut previews: HashMap<_, _> = previews
        .into_iter()
        .map(|state| (state.image.key.item, state))
        .collect();
    let items = found
        .into_iter()
        .zip(progress)
        .map(|(item, progress)| pb::ItemSummary {
            id: item.id.to_string(),
            name: item.name,
            source_type: item.source_type.to_string(),
            image_count: progress.images.unsigned_abs(),
            preview_image: previews
                .remove(&item.id)
                .map(|image| call.image_view(image)),
            created_at: timestamp(item.created_at),
            updated_at: timestamp(item.updated_at),
            external_reference_id: item.external_reference_id,
            progress: Some(progress_view(&progress)),
            manifest_url: call.manifest_url(item.id, &progress),
            collection: item.collection.to_string(),
            folder: item.folder,
            assignee_id: item.assignee_id.map_or(0, Into::into),
            assignee_name: item.assignee_name.unwrap_or_default(),
            open_batch_ids: open_batches.remove(&item.id).unwrap_or_default(),
            withheld: item.withheld.map(|it| withholding_view(it.0)),
        });
    Ok(pb::ListItemsResponse {
        items: items.collect(),
        next_page_token,
    })
}

pub async fn get(call: Call, request: pb::GetItemRequest) -> Reply<pb::GetItemResponse> {
    let item = call
        .item_view(call.item(&request.item_id).await?, Some(Select::All))
        .await?;
    let revisions = item.images.iter().map(|image| pb::ItemImageRevision {
        item_image_id: image.id,
        revision: image.revision,
    });
    Ok(pb::GetItemResponse {
        annotation_revisions: revisions.collect(),
        item: Some(item),
    })
}

pub async fn rename(call: Call, request: pb::RenameItemRequest) -> Reply<pb::RenameItemResponse> {
    let item = call.item(&request.item_id).await?;
    let amendment = Amendment {
        title: Some(request.name.trim().to_owned()),
        ..Amendment::default()
    };
    call.describe(item.id, amendment, request.expected_version)
        .await?;
    Ok(pb::RenameItemResponse {})
}

impl Call {
    /// A `version` of 0 asks for no check. Answers whether anything differs now.
    pub async fn describe(&self, item: ItemId, amendment: Amendment, version: u64) -> Reply<bool> {
        let expected = (version != 0).then(|| version.try_into().unwrap_or(i64::MAX));
        let description = Description {
            amendment,
            expected,
            author: self.author(),
        };
        Ok(self
            .app
            .actors
            .describe_item(self.workspace(), item, description)
            .await?)
    }
}

pub async fn set_document_type(
    call: Call,
    request: pb::SetItemDocumentTypeRequest,
) -> Reply<pb::SetItemDocumentTypeResponse> {
    let item = call.item(&request.item_id).await?;
    let kind = document_type(&request.document_type)?;
    call.app
        .actors
        .set_document_type(call.workspace(), item.id, kind)
        .await?;
    Ok(pb::SetItemDocumentTypeResponse {})
}

pub async fn delete(call: Call, request: pb::DeleteItemRequest) -> Reply<pb::DeleteItemResponse> {
    let item = call.item(&request.item_id).await?;
    call.app
        .actors
        .delete_item(call.workspace(), item.id, call.author())
        .await?;
    Ok(pb::DeleteItemResponse {})
}

pub async fn usage(call: Call, _: pb::GetUsageRequest) -> Reply<pb::GetUsageResponse> {
    let amounts = |usage: Usage| {
        let amount = |amount: i64| u64::try_from(amount).unwrap_or(0);
        Some(pb::ResourceAmounts {
            upload_bytes: amount(usage.upload_bytes),
            database_bytes: amount(usage.database_bytes),
            items: amount(usage.items),
            images: amount(usage.images),
            active_jobs: amount(usage.active_jobs),
        })
    };
    let balance = ledger::balance(call.app.store.pool(), call.workspace()).await?;
    let limit = amounts(call.app.store.quotas().workspace);
    Ok(pb::GetUsageResponse {
        used: amounts(balance.used),
        reserved: amounts(balance.reserved),
        limit,
    })
}
