//! Which migrations a database has had, and whether this release can use it.

use serde::{Deserialize, Serialize};
use sqlx::{
    ConnectOptions, Connection, PgConnection,
    migrate::{Migrate, Migrator},
};

pub use crate::error::Unusable;
use crate::{Result, connection::options};

static MIGRATOR: Migrator = sqlx::migrate!("../../migrations");

/// The oldest major version of Postgres that the queries work on.
pub const OLDEST_POSTGRES: u32 = 14;
/// This table exists from the start of a restore until the commit that brings its rows.
pub(crate) const UNFINISHED: &str = "unfinished_restore";

/// A migration that has been applied.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Migration {
    pub version: i64,
    /// In hex.
    pub checksum: String,
}

/// The schema that this release writes.
pub fn newest() -> i64 {
    MIGRATOR
        .iter()
        .map(|migration| migration.version)
        .max()
        .unwrap_or(0)
}

/// The schema that these migrations make, unless this release does not know them all.
pub fn version(applied: &[Migration]) -> Result<i64, Unusable> {
    let found = applied
        .iter()
        .map(|migration| migration.version)
        .max()
        .unwrap_or(0);
    if found > newest() {
        return Err(Unusable::Newer {
            found,
            known: newest(),
        });
    }
    let is_known = |theirs: &Migration| {
        MIGRATOR.iter().any(|ours| {
            ours.version == theirs.version && hex::encode(&ours.checksum) == theirs.checksum
        })
    };
    applied
        .iter()
        .find(|one| !is_known(one))
        .map_or(Ok(found), |odd| Err(Unusable::Modified(odd.version)))
}

/// A connection that holds the lock under which migrations and restores take turns.
pub struct Schema(pub(crate) PgConnection);

impl Schema {
    /// `url` must not lead through a pooler.
    pub async fn lock(url: &str) -> Result<Self> {
        let mut db = options(url)?.connect().await?;
        let major = db
            .server_version_num()
            .map_or(OLDEST_POSTGRES, |number| number / 10_000);
        if major < OLDEST_POSTGRES {
            return Err(Unusable::OldPostgres {
                found: major,
                needed: OLDEST_POSTGRES,
            }
            .into());
        }
        db.lock().await?;
        Ok(Self(db))
    }

    /// 0 for an empty database.
    pub async fn version(&mut self) -> Result<i64> {
        Ok(version(&applied(&mut self.0).await?)?)
    }

    /// Whether a first start has got as far as making anything that could be lost.
    pub async fn is_set_up(&mut self) -> Result<bool> {
        let any = sqlx::query_scalar("SELECT EXISTS (SELECT FROM installation)");
        Ok(has_table(&mut self.0, "installation").await? && any.fetch_one(&mut self.0).await?)
    }

    /// Brings the schema up to date, and releases the lock.
    pub async fn migrate(mut self) -> Result<()> {
        self.version().await?;
        migrate(&mut self.0, None).await?;
        Ok(self.0.close().await?)
    }
}

pub(crate) async fn migrate(db: &mut PgConnection, up_to: Option<i64>) -> Result<()> {
    Ok(MIGRATOR.run_direct(up_to, db, false).await?)
}

pub(crate) async fn applied(db: &mut PgConnection) -> Result<Vec<Migration>> {
    if has_table(db, UNFINISHED).await? {
        return Err(Unusable::HalfRestored.into());
    } else if !has_table(db, "_sqlx_migrations").await? {
        return Ok(Vec::new());
    }
    let rows = sqlx::query_as(
        "SELECT version, encode(checksum, 'hex') FROM _sqlx_migrations ORDER BY version",
    );
    Ok(rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|(version, checksum)| Migration { version, checksum })
        .collect())
}

async fn has_table(db: &mut PgConnection, name: &str) -> Result<bool> {
    Ok(sqlx::query_scalar("SELECT to_regclass($1) IS NOT NULL")
        .bind(name)
        .fetch_one(db)
        .await?)
}
