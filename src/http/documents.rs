//! `PUT /v1/documents/<idempotency key>`: a whole volume as one streamed body, which no RPC could carry.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::{Body, HttpBody},
    extract::{Path, Query, rejection::QueryRejection},
    routing::put,
};
use futures::{StreamExt, stream::BoxStream};
use scribe_actors::{Error, ingest::DocumentUpload};
use scribe_proto::{Rpc, rpc};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::{
    app::App,
    rpc::{ApiError, Call, Reply},
};

const STALL: Duration = Duration::from_secs(30);
/// A slower sender would hold its place for days.
const LEAST_BYTES_PER_SECOND: f64 = 32_000.0;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/v1/documents/{key}", put(receive))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    name: String,
    collection: String,
    context_id: u64,
    ignore_existing_ocr: bool,
    metadata: String,
    external_reference_id: String,
    /// Read with the credentials.
    #[serde(rename = "workspace_id")]
    _workspace: String,
}

async fn receive(
    call: Call,
    Path(key): Path<String>,
    options: Result<Query<Options>, QueryRejection>,
    body: Body,
) -> Reply<Json<Value>> {
    call.principal.permit(&rpc::StartUploadBatch::POLICY)?;
    let Query(options) =
        options.map_err(|refusal| ApiError::invalid_argument(refusal.body_text()))?;
    let size = body.size_hint().exact().ok_or(ApiError::invalid_argument(
        "send the file with a Content-Length",
    ))?;
    for (name, value, most) in [
        ("the key", &key, 256),
        ("external_reference_id", &options.external_reference_id, 512),
    ] {
        if value.contains('\0') || value.chars().count() > most {
            return Err(ApiError::invalid_argument(format!(
                "{name} has at most {most} characters, and no NUL"
            )));
        }
    }
    let intake = call.intake(
        key,
        options.context_id,
        options.metadata,
        options.external_reference_id,
        &options.collection,
    )?;
    let upload = DocumentUpload {
        intake,
        name: options.name,
        keep_text: !options.ignore_existing_ocr,
        size,
    };
    // A task of its own, so that a caller who hangs up frees the key at once.
    let received =
        tokio::spawn(async move { call.app.actors.receive_document(upload, paced(body)).await });
    let received = received.await.map_err(|_| ApiError::internal())??;
    Ok(Json(
        json!({ "itemId": received.item, "pages": received.pages }),
    ))
}

fn paced(body: Body) -> BoxStream<'static, Result<bytes::Bytes, Error>> {
    let mut chunks = body.into_data_stream();
    Box::pin(async_stream::try_stream! {
        let mut earned = Instant::now();
        while let Some(chunk) = timeout_at(earned.min(Instant::now()) + STALL, chunks.next()).await.map_err(|_| Error::TooSlow("the file arrived too slowly".into()))? {
            let chunk = chunk.map_err(|_| Error::Invalid("the file was cut off".into()))?;
            earned += Duration::from_secs_f64(chunk.len() as f64 / LEAST_BYTES_PER_SECOND);
            yield chunk;
        }
    })
}
