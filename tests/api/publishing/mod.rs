//! What the public can read, and what it cannot.

mod markers;
mod mirror;
mod public;
mod sources;
