//! Reads an answer's body without trusting its size.

use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use reqwest::Response;

#[derive(Debug, thiserror::Error)]
pub enum BodyError {
    #[error("the answer is over its limit")]
    TooLarge,
    #[error("the answer used up a shared budget")]
    OverBudget,
    #[error("the answer broke off")]
    Transport(#[from] reqwest::Error),
}

/// Bytes that several downloads share.
#[derive(Debug)]
pub struct ByteBudget(AtomicUsize);

impl ByteBudget {
    pub fn new(bytes: usize) -> Self {
        Self(AtomicUsize::new(bytes))
    }

    fn take(&self, bytes: usize) -> bool {
        self.0
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| {
                left.checked_sub(bytes)
            })
            .is_ok()
    }
}

/// The whole body, if it is at most `limit` bytes after decompression.
pub async fn read(response: Response, limit: usize) -> Result<Bytes, BodyError> {
    read_within(response, limit, None).await
}

pub(crate) async fn read_within(
    mut response: Response,
    limit: usize,
    budget: Option<&ByteBudget>,
) -> Result<Bytes, BodyError> {
    if response
        .content_length()
        .is_some_and(|declared| declared > limit as u64)
    {
        return Err(BodyError::TooLarge);
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(BodyError::TooLarge);
        }
        if budget.is_some_and(|budget| !budget.take(chunk.len())) {
            return Err(BodyError::OverBudget);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.into())
}
