//! All SQL, and blobs.
//!
//! To add a query, write a function in the module of its table, with a checked macro, matching the workspace and every
//! other id of the owning tuple; then run `scripts/record-sql`. A read takes any executor. A write takes a [`Transaction`],
//! and tells it what it costs and what happened.
//!
//! Postgres takes every item for a short one, and may find a page by going through its item. Where it could, a query
//! for given pages matches their item with `IS NOT DISTINCT FROM`, which no index serves.
//!
//! What changes a page is private to this crate. The way in is [`apply`], which takes a decision of the rules.
//!
//! Rows are locked in one order: operation, batch, item, pages by id, jobs, uploads, intents, quota reservation, the
//! deployment row, the ledger rows by workspace. [`Transaction::commit`] takes the last three.

pub mod activity;
pub mod apply;
pub mod backlog;
pub mod batches;
pub mod blobs;
pub mod check;
mod connection;
pub mod contexts;
mod database;
pub mod deletion;
pub mod descriptions;
pub mod documents;
pub mod dump;
mod error;
pub mod events;
pub mod facts;
pub mod fixes;
pub mod fixity;
pub mod guidelines;
pub mod hands;
mod hiding;
pub mod identity;
pub mod images;
pub mod intents;
pub mod items;
pub mod jobs;
pub mod leases;
pub mod ledger;
mod models_lock;
pub mod operations;
pub mod pages;
pub mod parked;
pub mod progress;
pub mod publications;
pub mod replacements;
pub mod restored;
pub mod retention;
pub mod review;
mod revisions;
pub mod schema;
pub mod search;
pub mod selections;
mod transaction;
pub mod trash;
pub mod uploads;
pub mod webhooks;
pub mod withholdings;

pub use database::{DatabaseSettings, Store, Wakeups};
pub use error::{Error, Result};
pub use sqlx::Error as SqlError;
pub use transaction::{Limit, Transaction};

/// The nearest page of some kind is found by sorting an item's pages of that kind if there are fewer than this, and
/// else by going through the item in order until one comes.
const FEW_PAGES: i64 = 64;

/// A transaction that touches no ledger. Any other is a [`Transaction`].
pub type PlainTransaction = sqlx::Transaction<'static, sqlx::Postgres>;

pub type Timestamp = chrono::DateTime<chrono::Utc>;

/// A time as every answer, event and file spells it.
pub fn timestamp(time: Timestamp) -> String {
    time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}
