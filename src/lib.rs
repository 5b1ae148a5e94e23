//! The edge of Scribe: its command line, RPCs and HTTP routes.

pub mod app;
pub mod auth;
mod backup;
pub mod child;
pub mod cli;
mod export;
pub mod http;
pub mod postgres;
pub mod rpc;
pub mod serve;
pub mod settings;
mod telemetry;
