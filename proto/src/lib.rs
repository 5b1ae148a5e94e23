//! The scribe.v1 API: its messages, its RPCs with their policies, their wire formats, and a client.
//!
//! To add an RPC, declare it under `scribe/v1/` with `option (policy)`, and give its request's fields their `(rules)`.
//! Its marker type then appears in [`rpc`], ready to be routed and called.

mod client;
mod codec;
pub mod envelope;
mod error;
mod method;
mod rules;

pub use client::{Client, read_answer, send};
pub use codec::Codec;
pub use error::{Code, ConnectError};
pub use method::{Method, Policy, Rpc, Wire, rpc};
pub use rules::is_email;

pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/scribe.v1.rs"));
}
