//! The fields of a request.

use std::time::Duration;

use axum::extract::{FromRequest, Multipart, Request, multipart::Field};
use bytes::Bytes;
use scribe_document::htr::{self, Hints, RefusalCode};
use scribe_domain::limits::{IMAGE_BYTES, MIB};
use scribe_engines::HandModel;
use serde::de::DeserializeOwned;

use crate::error::WorkerError;

const JSON_BYTES: usize = 4 * MIB;
pub(crate) const BODY_BYTES: usize = IMAGE_BYTES + HandModel::MAX_BYTES + 2 * JSON_BYTES;
const UPLOAD_TIME: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(crate) struct Form {
    pub image: Bytes,
    /// Empty for the default.
    pub model: String,
    pub hints: Hints,
    pub lines: Vec<htr::Line>,
    /// The file of a learnt hand, for the model [`htr::LEARNT`].
    weights: Bytes,
}

impl<S: Send + Sync> FromRequest<S> for Form {
    type Rejection = WorkerError;

    async fn from_request(request: Request, state: &S) -> Result<Self, WorkerError> {
        let multipart = Multipart::from_request(request, state)
            .await
            .map_err(|_| bad("send the request as multipart/form-data"))?;
        let late = |_| WorkerError::new(RefusalCode::Timeout, "the request did not arrive in time");
        tokio::time::timeout(UPLOAD_TIME, Self::read(multipart))
            .await
            .map_err(late)?
    }
}

impl Form {
    pub fn hand(&self) -> Option<Bytes> {
        (self.model == htr::LEARNT).then(|| self.weights.clone())
    }

    async fn read(mut multipart: Multipart) -> Result<Self, WorkerError> {
        let mut form = Self::default();
        while let Some(field) = multipart.next_field().await? {
            match field.name() {
                Some("image") => form.image = field.bytes().await?,
                Some("weights") => form.weights = field.bytes().await?,
                Some("model") => form.model = field.text().await?,
                Some("hints") => form.hints = json(field).await?,
                Some("lines") => form.lines = json(field).await?,
                _ => {}
            }
        }
        if form.image.is_empty() {
            return Err(bad("the file `image` is missing or empty"));
        }
        if form.lines.len() > htr::MAX_LINES {
            return Err(bad(format!(
                "send at most {} lines in one request",
                htr::MAX_LINES
            )));
        }
        Ok(form)
    }
}

async fn json<T: DeserializeOwned>(field: Field<'_>) -> Result<T, WorkerError> {
    let name = field.name().unwrap_or_default().to_owned();
    let bytes = field.bytes().await?;
    if bytes.len() > JSON_BYTES {
        return Err(bad(format!(
            "`{name}` is larger than {} MiB",
            JSON_BYTES / MIB
        )));
    }
    serde_json::from_slice(&bytes).map_err(|error| {
        bad(format!(
            "`{name}` is not the expected JSON, at line {}, column {}",
            error.line(),
            error.column()
        ))
    })
}

fn bad(message: impl Into<String>) -> WorkerError {
    WorkerError::new(RefusalCode::BadRequest, message)
}
