//! Live streams and webhooks.

mod streams;
mod webhooks;
