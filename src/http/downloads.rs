//! Ends a download whose reader has lost the right to it.

use std::time::{Duration, Instant};

use axum::body::Body;
use bytes::Bytes;
use futures::Stream;

use crate::rpc::{ApiError, Reply};

const PERIOD: Duration = Duration::from_secs(1);

/// Asks before a piece whenever a second has passed. An error breaks the connection, so a file that is cut short never
/// looks whole.
pub(super) fn while_allowed<F: Future<Output = Reply<()>> + Send>(
    pieces: impl Stream<Item = Reply<impl Into<Bytes> + Send>> + Send + 'static,
    may_go_on: impl Fn() -> F + Send + 'static,
) -> Body {
    Body::from_stream(async_stream::stream! {
        let mut asked = Instant::now();
        for await piece in pieces {
            if asked.elapsed() >= PERIOD {
                let answer = may_go_on();
                if let Err(refusal) = answer.await {
                    yield Err::<Bytes, ApiError>(refusal);
                    return;
                }
                asked = Instant::now();
            }
            yield piece.map(Into::into);
        }
    })
}
