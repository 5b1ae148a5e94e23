//! The frames of a Connect stream: a byte of flags, four of length, and a payload.

use bytes::{Buf, BufMut, Bytes};
use serde::{Deserialize, Serialize};

use crate::ConnectError;

pub const HEAD_BYTES: usize = 5;
pub const COMPRESSED: u8 = 1;
/// The last frame of an answer. Its payload is JSON, whatever the codec.
pub const END: u8 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct End {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ConnectError>,
}

pub fn frame(flags: u8, payload: &[u8]) -> Bytes {
    let mut frame = Vec::with_capacity(HEAD_BYTES + payload.len());
    frame.put_u8(flags);
    frame.put_u32(payload.len() as u32);
    frame.put_slice(payload);
    frame.into()
}

pub fn end(error: Option<ConnectError>) -> Bytes {
    frame(
        END,
        &serde_json::to_vec(&End { error }).expect("an error is plain data"),
    )
}

/// The flags and payload length of the frame that `bytes` starts with, once its head has arrived.
pub fn head(mut bytes: &[u8]) -> Option<(u8, usize)> {
    Some((bytes.try_get_u8().ok()?, bytes.try_get_u32().ok()? as usize))
}
