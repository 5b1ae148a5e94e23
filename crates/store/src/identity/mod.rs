//! Users, workspaces, and the credentials that join the two.
//!
//! A change that is limited per workspace, or that must leave it an admin, first takes [`workspaces::lock`].

pub mod attempts;
mod digest;
pub mod installation;
pub mod join_links;
mod keyring;
pub mod keys;
pub mod links;
pub mod members;
pub mod secrets;
pub mod sessions;
pub mod users;
pub mod workspaces;

pub use digest::Digest;
pub use keyring::{Keyring, ShortKey};
use sqlx::PgExecutor;

use crate::Error;

/// Removes sessions, links and attempt counts that have expired. Readers already ignore them.
pub async fn sweep(db: impl PgExecutor<'_>) -> Result<(), Error> {
    sqlx::query!(
        "with sessions as (delete from sessions where expires_at < now()),
              links as (delete from links where expires_at < now()),
              join_links as (delete from join_links where expires_at < now())
         delete from password_attempts where expires_at < now()"
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Grows with each change that can end a credential before its time.
pub async fn revocations(db: impl PgExecutor<'_>) -> Result<i64, Error> {
    Ok(sqlx::query_scalar!("select count from revocations")
        .fetch_one(db)
        .await?)
}
