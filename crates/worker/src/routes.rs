//! The worker protocol over HTTP. A client that disconnects drops its handler, which stops its engine.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Query, Request, State},
    http::{HeaderMap, header},
    middleware::{Next, from_fn_with_state},
    response::Response,
    routing::{get, post},
};
use scribe_document::htr::{self, RefusalCode, route};
use secrecy::ExposeSecret;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use crate::{
    Options,
    engines::Engines,
    error::WorkerError,
    form::{BODY_BYTES, Form},
    learning::{self, School},
};

/// Requests admitted for each page that can be read at once. Each holds its body in memory while it waits.
const QUEUE_DEPTH: usize = 8;

type Reply<T> = Result<Json<T>, WorkerError>;
type Shared = State<Arc<Engines>>;

pub fn router(options: Options) -> Router {
    let places = Arc::new(Semaphore::new(options.concurrency.get() * QUEUE_DEPTH));
    let engines = Arc::new(Engines::new(&options));
    let school = School::new(engines.clone(), places.clone(), options.timeout);
    let token = options
        .token
        .as_ref()
        .map(|token| digest(token.expose_secret()));
    Router::new()
        .route(route::SEGMENT_V1, post(segment_v1))
        .route(route::TRANSCRIBE_V1, post(transcribe))
        .route(route::OCR_V1, post(ocr))
        .route(route::SEGMENT_V2, post(segment))
        .route(route::LINES, post(lines))
        .route_layer(from_fn_with_state(places, admit))
        .route(
            route::LEARN,
            post(learning::learn).with_state(Arc::new(school)),
        )
        .route(route::CAPABILITIES, get(capabilities))
        .route(route::MODELS, get(models))
        .route_layer(from_fn_with_state(token, authenticate))
        .route("/livez", get(async || "ok"))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .with_state(engines)
}

/// Tokens are compared by digest, so that the time taken says nothing about the token.
fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

async fn authenticate(
    State(token): State<Option<[u8; 32]>>,
    request: Request,
    next: Next,
) -> Result<Response, WorkerError> {
    let credential = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = credential
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| digest(token));
    if token.is_some() && given != token {
        return Err(WorkerError::new(
            RefusalCode::Unauthenticated,
            "send the worker's token as a bearer token",
        ));
    }
    Ok(next.run(request).await)
}

async fn admit(
    State(places): State<Arc<Semaphore>>,
    request: Request,
    next: Next,
) -> Result<Response, WorkerError> {
    let _place = places
        .try_acquire()
        .map_err(|_| WorkerError::new(RefusalCode::Busy, "the worker's queue is full"))?;
    Ok(next.run(request).await)
}

async fn segment_v1(State(engines): Shared, form: Form) -> Reply<htr::Segments> {
    let provenance = engines.provenance(&form.model)?;
    Ok(Json(htr::Segments::new(
        &engines.page(&form).await?,
        &provenance.provider,
    )))
}

async fn transcribe(State(engines): Shared, form: Form) -> Reply<htr::Transcription> {
    let htr::Provenance { provider, model } = engines.provenance(&form.model)?;
    Ok(Json(htr::Transcription {
        provider,
        model,
        text: engines.crop(&form).await?,
    }))
}

async fn ocr(State(engines): Shared, form: Form) -> Reply<htr::Ocr> {
    let provenance = engines.provenance(&form.model)?;
    Ok(Json(htr::Ocr::new(&engines.page(&form).await?, provenance)))
}

async fn segment(State(engines): Shared, headers: HeaderMap, form: Form) -> Reply<htr::Page> {
    let provenance = engines.provenance(&form.model)?;
    let page = htr::Page::new(&engines.page(&form).await?, provenance);
    Ok(Json(match headers.contains_key(htr::TABLES_HEADER) {
        true => page,
        false => page.without_grids(),
    }))
}

async fn lines(State(engines): Shared, form: Form) -> Reply<htr::Lines> {
    let provenance = engines.provenance(&form.model)?;
    if form.lines.is_empty() {
        return Err(WorkerError::new(
            RefusalCode::BadRequest,
            "`lines` is missing or empty",
        ));
    }
    Ok(Json(htr::Lines {
        provenance,
        lines: engines
            .lines(&form)
            .await?
            .iter()
            .map(htr::Line::from)
            .collect(),
    }))
}

#[derive(Deserialize)]
struct Chosen {
    #[serde(default)]
    model: String,
}

async fn capabilities(
    State(engines): Shared,
    Query(chosen): Query<Chosen>,
) -> Reply<htr::Capabilities> {
    engines.capabilities(&chosen.model).map(Json)
}

async fn models(State(engines): Shared) -> Reply<htr::Catalog> {
    Ok(Json(engines.catalog().await))
}
