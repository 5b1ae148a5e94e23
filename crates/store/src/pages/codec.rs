//! Pages as compressed bytes.

use scribe_document::page::{Canvas, Page};

use crate::{Error, Result};

/// A page is mostly repetition, so the quickest level already shrinks it tenfold.
const LEVEL: i32 = 1;
const CORRUPT: Error = Error::Corrupt("page");

/// Runs work on a page where it cannot hold up other requests. The largest page takes a tenth of a second.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic())
    {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and is about to drop the caller.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// Reads a `content` column.
pub fn decode(canvas: &Canvas, content: &[u8]) -> Result<Page> {
    parse(canvas, &decompress(content)?)
}

pub(crate) fn parse(canvas: &Canvas, stored: &[u8]) -> Result<Page> {
    Page::from_stored(canvas, stored).map_err(|_| CORRUPT)
}

pub(crate) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    zstd::bulk::compress(bytes, LEVEL).map_err(|_| CORRUPT)
}

pub(crate) fn decompress(content: &[u8]) -> Result<Vec<u8>> {
    // The frame states its size; the cap only keeps a damaged one from exhausting memory.
    let size = zstd::zstd_safe::get_frame_content_size(content)
        .ok()
        .flatten()
        .ok_or(CORRUPT)?;
    zstd::bulk::decompress(content, size.min(1 << 26) as usize).map_err(|_| CORRUPT)
}
