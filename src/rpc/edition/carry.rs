//! Carrying a table to other pages.

use std::sync::Arc;

use scribe_actors::{
    Error, blocking,
    pages::{PageCommand, Refusal},
};
use scribe_document::page::AnnotationKey;
use scribe_proto::v1::{self as pb, CarryOutcome};

use crate::rpc::{ApiError, Call, Reply};

pub async fn carry(call: Call, request: pb::CarryTableRequest) -> Reply<pb::CarryTableResponse> {
    let source = call.image(request.item_image_id).await?;
    let mut targets = Vec::new();
    for &image in &request.to_image_ids {
        targets.push(call.image(image).await?.key);
    }
    if targets.contains(&source.key) {
        return Err(ApiError::invalid_argument(
            "to_image_ids has the page that the table comes from",
        ));
    }
    let (page, table) = (
        call.newest(&source).await?.page,
        AnnotationKey::of(&request.table_id),
    );
    let form = blocking(move || page.form(table)).await?;
    let form = Arc::new(form.ok_or(ApiError::failed_precondition(
        "the saved page has no such table with text in it; save the page first",
    ))?);

    let mut pages = Vec::new();
    for image in targets {
        let command = PageCommand::CarryTable {
            form: form.clone(),
            replace_tables: request.replace_tables,
        };
        let (outcome, revision) = match call.app.actors.command(image, call.person(), command).await
        {
            Ok(carried) => (CarryOutcome::Carried, carried.receipt.revision.into()),
            Err(Error::Refused(Refusal::HasTable)) => (CarryOutcome::HasTable, 0),
            Err(Error::Refused(Refusal::Finished)) => (CarryOutcome::Finished, 0),
            Err(Error::Refused(Refusal::NotRead)) => (CarryOutcome::NotRead, 0),
            Err(Error::Refused(Refusal::NoFit) | Error::Invalid(_)) => (CarryOutcome::NoFit, 0),
            Err(error) => return Err(error.into()),
        };
        pages.push(pb::CarriedPage {
            item_image_id: image.image.into(),
            outcome: outcome.into(),
            revision,
        });
    }
    Ok(pb::CarryTableResponse { pages })
}
