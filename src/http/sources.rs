//! The bytes of uploads and their previews. This is no Image API: a request for a range gets the whole object, so
//! that an image server's many small reads cannot each become a whole read of the blob store.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{Path, State},
    middleware::map_response,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use bytes::{Bytes, BytesMut};
use futures::TryStreamExt;
use http::{HeaderName, HeaderValue, Method, StatusCode, header::*, request::Parts};
use scribe_document::{geometry::Rotation, presentation::DisplayService};
use scribe_domain::{Patches, UploadName};
use scribe_imaging::{Format, Preview};
use scribe_proto::Code;
use scribe_store::{
    blobs::Part,
    publications::{self, Grant, clean_copies::Blanking},
};
use serde::Deserialize;

use super::{
    cache::{Cache, Key},
    downloads::while_allowed,
};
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
        .route(
            "/static/previews/{name}/{file}/{size}/info.json",
            get(display_info),
        )
        // Viewers spell its one size as `full`, as `max` or by its width.
        .route(
            "/static/previews/{name}/{file}/{size}/full/{scale}/0/default.jpg",
            get(preview),
        )
        .layer(map_response(private_unless_published))
}

async fn source(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    request: Parts,
) -> Reply<Response> {
    let access = admit(&app, &request, &name).await?;
    let is_original = access.name != access.public_name;
    match &access {
        Access {
            is_successor: false,
            is_member: true,
            ..
        } if is_original => serve(app, request, access, None).await,
        Access {
            is_successor: false,
            ..
        } if !is_original => serve(app, request, access, Some(Part::Source)).await,
        Access {
            is_member: true,
            name,
            ..
        } => Ok(Redirect::temporary(&name.path()).into_response()),
        Access { public_name, .. } => Ok((
            [
                (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
                (RESOURCE_POLICY, "cross-origin"),
            ],
            Redirect::temporary(&public_name.path()),
        )
            .into_response()),
    }
}

#[derive(Deserialize)]
struct PreviewPath {
    name: String,
    file: String,
}

async fn preview(
    State(app): State<Arc<App>>,
    Extension(cache): Extension<Cache>,
    Path(PreviewPath { name, file }): Path<PreviewPath>,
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
    let access = admit(&app, &request, &name).await?;
    let (public, upload) = (access.public(), &access.upload);
    if access.is_successor {
        let now = access
            .public_name
            .preview_path(&preview.file_name(Rotation::NONE));
        return Ok((public, Redirect::temporary(&now)).into_response());
    }
    let is_stored = async || {
        let blob = app.store.blobs().stream(upload, part, true).await?;
        Ok::<_, ApiError>(blob.ok_or_else(refused)?.size > 0)
    };
    if turn == Rotation::NONE && is_stored().await? {
        return serve(app, request, access, Some(part)).await;
    }
    let tag = format!("\"{}-{file}\"", access.public_name);
    if is_cached(&request.headers, &tag) {
        return Ok((StatusCode::NOT_MODIFIED, public, [(ETAG, tag)], ()).into_response());
    }
    let make = async { Ok(app.actors.preview(upload, preview, turn).await?) };
    let jpeg = cache
        .get_or_load(Key::MadePreview(upload.clone(), file), Bytes::len, make)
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

async fn display_info(
    State(app): State<Arc<App>>,
    Path((name, file, size)): Path<(String, String, String)>,
    request: Parts,
) -> Reply<Response> {
    let is_display = Rotation::ALL
        .into_iter()
        .any(|turn| Preview::Display.file_name(turn) == file);
    let service = DisplayService::parse(&size)
        .filter(|_| is_display)
        .ok_or_else(refused)?;
    let access = admit(&app, &request, &name).await?;
    let origin = app.public_url.as_str().trim_end_matches('/');
    let info = service.info(
        &format!("{origin}/static/previews/{name}/{file}"),
        Preview::Display.size(service.canvas.cast()),
    );
    Ok((access.public(), Json(info)).into_response())
}

struct Access {
    /// The one that was asked for, or else the upload that has taken its place on its page.
    name: UploadName,
    is_successor: bool,
    upload: UploadName,
    public_name: UploadName,
    blanking: Blanking,
    is_published: bool,
    /// Not looked into where anyone may read what was asked for.
    is_member: bool,
}

impl Access {
    /// The headers of a published image.
    fn public(&self) -> Option<[(HeaderName, &'static str); 3]> {
        self.is_published.then_some([
            (CACHE_CONTROL, "public, max-age=60"),
            (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (RESOURCE_POLICY, "cross-origin"),
        ])
    }
}

async fn admit(app: &App, request: &Parts, name: &str) -> Reply<Access> {
    let asked: UploadName = name
        .parse()
        .ok()
        .filter(|_| request.uri.query().is_none())
        .ok_or_else(refused)?;
    let db = app.store.pool();
    let (mut grant, name) = match publications::grant(db, &asked).await? {
        Some(grant) => (grant, asked.clone()),
        None => {
            let now = publications::successor(db, &asked)
                .await?
                .ok_or_else(refused)?;
            (
                publications::grant(db, &now).await?.ok_or_else(refused)?,
                now,
            )
        }
    };
    let is_open = grant.published && grant.public_name.as_ref() == Some(&name);
    let is_member = !is_open && is_member(app, request, &grant).await?;
    if !grant.published && !is_member {
        return Err(refused());
    } else if !is_member {
        app.require_open().await?;
    }
    if grant.public_name.is_none() {
        app.actors
            .make_clean_copy(grant.workspace, &grant.upload)
            .await?;
        grant = publications::grant(db, &name).await?.ok_or_else(refused)?;
    }
    let (public_name, blanking) = grant.public_name.zip(grant.blanking).ok_or_else(refused)?;
    Ok(Access {
        is_successor: name != asked,
        name,
        upload: grant.upload,
        public_name,
        blanking: blanking.0,
        is_published: grant.published,
        is_member,
    })
}

async fn is_member(app: &App, request: &Parts, grant: &Grant) -> Reply<bool> {
    match app.authenticate(request).await {
        Err(error) if error.code() == Code::Unavailable => Err(error),
        caller => Ok(caller.ok().flatten().is_some_and(|it| {
            it.source_workspaces().contains(&grant.workspace) && it.sees(grant.image)
        })),
    }
}

/// The clean copy of a part, or with `None` the upload as it came, which no cache may share.
async fn serve(
    app: Arc<App>,
    request: Parts,
    access: Access,
    clean: Option<Part>,
) -> Reply<Response> {
    let (public, part) = (clean.and(access.public()), clean.unwrap_or(Part::Source));
    let Access {
        name,
        upload,
        public_name,
        blanking,
        ..
    } = access;
    let tag = format!(
        "\"{}-{}\"",
        if clean.is_some() {
            &public_name
        } else {
            &upload
        },
        part as u8
    );
    if is_cached(&request.headers, &tag) {
        return Ok((StatusCode::NOT_MODIFIED, public, [(ETAG, tag)], ()).into_response());
    }

    let blob = app
        .store
        .blobs()
        .stream(&upload, part, request.method == Method::HEAD)
        .await?
        .ok_or_else(refused)?;
    let format = if part == Part::Source {
        Format::from_extension(upload.extension())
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
    let patches = match clean {
        Some(Part::Source) => blanking.source,
        Some(Part::Display) => blanking.display,
        Some(Part::Thumb) | None => Patches::default(),
    };
    let mut offset = 0;
    let body = blob.body.err_into().map_ok(move |piece| {
        let mut piece = BytesMut::from(piece);
        patches.apply(offset, &mut piece);
        offset += piece.len();
        piece.freeze()
    });
    let request = Arc::new(request);
    let may_go_on = move || {
        let (app, request, name) = (app.clone(), request.clone(), name.clone());
        async move {
            let now = admit(&app, &request, name.as_str()).await?;
            (clean.is_some() || now.is_member)
                .then_some(())
                .ok_or_else(refused)
        }
    };
    Ok((public, headers, while_allowed(body, may_go_on)).into_response())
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
