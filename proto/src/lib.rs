//! The scribe.v1 API.
