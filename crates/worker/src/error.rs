use axum::{
    Json,
    extract::multipart::MultipartError,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use scribe_document::htr::{Refusal, RefusalCode};
use scribe_domain::limits::{IMAGE_BYTES, MIB};
use scribe_engines::EngineError;
use scribe_imaging::ImageError;
use scribe_weights::Missing;

#[derive(Debug)]
pub(crate) struct WorkerError(Refusal);

impl WorkerError {
    pub fn new(code: RefusalCode, message: impl Into<String>) -> Self {
        Self(Refusal {
            code,
            message: message.into(),
        })
    }
}

impl From<ImageError> for WorkerError {
    fn from(error: ImageError) -> Self {
        let code = match error {
            ImageError::TooSlow(_) => RefusalCode::Timeout,
            _ if error.is_bad_input() => RefusalCode::UnreadableImage,
            _ => RefusalCode::Internal,
        };
        Self::new(code, error.to_string())
    }
}

impl From<Missing> for WorkerError {
    fn from(missing: Missing) -> Self {
        Self::new(RefusalCode::UnknownModel, missing.to_string())
    }
}

impl From<EngineError> for WorkerError {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Weights { .. } => Self::new(
                RefusalCode::UnknownModel,
                format!("{error}; `scribe models pull --force` replaces weights"),
            ),
            EngineError::TooManyLines(_) => {
                Self::new(RefusalCode::UnreadableImage, error.to_string())
            }
            EngineError::Unusable { .. } => Self::new(RefusalCode::UnknownModel, error.to_string()),
            EngineError::Unfit(_)
            | EngineError::TooFewLessons { .. }
            | EngineError::TooManyLessons(_) => {
                Self::new(RefusalCode::BadRequest, error.to_string())
            }
            EngineError::Model(_) | EngineError::TemporaryFile(_) | EngineError::Stopped => {
                Self::new(RefusalCode::Internal, error.to_string())
            }
        }
    }
}

impl From<MultipartError> for WorkerError {
    fn from(error: MultipartError) -> Self {
        if error.status() == StatusCode::PAYLOAD_TOO_LARGE {
            Self::new(
                RefusalCode::TooLarge,
                format!("an image may be at most {} MiB", IMAGE_BYTES / MIB),
            )
        } else {
            Self::new(
                RefusalCode::BadRequest,
                "the multipart body is malformed or incomplete",
            )
        }
    }
}

impl From<std::io::Error> for WorkerError {
    fn from(error: std::io::Error) -> Self {
        Self::new(
            RefusalCode::Internal,
            format!("the engine could not run: {error}"),
        )
    }
}

impl IntoResponse for WorkerError {
    fn into_response(self) -> Response {
        use RefusalCode::*;
        let Self(refusal) = self;
        let (status, header) = match refusal.code {
            Unauthenticated => (
                StatusCode::UNAUTHORIZED,
                Some((header::WWW_AUTHENTICATE, "Bearer")),
            ),
            BadRequest => (StatusCode::BAD_REQUEST, None),
            TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            // Not 404, which tells a client to fall back to version 1.
            UnknownModel | MissingLanguage | UnreadableImage => {
                (StatusCode::UNPROCESSABLE_ENTITY, None)
            }
            Busy => (
                StatusCode::SERVICE_UNAVAILABLE,
                Some((header::RETRY_AFTER, "2")),
            ),
            Timeout => (StatusCode::GATEWAY_TIMEOUT, None),
            Internal => (StatusCode::INTERNAL_SERVER_ERROR, None),
        };
        if matches!(refusal.code, UnknownModel | Timeout | Internal) {
            tracing::warn!(cause = refusal.message, "a page was not read");
        }
        let mut response = (status, Json(refusal)).into_response();
        response
            .headers_mut()
            .extend(header.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
