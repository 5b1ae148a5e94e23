//! `/presentation/v3/`: what is published, for anyone. No credential is read here, so none can widen it.

mod published;
mod search;

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::State,
    middleware::map_response,
    response::{IntoResponse, Response},
    routing::get,
};

use http::{HeaderMap, HeaderValue, StatusCode, Uri, header::*};
use scribe_document::{
    page::CONTEXT_DOCUMENT,
    presentation::{CollectionId, Resource},
};

use super::{cache::Cache, public::nothing_published, recent::Repeatable};
use crate::{app::App, rpc::Reply};

const PREFIX: &str = "/presentation/v3/";

pub fn routes() -> Router<Arc<App>> {
    let preflight = (
        StatusCode::NO_CONTENT,
        [
            (ACCESS_CONTROL_ALLOW_METHODS, "GET, HEAD, OPTIONS"),
            (ACCESS_CONTROL_ALLOW_HEADERS, "*"),
            (ACCESS_CONTROL_MAX_AGE, "86400"),
        ],
    );
    let context = get(([(CONTENT_TYPE, "application/ld+json")], CONTEXT_DOCUMENT));
    Router::new()
        .route(
            "/presentation/v3/context.json",
            context.options(preflight.clone()),
        )
        .route("/presentation/v3/{*path}", get(read).options(preflight))
        .layer(map_response(open_to_all))
}

async fn read(
    State(app): State<Arc<App>>,
    Extension(cache): Extension<Cache>,
    uri: Uri,
    request: HeaderMap,
) -> Reply<Response> {
    let path = uri
        .path()
        .strip_prefix(PREFIX)
        .ok_or_else(nothing_published)?;
    let public = if let Some(resource) = Resource::parse(path) {
        cache.resource(&app, resource).await?
    } else if let Some(collection) = CollectionId::parse(path) {
        cache.collection(&app, collection).await?
    } else {
        let answer = search::answer(&app, path, uri.query().unwrap_or_default());
        return Ok(Json(answer.await?).into_response());
    };
    let public = public.ok_or_else(nothing_published)?;
    Ok(Repeatable::answer(public, &request))
}

/// Caches must ask again each time, so that a withdrawal reaches readers at once. The ETag makes that cheap.
async fn open_to_all(mut response: Response) -> Response {
    let always = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_EXPOSE_HEADERS, "ETag"),
        (CACHE_CONTROL, "public, no-cache"),
        (VARY, "Accept-Encoding"),
        (CONTENT_SECURITY_POLICY, "sandbox"),
    ];
    response
        .headers_mut()
        .extend(always.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
