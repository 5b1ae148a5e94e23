//! The bytes of uploads and their previews. This is no Image API: a request for a range gets the whole object, so
//! that an image server's many small reads cannot each become a whole read of the blob store.

use std::sync::Arc;

use axum::{
    Extension, Router,
    body::Body,
    extract::{Path, State},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use bytes::Bytes;
use http::{HeaderName, HeaderValue, Method, StatusCode, header::*, request::Parts};
use scribe_document::geometry::Rotation;
use scribe_domain::UploadName;
use scribe_imaging::{Format, Preview};
use scribe_proto::Code;
use scribe_store::{blobs::Part, publications};

use super::cache::{Cache, Key};
use crate::{
    app::App,
    rpc::{ApiError, Reply},
    transport::is_cached,
};

const RESOURCE_POLICY: HeaderName = HeaderName::from_static("cross-origin-resource-policy");

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/static/uploads/{name}", get(source))
        .route("/static/previews/{name}/{file}", get(preview))
        .layer(map_response(private_unless_published))
}

async fn source(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    request: Parts,
) -> Reply<Response> {
    let Access {
        name,
        public,
        successor,
    } = admit(&app, &request, &name).await?;
    match successor {
        Some(now) => Ok((public, Redirect::temporary(&now.path())).into_response()),
        None => serve(&app, &request, &name, Part::Source, public).await,
    }
}

async fn preview(
    State(app): State<Arc<App>>,
    Extension(cache): Extension<Cache>,
    Path((name, file)): Path<(String, String)>,
    request: Parts,
) -> Reply<Response> {
    let previews = [
        (Preview::Display, Part::Display),
        (Preview::Thumb, Part::Thumb),
    ];
    let mut all = previews
        .into_iter()
        .flat_map(|(preview, part)| Rotation::ALL.map(|turn| (preview, part, turn)));
    let (preview, part, turn) = all
        .find(|&(preview, _, turn)| preview.file_name(turn) == file)
        .ok_or_else(refused)?;
    let Access {
        name,
        public,
        successor,
    } = admit(&app, &request, &name).await?;
    if let Some(now) = successor {
        return Ok((
            public,
            Redirect::temporary(&now.preview_path(&preview.file_name(Rotation::NONE))),
        )
            .into_response());
    } else if turn == Rotation::NONE {
        return serve(&app, &request, &name, part, public).await;
    }
    let tag = format!("\"{name}-{file}\"");
    if is_cached(&request.headers, &tag) {
        return Ok((StatusCode::NOT_MODIFIED, public, [(ETAG, tag)], ()).into_response());
    }
    // Only the upright previews are stored.
    let make = async {
        let upright = app.store.blobs().read(&name, part).await?;
        Ok::<_, ApiError>(
            app.actors
                .imaging
                .turn(upright, turn)
                .await
                .map_err(scribe_actors::Error::from)?,
        )
    };
    let jpeg = cache
        .get_or_load(Key::TurnedPreview(name.clone(), file), Bytes::len, make)
        .await?;
    Ok((
        public,
        [
            (CONTENT_TYPE, Format::Jpeg.media_type()),
            (ETAG, &tag),
            (ACCEPT_RANGES, "none"),
        ],
        jpeg,
    )
        .into_response())
}

/// The headers of a published image.
type Public = Option<[(HeaderName, &'static str); 3]>;

struct Access {
    name: UploadName,
    public: Public,
    /// The file that has taken this one's place on its page. Leave to read that one was asked for instead.
    successor: Option<UploadName>,
}

async fn admit(app: &App, request: &Parts, name: &str) -> Reply<Access> {
    let name: UploadName = name
        .parse()
        .ok()
        .filter(|_| request.uri.query().is_none())
        .ok_or_else(refused)?;
    let db = app.store.pool();
    let (grant, successor) = match publications::grant(db, &name).await? {
        Some(grant) => (grant, None),
        None => {
            let now = publications::successor(db, &name)
                .await?
                .ok_or_else(refused)?;
            (
                publications::grant(db, &now).await?.ok_or_else(refused)?,
                Some(now),
            )
        }
    };
    if !grant.published {
        let caller = app.authenticate(request).await;
        let caller = caller.or_else(|error| {
            if error.code() == Code::Unavailable {
                Err(error)
            } else {
                Ok(None)
            }
        })?;
        caller
            .filter(|it| it.source_workspaces().contains(&grant.workspace) && it.sees(grant.image))
            .ok_or_else(refused)?;
    }
    let public = grant.published.then_some([
        (CACHE_CONTROL, "public, max-age=60"),
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (RESOURCE_POLICY, "cross-origin"),
    ]);
    Ok(Access {
        name,
        public,
        successor,
    })
}

async fn serve(
    app: &App,
    request: &Parts,
    name: &UploadName,
    part: Part,
    public: Public,
) -> Reply<Response> {
    let tag = format!("\"{name}-{}\"", part as u8);
    if is_cached(&request.headers, &tag) {
        return Ok((StatusCode::NOT_MODIFIED, public, [(ETAG, tag)], ()).into_response());
    }

    let blob = app
        .store
        .blobs()
        .stream(name, part, request.method == Method::HEAD)
        .await?
        .ok_or_else(refused)?;
    let format = if part == Part::Source {
        Format::from_extension(name.extension())
    } else {
        Some(Format::Jpeg)
    };
    let headers = [
        (
            CONTENT_TYPE,
            format
                .ok_or_else(ApiError::internal)?
                .media_type()
                .to_owned(),
        ),
        (CONTENT_LENGTH, blob.size.to_string()),
        (
            LAST_MODIFIED,
            blob.modified
                .format("%a, %d %b %Y %H:%M:%S GMT")
                .to_string(),
        ),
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
        (
            VARY,
            "Authorization, Cookie, X-Scribe-API-Key, X-Scribe-Workspace-ID",
        ),
    ];
    for (name, value) in defaults {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}
