//! What leaves the workspace, and what is held back.

use std::collections::HashMap;

use chrono::DateTime;
use scribe_actors::pages::{PageCommand, Tally};
use scribe_domain::Selection;
use scribe_proto::v1 as pb;
use scribe_store::selections;

use super::selection::unless_deleted;
use crate::{
    export::{BulkTicket, Link, Output},
    rpc::{ApiError, Call, Reply, fields::export_format, timestamp},
};

pub async fn withhold(call: Call, request: pb::WithholdRequest) -> Reply<pb::WithholdResponse> {
    let reason = request.reason.trim().to_owned();
    let withdrawn =
        set_withholding(&call, &request.item_id, request.item_image_id, Some(reason)).await?;
    Ok(pb::WithholdResponse {
        unpublished_images: withdrawn,
    })
}

pub async fn lift(
    call: Call,
    request: pb::LiftWithholdingRequest,
) -> Reply<pb::LiftWithholdingResponse> {
    set_withholding(&call, &request.item_id, request.item_image_id, None).await?;
    Ok(pb::LiftWithholdingResponse {})
}

/// Answers how many pages were public.
async fn set_withholding(
    call: &Call,
    item: &str,
    image: u64,
    reason: Option<String>,
) -> Reply<u32> {
    match (item, image) {
        (item, 0) => {
            let item = call.item(item).await?.id;
            Ok(call
                .app
                .actors
                .withhold_item(call.workspace(), item, call.person(), reason)
                .await?
                .withdrawn)
        }
        ("", image) => Ok(call
            .command(image, PageCommand::Withhold { reason })
            .await?
            .is_withdrawn
            .into()),
        _ => Err(ApiError::invalid_argument(
            "give item_id or item_image_id, not both",
        )),
    }
}

pub async fn publish(
    call: Call,
    request: pb::PublishPagesRequest,
) -> Reply<pb::PublishPagesResponse> {
    let (items, next_page_token) = call
        .portion("publish", request.selection.clone(), &request.page_token)
        .await?;
    if let Selection::Collection(path) = call.selection(request.selection).await?
        && !path.is_top()
        && request.page_token.is_empty()
    {
        call.app
            .actors
            .name_collection(call.workspace(), &path, true)
            .await?;
    }
    let mut sum = Tally::default();
    for item in items {
        let publish = PageCommand::PublishWithItem {
            seen: HashMap::new(),
            approved_only: request.approved_only,
        };
        sum += unless_deleted(
            call.app
                .actors
                .command_all(call.workspace(), item, call.person(), publish)
                .await,
        )?;
    }
    Ok(pb::PublishPagesResponse {
        published: sum.accepted,
        skipped_unapproved: sum.unapproved,
        skipped_withheld: sum.withheld,
        next_page_token,
    })
}

pub async fn prepare_export(
    call: Call,
    request: pb::PrepareBulkExportRequest,
) -> Reply<pb::PrepareBulkExportResponse> {
    let since = Some(request.changed_since.trim())
        .filter(|time| !time.is_empty())
        .map(DateTime::parse_from_rfc3339);
    let since = since.transpose().map_err(|_| {
        ApiError::invalid_argument(
            "changed_since must be a time with its zone, such as 2026-03-01T00:00:00Z",
        )
    })?;
    let Output::Pages(format) = export_format(request.format(), request.reading_text)? else {
        return Err(ApiError::invalid_argument(
            "PDF, TEI, CSV and XLSX come from PrepareItemExport",
        ));
    };
    let ticket = BulkTicket {
        format,
        reading_text: request.reading_text,
        selection: call.existing(request.selection).await?,
        changed_since: since.map(|time| time.to_utc()),
        own_pixels: request.own_pixels,
        approved_only: request.approved_only,
        without_scans: request.without_scans,
    };

    let as_of = selections::horizon(call.app.store.pool()).await?;
    let (pages, (token, expires_at)) = (ticket.pages(&call).await?, ticket.sign(&call));
    let withheld = pages.iter().filter(|page| page.is_withheld).count();
    Ok(pb::PrepareBulkExportResponse {
        download_url: format!("/v1/bulk-exports/{token}"),
        filename: ticket.filename(),
        expires_at: timestamp(expires_at),
        pages: (pages.len() - withheld) as u32,
        skipped_withheld: withheld as u32,
        as_of: timestamp(as_of),
    })
}
