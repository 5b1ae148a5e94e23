//! A public answer that is compressed and tagged once, to be sent many times.

use std::{io::Write, sync::Arc};

use axum::response::Response;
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

    /// With `headers` beside its own.
    pub fn answer(&self, request: &HeaderMap, mut headers: HeaderMap) -> Response {
        let gzip = accepts_gzip(request);
        let encoded = if gzip { &self.gzip } else { &self.plain };
        headers.insert(ETAG, encoded.tag.clone());
        let mut response = Response::default();
        if is_cached(request, encoded.tag.as_bytes()) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
        } else {
            headers.insert(CONTENT_TYPE, self.content_type.clone());
            if gzip {
                headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
            }
            *response.body_mut() = encoded.bytes.clone().into();
        }
        *response.headers_mut() = headers;
        response
    }
}
