//! What an operator sees of a running Scribe: logs, metrics and traces. None holds a credential, an address that a
//! user sent, or a document's text.
//!
//! Spans are declared at the level `error`, so that a line which passes any filter still says whose it is.

pub mod logs;
pub mod metrics;
pub mod requests;
pub mod traces;
