//! The Connect API.

pub mod transport;
