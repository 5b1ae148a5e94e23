//! A public answer that is compressed and tagged once, to be sent many times.

use std::{io::Write, sync::Arc};

use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use http::{HeaderMap, HeaderValue, StatusCode, header::*};
use sha2::{Digest, Sha256};

use crate::{
    error::{ApiError, Reply},
    transport::{accepts_gzip, is_cached},
};

pub struct Prepared {
    content_type: HeaderValue,
    plain: Encoded,
    gzip: Encoded,
}

struct Encoded {
    tag: HeaderValue,
    bytes: Bytes,
}

impl Prepared {
    /// Blocks.
    pub fn new(content_type: &str, body: Bytes) -> Reply<Arc<Self>> {
        let header = |text: &str| HeaderValue::try_from(text).map_err(|_| ApiError::internal());
        let digest = hex::encode(&Sha256::digest(&body)[..16]);
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let packed = encoder
            .write_all(&body)
            .and_then(|()| encoder.finish())
            .map_err(|_| ApiError::internal())?;
        Ok(Arc::new(Self {
            content_type: header(content_type)?,
            plain: Encoded {
                tag: header(&format!("\"{digest}\""))?,
                bytes: body,
            },
            gzip: Encoded {
                tag: header(&format!("\"{digest}-gzip\""))?,
                bytes: packed.into(),
            },
        }))
    }

    pub fn bytes(&self) -> usize {
        self.plain.bytes.len() + self.gzip.bytes.len()
    }

    pub fn answer(&self, request: &HeaderMap) -> Response {
        let gzip = accepts_gzip(request);
        let encoded = if gzip { &self.gzip } else { &self.plain };
        let tag = [(ETAG, encoded.tag.clone())];
        if is_cached(request, encoded.tag.as_bytes()) {
            return (StatusCode::NOT_MODIFIED, tag).into_response();
        }
        let content_type = [(CONTENT_TYPE, self.content_type.clone())];
        let encoding = gzip.then_some([(CONTENT_ENCODING, "gzip")]);
        (tag, content_type, encoding, encoded.bytes.clone()).into_response()
    }
}
