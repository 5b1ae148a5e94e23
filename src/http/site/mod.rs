//! The public site. No credential is read here, so none can widen it.
//!
//! What it shows is rendered once for each version of its item or workspace, like the IIIF resources.

mod downloads;
mod listings;
mod overview;
mod pages;
mod queues;
mod search;
mod visit;

use std::sync::Arc;

use axum::{
    Extension, Router,
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{HeaderMap, HeaderValue, Uri, header::*};
use queues::Queues;
use scribe_document::presentation::SiteAddress;
use scribe_proto::Code;
use scribe_store::publications::sites;
use visit::{HTML, Visit};

use super::{cache::Cache, public::nothing_published, web::site_assets};
use crate::{
    app::App,
    error::{ApiError, Reply},
};

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/site/{*path}", get(read))
        .route("/c/{*path}", get(read))
        .route("/i/{*path}", get(read))
        .route("/p/{*path}", get(read))
        .route("/robots.txt", get(robots))
        .layer(Extension(Arc::new(Queues::default())))
}

async fn read(
    State(app): State<Arc<App>>,
    Extension(cache): Extension<Cache>,
    Extension(queues): Extension<Arc<Queues>>,
    uri: Uri,
    request: HeaderMap,
) -> Response {
    let visit = Visit {
        app,
        cache,
        queues,
        uri,
        request,
    };
    let mut response = answer(&visit).await.unwrap_or_else(failure);
    // Caches must ask again each time, so that a withdrawal reaches readers at once.
    let always = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (CACHE_CONTROL, "public, no-cache"),
        (VARY, "Accept-Encoding"),
    ];
    let always = always.map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(always);
    response
}

/// What only a miss needs is boxed, so that a cached answer moves little memory.
async fn answer(visit: &Visit) -> Reply<Response> {
    use SiteAddress::*;
    let address = SiteAddress::parse(visit.uri.path()).ok_or_else(nothing_published)?;
    let query = visit.parameter("q");
    match address {
        Search(workspace) => Box::pin(search::results(visit, workspace)).await,
        Page(passage) if !query.is_empty() => Box::pin(search::on_page(visit, passage)).await,
        ItemFile(item, file) => Box::pin(downloads::of_item(visit, item, file)).await,
        PageFile(image, revision, file) => {
            Box::pin(downloads::of_page(visit, image, revision, file)).await
        }
        Front(id) => visit.cached(address, || listings::front(visit, id)).await,
        Sitemap(id) => visit.cached(address, || listings::sitemap(visit, id)).await,
        Logo(id) => visit.cached(address, || listings::logo(visit, id)).await,
        Collection(ref id) => {
            let render = || listings::collection(visit, id);
            visit.cached(address.clone(), render).await
        }
        Item(item) => visit.cached(address, || pages::item(visit, item)).await,
        Page(passage) => {
            let render = || pages::page(visit, passage, None);
            visit.cached(address, render).await
        }
        LineImage(image, line) => {
            let render = || pages::line_image(visit, image, line);
            visit.cached(address, render).await
        }
    }
}

/// The API's status and headers, with a page for a person.
fn failure(error: ApiError) -> Response {
    let (title, explanation) = match error.code() {
        Code::NotFound => (
            "Nothing is published at this address",
            "It may have been withdrawn, or the address may be mistyped.",
        ),
        Code::ResourceExhausted => ("The site is busy", "Please try again in a moment."),
        _ => ("This cannot be shown now", "Please try again later."),
    };
    let (mut head, _) = error.into_response().into_parts();
    head.headers.remove(CONTENT_LENGTH);
    head.headers
        .insert(CONTENT_TYPE, HeaderValue::from_static(HTML));
    let page = scribe_site::failure(site_assets(), title, explanation);
    Response::from_parts(head, Body::from(page))
}

async fn robots(State(app): State<Arc<App>>) -> Reply<String> {
    let open = sites::open(app.store.pool()).await?;
    Ok(scribe_site::robots(&app.actors.presenter, &open))
}
