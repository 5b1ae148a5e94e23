//! Reading a database at one moment, while servers go on writing to it.

use std::io::Write;

use futures::TryStreamExt;
use scribe_domain::UploadName;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, raw_sql};

use super::{CHUNK_BYTES, Contents, NO_TIME_LIMITS, Table, quote_all, tables};
use crate::{Error, Result, connection::options, schema, uploads::REMOVAL_LOCK};

/// While it lives, no blob's removal begins. It ends with its connection, so a backup that dies holds nothing up.
pub struct Hold(PgConnection);

impl Hold {
    /// Waits for any other holder. Take it before the [`Dump`] whose blobs are to stay.
    pub async fn take(url: &str) -> Result<Self> {
        let mut db = connect(url).await?;
        sqlx::query("SELECT pg_advisory_lock($1)")
            .bind(REMOVAL_LOCK)
            .execute(&mut db)
            .await?;
        Ok(Self(db))
    }

    /// Fails if the hold has not lasted until now.
    pub async fn confirm(&mut self) -> Result<()> {
        Ok(self.0.ping().await?)
    }
}

/// One moment of a database. Closing it soon lets Postgres reclaim the rows that have changed since.
pub struct Dump(PgConnection);

impl Dump {
    /// The tables' rows are counted by [`Self::copy`].
    pub async fn begin(url: &str) -> Result<(Self, Contents)> {
        let mut db = connect(url).await?;
        if schema::version(&schema::applied(&mut db).await?)? == 0 {
            return Err(Error::NoStore);
        }
        // Locked before the moment is chosen, since a migration that rewrites a table hides its rows from earlier ones.
        let all = quote_all(&tables(&mut db).await?);
        let begin = format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK {all} IN ACCESS SHARE MODE"
        );
        raw_sql(AssertSqlSafe(begin)).execute(&mut db).await?;

        let (migrations, tables) = (schema::applied(&mut db).await?, tables(&mut db).await?);
        // A sequence knows no moment, but only runs ahead. The function fails where the view would show null.
        let sequences = sqlx::query_as::<_, (String, Option<i64>)>(
            "SELECT relname::text, pg_sequence_last_value(c.oid) FROM pg_class c
             JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema() AND relkind = 'S'",
        );
        let sequences = sequences.fetch_all(&mut db).await?;
        let sequences = sequences
            .into_iter()
            .filter_map(|(name, last)| Some((name, last?)))
            .collect();
        Ok((
            Self(db),
            Contents {
                migrations,
                tables,
                sequences,
            },
        ))
    }

    /// The store's own id, and that of the secret key that it was set up with.
    pub async fn identity(&mut self) -> Result<(String, Vec<u8>)> {
        let ids = sqlx::query_as("SELECT id::text, key_id FROM installation")
            .fetch_optional(&mut self.0)
            .await?;
        ids.ok_or(Error::NoStore)
    }

    /// The blobs that rows may name. Any other is half written or half removed, and has an intent to remove it.
    pub async fn uploads(&mut self) -> Result<Vec<UploadName>> {
        let names =
            sqlx::query_scalar("SELECT name FROM uploads WHERE state = 'attached' ORDER BY name");
        Ok(names.fetch_all(&mut self.0).await?)
    }

    /// Writes the table's rows, compressed with zstd, and counts them. It blocks its thread while `out` does.
    pub async fn copy(&mut self, table: &mut Table, out: impl Write) -> Result<()> {
        let mut out = std::io::BufWriter::with_capacity(CHUNK_BYTES, zstd::Encoder::new(out, 1)?);
        let mut rows = self
            .0
            .copy_out_raw(&format!("COPY {} TO STDOUT", table.with_columns()))
            .await?;
        // Postgres sends one message for each row.
        while let Some(row) = rows.try_next().await? {
            out.write_all(&row)?;
            table.rows += 1;
        }
        out.into_inner()
            .map_err(|error| error.into_error())?
            .finish()?;
        Ok(())
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.0.close().await?)
    }
}

async fn connect(url: &str) -> Result<PgConnection> {
    let mut db = options(url)?.connect().await?;
    raw_sql(NO_TIME_LIMITS).execute(&mut db).await?;
    Ok(db)
}
