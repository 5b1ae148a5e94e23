//! The bytes of uploads and their previews. This is no Image API: a request for a range gets the whole object, so
//! that an image server's many small reads cannot each become a whole read of the blob store.

use std::sync::Arc;

use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{HeaderName, HeaderValue, Method, StatusCode, header::*, request::Parts};
use scribe_domain::UploadName;
use scribe_imaging::{Format, Preview};
use scribe_proto::Code;
use scribe_store::{blobs::Part, publications};

use super::is_cached;
use crate::{
    app::App,
    auth,
    rpc::{ApiError, Reply},
};

const RESOURCE_POLICY: HeaderName = HeaderName::from_static("cross-origin-resource-policy");

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/static/uploads/{name}", get(source))
        .route("/static/previews/{name}/{file}", get(preview))
        .layer(map_response(private_unless_published))
}

async fn source(State(app): State<Arc<App>>, Path(name): Path<String>, request: Parts) -> Reply<Response> {
    serve(&app, &request, &name, Part::Source).await
}

async fn preview(
    State(app): State<Arc<App>>,
    Path((name, file)): Path<(String, String)>,
    request: Parts,
) -> Reply<Response> {
    let previews = [(Preview::Display, Part::Display), (Preview::Thumb, Part::Thumb)];
    let (_, part) = previews.into_iter().find(|(preview, _)| preview.file_name() == file).ok_or_else(refused)?;
    serve(&app, &request, &name, part).await
}

async fn serve(app: &App, request: &Parts, name: &str, part: Part) -> Reply<Response> {
    let name: UploadName = name.parse().ok().filter(|_| request.uri.query().is_none()).ok_or_else(refused)?;
    let grant = publications::grant(app.store.pool(), &name).await?.ok_or_else(refused)?;
    if !grant.published {
        let caller = auth::authenticate(app, request).await;
        let caller = caller.or_else(|error| if error.code() == Code::Unavailable { Err(error) } else { Ok(None) })?;
        caller
            .filter(|it| it.source_workspaces().contains(&grant.workspace) && it.sees(grant.image))
            .ok_or_else(refused)?;
    }
    let public = grant.published.then_some([
        (CACHE_CONTROL, "public, max-age=60"),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (RESOURCE_POLICY, "cross-origin"),
    ]);
    let tag = format!("\"{name}-{}\"", part as u8);
    if is_cached(&request.headers, &tag) {
        return Ok((StatusCode::NOT_MODIFIED, public, [(ETAG, tag)], ()).into_response());
    }

    let blob = app.store.blobs().stream(&name, part, request.method == Method::HEAD).await?.ok_or_else(refused)?;
    let format = if part == Part::Source { Format::from_extension(name.extension()) } else { Some(Format::Jpeg) };
    let headers = [
        (CONTENT_TYPE, format.ok_or_else(ApiError::internal)?.media_type().to_owned()),
        (CONTENT_LENGTH, blob.size.to_string()),
        (LAST_MODIFIED, blob.modified.format("%a, %d %b %Y %H:%M:%S GMT").to_string()),
        (ETAG, tag),
        (ACCEPT_RANGES, "none".to_owned()),
    ];
    Ok((public, headers, Body::from_stream(blob.body)).into_response())
}

/// The same whether the image is private or does not exist.
fn refused() -> ApiError {
    ApiError::missing("image")
}

/// Also for refusals, or a cache could keep one after the page is published.
async fn private_unless_published(mut response: Response) -> Response {
    let defaults = [
        (CACHE_CONTROL, "private, no-store"),
        (RESOURCE_POLICY, "same-origin"),
        (VARY, "Authorization, Cookie, X-Scribe-API-Key, X-Scribe-Workspace-ID"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
