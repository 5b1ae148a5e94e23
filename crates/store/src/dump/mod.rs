//! Every row of a database out, and into an empty one.
//!
//! A dump holds rows alone, as the text of `COPY`, and the migrations make their tables again. So it needs no
//! `pg_dump` of the server's version, loads into any Postgres, and covers a new table without being told of it. The
//! queries are not checked at build time, because they also run on the schemas of earlier releases.

mod read;
mod write;

use std::collections::BTreeMap;

pub use read::{Dump, Hold};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
pub use write::{Load, Standing, Target};

use crate::{Result, schema::Migration};

/// Rows are compressed and sent in pieces of about this size.
const CHUNK_BYTES: usize = 1 << 20;
/// A dump may take longer than whatever limits the server sets for ordinary sessions.
const NO_TIME_LIMITS: &str =
    "SET statement_timeout = 0; SET lock_timeout = 0; SET idle_session_timeout = 0;
    SET idle_in_transaction_session_timeout = 0";

/// All that a dump holds beside its rows.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub migrations: Vec<Migration>,
    pub tables: Vec<Table>,
    /// The last value of each that has given one.
    pub sequences: BTreeMap<String, i64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    pub rows: u64,
}

impl Table {
    /// What follows `COPY`.
    fn with_columns(&self) -> String {
        let columns: Vec<_> = self.columns.iter().map(|column| quote(column)).collect();
        format!("{} ({})", quote(&self.name), columns.join(", "))
    }
}

fn quote(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

fn quote_all(tables: &[Table]) -> String {
    tables
        .iter()
        .map(|table| quote(&table.name))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Those of extensions are left out, and so are names that Scribe would not give, which could not name a file.
async fn tables(db: &mut PgConnection) -> Result<Vec<Table>> {
    let tables = sqlx::query_as(
        "SELECT relname::text, array_agg(attname::text ORDER BY attnum)
         FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
         WHERE nspname = current_schema() AND relkind = 'r' AND relname ~ '^[a-z][a-z0-9_]*$'
           AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
           AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e'))
         GROUP BY relname ORDER BY relname",
    );
    Ok(tables
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|(name, columns)| Table {
            name,
            columns,
            rows: 0,
        })
        .collect())
}
