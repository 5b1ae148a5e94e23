//! The edge of Scribe: its command line, RPCs and HTTP routes. docs/programmer/architecture.md says which way imports run.

pub mod app;
pub mod auth;
mod backup;
mod call;
pub mod child;
pub mod cli;
mod client_file;
mod error;
mod export;
pub mod http;
pub mod postgres;
pub mod rpc;
pub mod serve;
pub mod settings;
mod telemetry;
mod transport;
