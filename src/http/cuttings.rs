//! Small pictures of a part of a page, such as the line of a search hit, for those who may see its image.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::Path,
    response::{IntoResponse, Response},
    routing::get,
};
use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use scribe_actors::Error;
use scribe_document::geometry::{CanvasSpace, Rect};
use scribe_domain::Scope;
use scribe_imaging::Format;
use scribe_store::images::Source;
use tokio::{sync::Semaphore, time::timeout};

use super::cache::{Cache, Key, Scan};
use crate::{
    app::App,
    rpc::{ApiError, Call, Reply, items::view::image_url},
};

/// Each holds an image of up to 100 MiB.
const AT_ONCE: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Apart, so that a slow server elsewhere does not hold up uploaded pages.
struct Places {
    uploads: Semaphore,
    remote: Semaphore,
}

pub fn routes() -> Router<Arc<App>> {
    let places = Places {
        uploads: Semaphore::new(AT_ONCE),
        remote: Semaphore::new(AT_ONCE),
    };
    Router::new()
        .route("/v1/item-images/{id}/cuttings/{file}", get(cutting))
        .layer(Extension(Arc::new(places)))
}

async fn cutting(
    call: Call,
    Extension(cache): Extension<Cache>,
    Extension(places): Extension<Arc<Places>>,
    Path((image, file)): Path<(u64, String)>,
) -> Reply<Response> {
    call.principal.require(Scope::AnnotationsRead)?;
    let (image, actors) = (call.image(image).await?, &call.app.actors);
    let part = named_box(&file).ok_or(ApiError::invalid_argument(
        "a cutting is named by its box in whole Canvas pixels, as in 40,100,800,60.jpg",
    ))?;
    let part = part.clamped(image.size);
    let scan = Scan {
        image: image.key.image,
        source: image_url(&image.source),
        turn: image.turn,
        size: [image.size.width, image.size.height],
    };
    let key = Key::Cutting(scan.clone(), part.xywh());
    let cut = async {
        let places = match image.source {
            Source::Upload(_) => &places.uploads,
            Source::Remote(_) => &places.remote,
        };
        let _place = timeout(LONGEST_WAIT, places.acquire())
            .await
            .map_err(|_| Error::Busy)?;
        let load = async { Ok(actors.display_copy(&image).await?) };
        let display = cache.get_or_load(Key::DisplayCopy(scan), Bytes::len, load);
        let jpeg = actors.imaging.cut(display.await?, image.size, part).await;
        Ok(jpeg.map_err(Error::from)?)
    };
    let jpeg = cache.get_or_load(key, Bytes::len, cut).await?;
    let headers = [
        (CONTENT_TYPE, Format::Jpeg.media_type()),
        (CACHE_CONTROL, "private, no-store"),
    ];
    Ok((headers, jpeg).into_response())
}

fn named_box(file: &str) -> Option<Rect<CanvasSpace>> {
    let numbers = file.strip_suffix(".jpg")?.split(',');
    let numbers: Vec<u32> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let [x, y, width, height] = numbers.try_into().ok()?;
    Some(Rect::new(x, y, width, height))
}
