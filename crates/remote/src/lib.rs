//! Everything that dials out. Each call has a time limit and a size limit, and none follows a redirect unchecked.
//!
//! Addresses that users supply go through [`fetch`] and [`webhook`], which refuse private networks. Addresses in
//! [`providers`], [`triplet`], [`collector`] and [`oidc`] come from the operator alone.

mod body;
mod client;
pub mod collector;
pub mod fetch;
mod gates;
pub mod list;
pub mod oidc;
pub mod providers;
pub mod triplet;
pub mod webhook;

pub use client::SetupError;
