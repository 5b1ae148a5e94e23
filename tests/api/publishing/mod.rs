//! What the public can read, and what it cannot.

mod mirror;
mod public;
mod sources;
