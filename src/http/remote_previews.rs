//! JPEG copies of imported images that a browser cannot show. They are made on request, and are never stored.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::Path,
    response::{IntoResponse, Response},
    routing::get,
};
use http::header::{CACHE_CONTROL, CONTENT_TYPE, VARY};
use scribe_actors::Error;
use scribe_document::geometry::Rotation;
use scribe_domain::Scope;
use scribe_imaging::{Format, Preview};
use scribe_store::images::Source;
use tokio::{sync::Semaphore, time::timeout};

use crate::{
    app::App,
    rpc::{ApiError, Call, Reply},
};

/// Each holds an image of up to 100 MiB.
const AT_ONCE: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/v1/item-images/{id}/previews/{file}", get(preview))
        .layer(Extension(Arc::new(Semaphore::new(AT_ONCE))))
}

async fn preview(
    call: Call,
    Extension(places): Extension<Arc<Semaphore>>,
    Path((image, file)): Path<(u64, String)>,
) -> Reply<Response> {
    call.principal.require(Scope::AnnotationsRead)?;
    let image = call.image(image).await?;
    let preview = Preview::ALL
        .into_iter()
        .find(|preview| preview.file_name(Rotation::NONE) == file)
        .filter(|_| matches!(image.source, Source::Remote(_)))
        .ok_or(ApiError::missing("image"))?;

    let _place = timeout(LONGEST_WAIT, places.acquire())
        .await
        .map_err(|_| Error::Busy)?;
    let actors = &call.app.actors;
    let display = actors.display_copy(&image).await?;
    let jpeg = match preview {
        Preview::Display => display,
        Preview::Thumb => {
            let copies = actors.imaging.ingest(display).await;
            copies.map_err(Error::from)?.thumb
        }
    };
    // The browser's own cache spares the source a download at every visit.
    let headers = [
        (CONTENT_TYPE, Format::Jpeg.media_type()),
        (CACHE_CONTROL, "private, max-age=86400"),
        (VARY, "Authorization, Cookie, X-Scribe-API-Key"),
    ];
    Ok((headers, jpeg).into_response())
}
