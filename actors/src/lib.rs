//! The supervision tree, and the use cases that its actors run.
//!
//! Actors order the work and Postgres decides: another replica may run an actor for the same entity, so every write
//! carries its version or lease. No handler awaits another actor, and slow work runs in tasks beside the handlers.
//!
//! Imports run from `root`, through the use cases, to [`Actors`], the entity actors, `tree` and [`Services`].

mod arrival;
mod batch;
mod cleanup;
mod error;
pub mod events;
mod handle;
pub mod hands;
mod indexer;
pub mod ingest;
mod item;
mod jobs;
mod keys;
mod lease;
mod library;
pub mod models;
mod outbox;
pub mod pages;
mod periodic;
pub mod project;
pub mod publishing;
mod reading;
mod root;
mod services;
pub mod settings;
mod tail;
mod trash;
mod tree;
pub mod vitals;
mod workspace;

pub use error::{Error, Result};
pub use handle::Actors;
pub use root::Tree;
pub use scribe_store::timestamp;
pub use services::{Services, Shutdown, blocking};
