//! Filling an empty database from a dump, in one transaction.

use std::io::Read;

use sqlx::{AssertSqlSafe, Connection, Postgres, Transaction, raw_sql};

use super::{CHUNK_BYTES, Contents, NO_TIME_LIMITS, Table, quote, quote_all, tables};
use crate::{
    Error, Result, restored,
    schema::{self, Schema, UNFINISHED},
};

/// A database to restore into. A server that starts meanwhile waits.
pub struct Target(Schema);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Empty,
    /// An earlier restore began, and brought no rows.
    Interrupted,
    Occupied,
}

impl Target {
    pub async fn lock(url: &str) -> Result<Self> {
        let mut schema = Schema::lock(url).await?;
        raw_sql(NO_TIME_LIMITS).execute(&mut schema.0).await?;
        Ok(Self(schema))
    }

    pub async fn standing(&mut self) -> Result<Standing> {
        Ok(match &*tables(&mut self.0.0).await? {
            [] => Standing::Empty,
            [only] if only.name == UNFINISHED => Standing::Interrupted,
            _ => Standing::Occupied,
        })
    }

    /// From now until a [`Load`] commits, no server takes the database for a new one.
    pub async fn claim(&mut self) -> Result<()> {
        let mark = format!("CREATE TABLE IF NOT EXISTS {UNFINISHED} (since timestamptz)");
        raw_sql(AssertSqlSafe(mark)).execute(&mut self.0.0).await?;
        Ok(())
    }

    /// Makes the tables as the dump's release had them, without the rows that migrations put in.
    pub async fn load(&mut self, contents: &Contents) -> Result<Load<'_>> {
        let mut tx = self.0.0.begin().await?;
        raw_sql(AssertSqlSafe(format!("DROP TABLE {UNFINISHED}")))
            .execute(&mut *tx)
            .await?;
        schema::migrate(&mut tx, Some(schema::version(&contents.migrations)?)).await?;
        let tables = tables(&mut tx).await?;
        if !tables.iter().all(|made| {
            contents
                .tables
                .iter()
                .any(|dumped| dumped.name == made.name)
        }) {
            return Err(Error::Corrupt("list of tables"));
        }
        raw_sql(AssertSqlSafe(format!("TRUNCATE {}", quote_all(&tables))))
            .execute(&mut *tx)
            .await?;
        for (name, last) in &contents.sequences {
            // Null, and so nothing, for the sequence of a table that is not Scribe's.
            sqlx::query("SELECT setval(to_regclass($1), $2)")
                .bind(quote(name))
                .bind(last)
                .execute(&mut *tx)
                .await?;
        }
        Ok(Load { tx, tables })
    }

    /// Lets servers start.
    pub async fn unlock(self) -> Result<()> {
        Ok(self.0.0.close().await?)
    }
}

pub struct Load<'a> {
    tx: Transaction<'a, Postgres>,
    tables: Vec<Table>,
}

impl Load<'_> {
    /// `false` for a table that someone else had put beside Scribe's.
    pub fn has(&self, table: &Table) -> bool {
        self.tables.iter().any(|made| made.name == table.name)
    }

    /// Reads what [`Dump::copy`](super::Dump::copy) wrote. It blocks its thread while `rows` does.
    pub async fn copy(&mut self, table: &Table, rows: impl Read) -> Result<()> {
        // What a trigger did about these rows is in the dump already.
        let triggers = |state| {
            AssertSqlSafe(format!(
                "ALTER TABLE {} {state} TRIGGER USER",
                quote(&table.name)
            ))
        };
        raw_sql(triggers("DISABLE")).execute(&mut *self.tx).await?;
        let (mut rows, mut chunk) = (zstd::Decoder::new(rows)?, vec![0; CHUNK_BYTES]);
        let mut copy = self
            .tx
            .copy_in_raw(&format!("COPY {} FROM STDIN", table.with_columns()))
            .await?;
        while let length @ 1.. = rows.read(&mut chunk)? {
            copy.send(&chunk[..length]).await?;
        }
        if copy.finish().await? != table.rows {
            return Err(Error::Corrupt("table"));
        }
        raw_sql(triggers("ENABLE")).execute(&mut *self.tx).await?;
        Ok(())
    }

    /// It also takes the rows on to this release's schema, so that no crash can leave them there and not paused.
    pub async fn commit(mut self, pause: bool) -> Result<()> {
        // Or the first queries would be planned for empty tables.
        raw_sql(AssertSqlSafe(format!(
            "ANALYZE {}",
            quote_all(&self.tables)
        )))
        .execute(&mut *self.tx)
        .await?;
        schema::migrate(&mut self.tx, None).await?;
        if pause {
            restored::pause(&mut self.tx).await?;
        }
        Ok(self.tx.commit().await?)
    }
}
