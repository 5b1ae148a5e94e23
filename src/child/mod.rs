//! Child processes that Scribe keeps alive.
