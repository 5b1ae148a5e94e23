//! Reads a request's body within its limits of size, time and shared memory.

use std::{io::Read, sync::Arc, time::Duration};

use axum::body::{Body, BodyDataStream, HttpBody};
use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use futures::StreamExt;
use http::{HeaderMap, header, request::Parts};
use scribe_domain::limits::{IMAGE_BYTES, MIB};
use scribe_proto::{Code, ConnectError, Policy, envelope};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout, timeout_at},
};

use super::{
    answer::{Format, INLINE_BYTES, convert},
    limits::Limits,
};

/// A body this small costs less than its connection does, and needs no room in the budget.
const FREE_BYTES: usize = 16 << 10;
/// A slower sender would hold its room for hours.
const LEAST_BYTES_PER_SECOND: f64 = 32_000.0;
const LINGER: Duration = Duration::from_secs(10);

/// Memory for bodies, in separate lanes: neither strangers nor a burst of uploads can hold up a save.
pub(super) struct Budget {
    uploads: Lane,
    ordinary: Lane,
    anonymous: Lane,
    wait: Duration,
}

struct Lane {
    free: Arc<Semaphore>,
    bytes: usize,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        let lane = |bytes| Lane {
            free: Arc::new(Semaphore::new(bytes)),
            bytes,
        };
        Self {
            uploads: lane(limits.body_budget),
            ordinary: lane(limits.body_budget / 2),
            anonymous: lane(16 * MIB),
            wait: limits.budget_wait,
        }
    }

    async fn take(
        &self,
        policy: &Policy,
        bytes: usize,
    ) -> Result<OwnedSemaphorePermit, ConnectError> {
        let lane = match policy {
            Policy {
                anonymous: true, ..
            } => &self.anonymous,
            Policy {
                body_bytes: IMAGE_BYTES..,
                ..
            } => &self.uploads,
            _ => &self.ordinary,
        };
        // A body larger than its whole lane gets the lane to itself.
        let permits = if bytes <= FREE_BYTES {
            0
        } else {
            bytes.min(lane.bytes) as u32
        };
        let room = timeout(self.wait, lane.free.clone().acquire_many_owned(permits)).await;
        room.ok().and_then(Result::ok).ok_or_else(|| {
            ConnectError::new(
                Code::ResourceExhausted,
                "the server is busy with other large requests; try again",
            )
            .with_retry_after(Duration::from_secs(2))
        })
    }
}

/// A body that has not been read to its end.
pub(super) struct Incoming {
    chunks: Option<BodyDataStream>,
    declared_bytes: Option<usize>,
    /// With `Expect: 100-continue` a caller sends nothing until it is asked to.
    waits_to_send: bool,
}

impl Incoming {
    pub fn new(head: &Parts, body: Body) -> Self {
        Self {
            declared_bytes: body
                .size_hint()
                .exact()
                .map(|bytes| bytes.try_into().unwrap_or(usize::MAX)),
            chunks: Some(body.into_data_stream()),
            waits_to_send: head.headers.contains_key(header::EXPECT),
        }
    }

    /// The valid request in binary form, and its room in the budget.
    pub async fn read(
        mut self,
        headers: &HeaderMap,
        format: Format,
        budget: &Budget,
        patience: Duration,
    ) -> Result<(Bytes, OwnedSemaphorePermit), ConnectError> {
        let Format { method, codec, .. } = format;
        let policy = &method.policy;
        let gzip = match headers.get(if method.streaming {
            "connect-content-encoding"
        } else {
            "content-encoding"
        }) {
            Some(encoding) if encoding == "gzip" => true,
            Some(encoding) if encoding != "identity" => {
                return Err(ConnectError::new(
                    Code::Unimplemented,
                    "a body must be compressed with gzip, or not at all",
                ));
            }
            _ => false,
        };
        if self
            .declared_bytes
            .is_some_and(|bytes| bytes > policy.body_bytes)
        {
            return Err(too_large(policy));
        }
        let mut room = budget
            .take(
                policy,
                self.declared_bytes
                    .filter(|_| !gzip)
                    .unwrap_or(policy.body_bytes),
            )
            .await?;
        let body = self.receive(policy, patience).await?;
        let (body, gzip) = if method.streaming {
            unwrap_frame(body, gzip)?
        } else {
            (body, gzip)
        };
        // Connect has an empty message sent as it is, whatever its encoding is said to be.
        let gzip = gzip && !body.is_empty();
        convert(gzip || body.len() > INLINE_BYTES, move || {
            let request =
                codec.read_request(method, if gzip { inflate(&body, policy)? } else { body })?;
            drop(room.split(room.num_permits().saturating_sub(request.len())));
            Ok((request, room))
        })
        .await
    }

    async fn receive(
        &mut self,
        policy: &Policy,
        patience: Duration,
    ) -> Result<Bytes, ConnectError> {
        let start = Instant::now();
        let mut body = Vec::with_capacity(self.declared_bytes.unwrap_or_default());
        self.waits_to_send = false;
        while let Some(chunks) = &mut self.chunks {
            let earned =
                start + Duration::from_secs_f64(body.len() as f64 / LEAST_BYTES_PER_SECOND);
            match timeout_at(earned.min(Instant::now()) + patience, chunks.next()).await {
                Ok(Some(Ok(chunk))) if body.len() + chunk.len() > policy.body_bytes => {
                    return Err(too_large(policy));
                }
                Ok(Some(Ok(chunk))) => body.extend_from_slice(&chunk),
                Ok(Some(Err(_))) => {
                    return Err(ConnectError::new(Code::Canceled, "the request was cut off"));
                }
                Ok(None) => self.chunks = None,
                Err(_) => {
                    return Err(ConnectError::new(
                        Code::DeadlineExceeded,
                        "the request arrived too slowly",
                    ));
                }
            }
        }
        Ok(body.into())
    }
}

/// Closing on a caller who is still sending would show them a broken pipe instead of our refusal, so the rest of the
/// body is thrown away for a while.
impl Drop for Incoming {
    fn drop(&mut self) {
        if let Some(chunks) = self.chunks.take().filter(|_| !self.waits_to_send)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(timeout(
                LINGER,
                chunks.all(|chunk| std::future::ready(chunk.is_ok())),
            ));
        }
    }
}

/// The one message of a streaming call, and whether it is compressed.
fn unwrap_frame(body: Bytes, gzip: bool) -> Result<(Bytes, bool), ConnectError> {
    match envelope::head(&body) {
        Some((flags, length))
            if length == body.len() - envelope::HEAD_BYTES
                && (flags == 0 || (gzip && flags == envelope::COMPRESSED)) =>
        {
            Ok((
                body.slice(envelope::HEAD_BYTES..),
                flags == envelope::COMPRESSED,
            ))
        }
        _ => Err(ConnectError::invalid_argument(
            "a streaming call takes exactly one enveloped message",
        )),
    }
}

fn inflate(body: &[u8], policy: &Policy) -> Result<Bytes, ConnectError> {
    let mut plain = Vec::new();
    let read = MultiGzDecoder::new(body)
        .take(policy.body_bytes as u64 + 1)
        .read_to_end(&mut plain);
    read.map_err(|_| ConnectError::invalid_argument("the body is not valid gzip"))?;
    if plain.len() > policy.body_bytes {
        Err(too_large(policy))
    } else {
        Ok(plain.into())
    }
}

fn too_large(policy: &Policy) -> ConnectError {
    let limit = policy.body_bytes / MIB;
    ConnectError::new(
        Code::ResourceExhausted,
        format!("the request is larger than this RPC's limit of {limit} MiB"),
    )
}
