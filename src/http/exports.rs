//! Downloads that need credentials: the export of an item or of many, and any revision of a page as hOCR.

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::Path,
    response::{IntoResponse, Response},
    routing::get,
};
use futures::Stream;
use http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use scribe_actors::blocking;
use scribe_document::formats::Format;
use scribe_domain::Scope;
use scribe_store::images;

use super::downloads::while_allowed;
use crate::{
    app::App,
    export::{BulkTicket, ExportedPage, Link, Ticket},
    rpc::{ApiError, Call, Reply},
};

const PRIVATE: &str = "private, no-store";

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/v1/item-exports/{token}", get(item))
        .route("/v1/bulk-exports/{token}", get(bulk))
        .route(
            "/v1/item-images/{id}/annotations/revisions/{revision}/hocr",
            get(hocr),
        )
}

async fn item(call: Call, Path(token): Path<String>) -> Reply<Response> {
    may_export(&call)?;
    let ticket = Ticket::verify(&call, &token)?;
    let item = call.item(&ticket.item.to_string()).await?;
    let pages = images::states(
        call.app.store.pool(),
        call.workspace(),
        &[item.id],
        ticket.select(),
    )
    .await?;
    let headers = [
        (
            CONTENT_TYPE,
            ticket
                .media_type()
                .replace("text/plain", "text/plain; charset=utf-8"),
        ),
        (
            CONTENT_DISPOSITION,
            attachment(&ticket.filename(&item.name)),
        ),
        (CACHE_CONTROL, PRIVATE.to_owned()),
    ];
    let file = ticket
        .download(call.app.clone(), call.workspace(), pages)
        .await?;
    Ok((headers, while_signed_in(call, file)).into_response())
}

async fn bulk(call: Call, Path(token): Path<String>) -> Reply<Response> {
    may_export(&call)?;
    let ticket = BulkTicket::verify(&call, &token)?;
    let name = attachment(&ticket.filename());
    let headers = [
        (CONTENT_TYPE, "application/zip"),
        (CONTENT_DISPOSITION, &name),
        (CACHE_CONTROL, PRIVATE),
    ];
    let file = ticket.download(call.clone()).await?;
    Ok((headers, while_signed_in(call, file)).into_response())
}

fn while_signed_in(call: Call, file: impl Stream<Item = Reply<Vec<u8>>> + Send + 'static) -> Body {
    while_allowed(file, move || {
        let call = call.clone();
        async move { call.recheck(&mut None).await }
    })
}

fn may_export(call: &Call) -> Reply<()> {
    call.principal.require(Scope::AnnotationsRead)?;
    match call.principal.only_image {
        Some(_) => Err(ApiError::permission_denied(
            "a review link reaches only its own image",
        )),
        None => Ok(()),
    }
}

async fn hocr(call: Call, Path((image, revision)): Path<(u64, u64)>) -> Reply<Response> {
    call.principal.require(Scope::AnnotationsRead)?;
    let exported = ExportedPage::at(&call.app, &call.image(image).await?, revision.into()).await?;
    let content_type = format!("{}; charset=utf-8", Format::Hocr.media_type());
    let headers = [
        (CONTENT_TYPE, &*content_type),
        (CACHE_CONTROL, PRIVATE),
        (CONTENT_SECURITY_POLICY, "sandbox"),
    ];
    Ok((
        headers,
        blocking(move || exported.write(Format::Hocr)).await?,
    )
        .into_response())
}

/// The plain name is for clients that do not read RFC 8187.
pub(super) fn attachment(name: &str) -> String {
    let plain = name.replace(
        |c: char| !c.is_ascii_alphanumeric() && !" .-_".contains(c),
        "_",
    );
    format!(
        "attachment; filename=\"{plain}\"; filename*=UTF-8''{}",
        utf8_percent_encode(name, NON_ALPHANUMERIC)
    )
}
