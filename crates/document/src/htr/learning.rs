//! Learning a hand on a worker, in one request that keeps nothing there.
//!
//! Each way, a message is two frames: its JSON, and a file that may be empty. A frame starts with its length, in four bytes
//! with the highest first.

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use scribe_domain::limits::MIB;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio_util::{codec::LengthDelimitedCodec, io::StreamReader};

use super::Line;

const FRAME_BYTES: usize = 256 * MIB;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Given {
    /// With the model to start from. It comes before the pages.
    Start,
    /// With the page's image.
    Page { lines: Vec<Line> },
    /// With a checkpoint of the same pages, if there is one. It comes last, so that a stream which is cut starts nothing.
    Learn { minutes: f64, seed: u64 },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Told {
    /// `page` counts from 0.
    LeftOut { page: usize, reason: String },
    /// From 0 to 1.
    Progress { done: f32 },
    /// With its file.
    Checkpoint,
    /// With the model.
    Learnt,
    /// These pages can never give a model.
    Refused { reason: String },
}

pub fn write<M: Serialize>(
    messages: impl Stream<Item = (M, Bytes)>,
) -> impl Stream<Item = std::io::Result<Bytes>> {
    let length = |frame: &Bytes| Bytes::from_iter((frame.len() as u32).to_be_bytes());
    let pieces = messages.flat_map(move |(message, file)| {
        let json = Bytes::from(serde_json::json!(message).to_string());
        stream::iter([length(&json), json, length(&file), file])
    });
    pieces.map(Ok)
}

pub fn read<M: DeserializeOwned>(
    body: impl Stream<Item = std::io::Result<Bytes>> + Unpin,
) -> impl Stream<Item = std::io::Result<(M, Bytes)>> {
    let frames = LengthDelimitedCodec::builder()
        .max_frame_length(FRAME_BYTES)
        .new_read(StreamReader::new(body));
    stream::try_unfold(frames, async |mut frames| {
        let Some(json) = frames.try_next().await? else {
            return Ok(None);
        };
        let file = frames
            .try_next()
            .await?
            .ok_or(std::io::ErrorKind::UnexpectedEof)?;
        Ok(Some((
            (serde_json::from_slice(&json)?, file.freeze()),
            frames,
        )))
    })
}
