//! Revisions as compressed bytes: now and then a whole page, and otherwise a delta from the one before.

use std::cell::RefCell;

use scribe_document::page::{Canvas, Page};
use zstd::bulk::{Compressor, Decompressor};

use crate::{Error, Result};

/// A page is mostly repetition, so the quickest level already shrinks it tenfold.
const LEVEL: i32 = 1;
/// Bounds the rows that reading a revision takes.
const MOST_DELTAS: usize = 63;
const CORRUPT: Error = Error::Corrupt("page");

thread_local! {
    // Making either takes longer than compressing a delta.
    static COMPRESSOR: RefCell<Compressor<'static>> = Compressor::new(LEVEL).expect("the level is valid").into();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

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

/// A revision in the frame that it was written in, and what reading it takes.
#[derive(Clone)]
pub(crate) struct Written {
    pub page: Page,
    whole_bytes: usize,
    pub deltas: usize,
    delta_bytes: usize,
}

impl Written {
    /// What comes before the first revision.
    pub fn nothing(canvas: &Canvas) -> Self {
        Self::whole(Page::empty(canvas), 0)
    }

    /// From the answer of the SQL function `revision_steps`.
    pub fn read(canvas: &Canvas, steps: &[Vec<u8>]) -> Result<Self> {
        let steps = steps.iter().map(|step| decompress(step));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let (whole, deltas) = steps.split_first().ok_or(CORRUPT)?;
        Ok(Self {
            page: Page::from_steps(canvas, &steps).map_err(|_| CORRUPT)?,
            whole_bytes: whole.len(),
            deltas: deltas.len(),
            delta_bytes: deltas.iter().map(Vec::len).sum(),
        })
    }

    /// The revision after this one, and its `content`. It is whole where that keeps reading it under twice the work.
    pub fn then(&self, page: Page) -> Result<(Self, Vec<u8>)> {
        if self.deltas < MOST_DELTAS && self.delta_bytes < self.whole_bytes {
            let delta = page.delta_from(&self.page);
            let (deltas, delta_bytes) = (self.deltas + 1, self.delta_bytes + delta.len());
            if delta_bytes < self.whole_bytes {
                return Ok((
                    Self {
                        page,
                        deltas,
                        delta_bytes,
                        ..*self
                    },
                    compress(&delta)?,
                ));
            }
        }
        let whole = page.to_stored();
        Ok((Self::whole(page, whole.len()), compress(&whole)?))
    }

    /// At least those of the page.
    pub fn bytes(&self) -> usize {
        self.whole_bytes + self.delta_bytes
    }

    fn whole(page: Page, whole_bytes: usize) -> Self {
        Self {
            page,
            whole_bytes,
            deltas: 0,
            delta_bytes: 0,
        }
    }
}

/// A page from before its Canvas was turned or resized follows it, so history, baselines and publications do too.
pub(crate) fn decode(canvas: &Canvas, steps: &[Vec<u8>]) -> Result<Page> {
    Ok(Written::read(canvas, steps)?.page.reframed(canvas))
}

pub(crate) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSOR
        .with_borrow_mut(|it| it.compress(bytes))
        .map_err(|_| CORRUPT)
}

pub(crate) fn decompress(content: &[u8]) -> Result<Vec<u8>> {
    // The frame states its size; the cap only keeps a damaged one from exhausting memory.
    let size = zstd::zstd_safe::get_frame_content_size(content)
        .ok()
        .flatten()
        .ok_or(CORRUPT)?;
    DECOMPRESSOR
        .with_borrow_mut(|it| it.decompress(content, size.min(1 << 26) as usize))
        .map_err(|_| CORRUPT)
}
