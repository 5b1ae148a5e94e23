//! Reading the event outbox.
