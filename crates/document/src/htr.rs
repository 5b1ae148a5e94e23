//! The wire format of model workers.
