//! The edge of Scribe: its command line, RPCs and HTTP routes.

pub mod child;
pub mod cli;
pub mod postgres;
pub mod rpc;
