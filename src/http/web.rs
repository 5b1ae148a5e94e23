//! The browser app, which `build.rs` builds. Its security headers are the guard's.

use std::sync::{Arc, LazyLock};

use axum::{
    Router,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{HeaderMap, StatusCode, header::*};
use rust_embed::Embed;
use tower_http::compression::{
    CompressionLayer, DefaultPredicate, Predicate, predicate::NotForContentType,
};

use crate::app::App;

#[derive(Embed)]
#[folder = "$SCRIBE_WEB_FILES"]
struct Files;

const INDEX: &str = "index.html";
/// The addresses that the app's own router knows.
const SCREENS: [&str; 8] = [
    "/",
    "/editor",
    "/items/{id}",
    "/search",
    "/set-password",
    "/settings",
    "/settings/{section}",
    "/sign-in",
];

pub fn routes() -> Router<Arc<App>> {
    let screens = SCREENS.iter().fold(Router::new(), |router, path| {
        router.route(path, get(async || file(INDEX)))
    });
    Files::iter()
        .fold(screens, |router, name| {
            router.route(
                &format!("/{name}"),
                get(move || std::future::ready(file(&name))),
            )
        })
        .fallback(not_found)
        .layer(
            CompressionLayer::new()
                .compress_when(DefaultPredicate::new().and(NotForContentType::const_new("font/"))),
        )
}

/// The tags that load the public site's styles and script, whose names only the build knows.
pub fn site_assets() -> &'static str {
    static TAGS: LazyLock<String> = LazyLock::new(|| {
        let file = Files::get("site.html").map(|file| file.data);
        String::from_utf8_lossy(&file.unwrap_or_default()).into_owned()
    });
    &TAGS
}

fn file(name: &str) -> Response {
    let Some(file) = Files::get(name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // The name of an asset holds the hash of its content. The index names the assets, so it is asked for each time.
    let caching = if name.starts_with("assets/") {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    (
        [
            (CONTENT_TYPE, file.metadata.mimetype()),
            (CACHE_CONTROL, caching),
        ],
        file.data,
    )
        .into_response()
}

/// A person gets the app's own page for a wrong address.
async fn not_found(headers: HeaderMap) -> Response {
    let wants_page = headers
        .get(ACCEPT)
        .is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
    (
        StatusCode::NOT_FOUND,
        if wants_page {
            file(INDEX)
        } else {
            ().into_response()
        },
    )
        .into_response()
}
