use std::collections::HashMap;

use scribe_actors::{blocking, pages::Refusal};
use scribe_document::file_names::PageNames;
use scribe_domain::ImageId;
use scribe_proto::v1 as pb;
use scribe_store::{
    documents,
    images::{self, Select},
};

use crate::{
    export::{ExportedPage, Link, Output, Ticket, page_name, rows, tei},
    rpc::{ApiError, Call, Reply, fields::export_format, optional_id, timestamp},
};

pub async fn page(
    call: Call,
    request: pb::ExportAnnotationPageRequest,
) -> Reply<pb::ExportAnnotationPageResponse> {
    let output = export_format(request.format(), request.reading_text)?;
    let image = call.image(request.item_image_id).await?;
    let current = call.newest(&image).await?;
    Refusal::unless_current(request.expected_revision.into(), current.revision)?;
    let exported = ExportedPage::new(&image, current.page, current.updated_at);
    let exported = exported.with_reading_text(request.reading_text);
    let name = page_name(&mut PageNames::default(), &image);
    let content = match output {
        Output::Pages(format) => blocking(move || exported.write(format)).await?.into(),
        Output::Rows(format) => blocking(move || rows::of_page(format, &image, &exported))
            .await??
            .into(),
        Output::Tei => {
            let opening = tei::opening(&call.app, call.workspace(), image.key.item).await?;
            blocking(move || tei::of_page(opening, &image, &exported))
                .await?
                .into()
        }
        Output::Pdf => {
            return Err(ApiError::invalid_argument(
                "a PDF comes from PrepareItemExport",
            ));
        }
    };
    Ok(pb::ExportAnnotationPageResponse {
        item_image_id: request.item_image_id,
        revision: current.revision.into(),
        media_type: output.media_type().to_owned(),
        content,
        filename: format!("{name}.{}", output.extension()),
    })
}

pub async fn prepare_item(
    call: Call,
    request: pb::PrepareItemExportRequest,
) -> Reply<pb::PrepareItemExportResponse> {
    let (output, only, item) = (
        export_format(request.format(), request.reading_text)?,
        optional_id(request.item_image_id),
        call.item(&request.item_id).await?,
    );
    let mut pages = images::states(
        call.app.store.pool(),
        call.workspace(),
        &[item.id],
        only.map_or(Select::All, Select::Only),
    )
    .await?;
    let expected: HashMap<_, _> = request
        .expected_revisions
        .iter()
        .map(|it| (it.item_image_id, it.revision))
        .collect();
    // A document's pages go on arriving between a client's reading of the item and this call.
    let document = documents::get(call.app.store.pool(), call.workspace(), item.id).await?;
    let last_named = expected.keys().max().map(|&id| ImageId::from(id));
    let through = last_named.filter(|_| document.is_some_and(|it| it.pages_done < it.pages));
    pages.retain(|page| through.is_none_or(|last| page.image.key.image <= last));
    let incomplete = || {
        ApiError::invalid_argument(
            "expected_revisions must name each image of the item once, as GetItem does",
        )
    };
    if request.expected_revisions.len() != pages.len() {
        return Err(incomplete());
    }
    let mut revisions = Vec::new();
    for page in &pages {
        let item_image_id = page.image.key.image.into();
        let revision = *expected.get(&item_image_id).ok_or_else(incomplete)?;
        Refusal::unless_current(revision.into(), page.revision)?;
        revisions.extend((!page.is_withheld).then_some(pb::ItemImageRevision {
            item_image_id,
            revision,
        }));
    }
    if revisions.is_empty() && !pages.is_empty() {
        return Err(ApiError::failed_precondition(
            "every page of this export is withheld",
        ));
    }
    let ticket = Ticket::new(item.id, output, request.reading_text, only, through, &pages);
    let (token, expires_at) = ticket.sign(&call);
    Ok(pb::PrepareItemExportResponse {
        download_url: format!("/v1/item-exports/{token}"),
        filename: ticket.filename(&item.name),
        media_type: ticket.media_type().to_owned(),
        withheld_pages: (pages.len() - revisions.len()) as u32,
        revisions,
        expires_at: timestamp(expires_at),
    })
}
