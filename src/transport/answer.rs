//! Writes a reply or an error in the form that the caller asked for.

use std::{convert::Infallible, io::Write, panic::AssertUnwindSafe};

use async_stream::stream;
use axum::{
    Json,
    body::Body,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use futures::StreamExt;
use http::{HeaderMap, HeaderValue, header};
use scribe_proto::{Codec, ConnectError, Method, envelope};

use super::routes::{Messages, Reply};

/// A message up to this size is converted in less time than a move to another thread takes.
pub(super) const INLINE_BYTES: usize = 16 << 10;
/// A smaller answer fits one packet as it is.
const GZIP_FROM_BYTES: usize = 1400;

#[derive(Clone, Copy)]
pub(super) struct Format {
    pub method: &'static Method,
    pub codec: Codec,
    accepts_gzip: bool,
}

impl Format {
    pub fn negotiate(method: &'static Method, headers: &HeaderMap) -> Result<Self, ConnectError> {
        let text = |name| {
            headers
                .get(name)
                .and_then(|value| value.to_str().ok())
                .unwrap_or_default()
        };
        let media_type = text(header::CONTENT_TYPE)
            .split(';')
            .next()
            .unwrap_or_default()
            .trim();
        let content_type = |codec: Codec| codec.content_type(method.streaming);
        let codec = [Codec::Json, Codec::Binary]
            .into_iter()
            .find(|&one| media_type.eq_ignore_ascii_case(content_type(one)));
        let codec = codec.ok_or_else(|| {
            let (json, binary) = (content_type(Codec::Json), content_type(Codec::Binary));
            ConnectError::invalid_argument(format!("Content-Type must be {json} or {binary}"))
        })?;
        Ok(Self {
            method,
            codec,
            accepts_gzip: super::accepts_gzip(headers),
        })
    }

    pub async fn answer(self, reply: Reply) -> Result<Response, ConnectError> {
        match reply {
            Reply::One(message) => {
                convert(message.len() > INLINE_BYTES, move || self.unary(message)).await
            }
            Reply::Many(messages) => Ok(self.streamed(messages)),
        }
    }

    /// A stream carries its error in its last frame, under status 200.
    pub fn refuse(self, error: ConnectError) -> Response {
        if self.method.streaming {
            with_retry_after(
                self.response(envelope::end(Some(error.clone())).into()),
                &error,
            )
        } else {
            error_response(&error)
        }
    }

    fn unary(self, message: Bytes) -> Result<Response, ConnectError> {
        let body = self.codec.write(self.method.response(), message)?;
        if !self.accepts_gzip || body.len() < GZIP_FROM_BYTES {
            return Ok(self.response(body.into()));
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        let packed = encoder
            .write_all(&body)
            .and_then(|()| encoder.finish())
            .map_err(|_| ConnectError::internal())?;
        let mut response = self.response(packed.into());
        response
            .headers_mut()
            .insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        Ok(response)
    }

    fn streamed(self, messages: Messages) -> Response {
        let mut messages = AssertUnwindSafe(messages).catch_unwind();
        let frames = stream! {
            let error = loop {
                let Some(message) = messages.next().await else { break None };
                let message = message.unwrap_or_else(|_| Err(ConnectError::internal()));
                match message.and_then(|message| self.codec.write(self.method.response(), message)) {
                    Ok(message) => yield envelope::frame(0, &message),
                    Err(error) => break Some(error),
                }
            };
            yield envelope::end(error);
        };
        let mut response = self.response(Body::from_stream(frames.map(Ok::<_, Infallible>)));
        // Without it nginx holds frames back until its buffer is full.
        response
            .headers_mut()
            .insert("x-accel-buffering", HeaderValue::from_static("no"));
        response
    }

    fn response(self, body: Body) -> Response {
        (
            [(
                header::CONTENT_TYPE,
                self.codec.content_type(self.method.streaming),
            )],
            body,
        )
            .into_response()
    }
}

/// An error as Connect writes it, which plain HTTP routes use too.
pub fn error_response(error: &ConnectError) -> Response {
    with_retry_after(
        (error.code.http_status(), Json(error)).into_response(),
        error,
    )
}

fn with_retry_after(mut response: Response, error: &ConnectError) -> Response {
    if let Some(delay) = error.retry_after {
        response.headers_mut().insert(
            header::RETRY_AFTER,
            (delay.as_secs_f64().ceil() as u64).max(1).into(),
        );
    }
    response
}

/// Runs a conversion, off the async threads if it is `heavy`.
pub(super) async fn convert<T: Send + 'static>(
    heavy: bool,
    conversion: impl FnOnce() -> Result<T, ConnectError> + Send + 'static,
) -> Result<T, ConnectError> {
    if heavy {
        tokio::task::spawn_blocking(conversion)
            .await
            .unwrap_or_else(|_| Err(ConnectError::internal()))
    } else {
        conversion()
    }
}
