//! A deployment for each test: its own database in a shared Postgres, its own blob folder, real `scribe` processes.

mod cluster;
mod flows;
mod pause;
mod pooler;

use std::path::Path;

pub use flows::{Uploaded, annotations, fetch, header, import_request, status, unzip};
use scribe_proto::{Client, Code, ConnectError};
pub use scribe_testkit::*;
use sqlx::PgPool;
use tempfile::TempDir;
use tokio::process::Command;

pub const SECRET_KEY: &str = "a-secret-key-that-only-the-tests-use";

/// Uploads stay as they came, with their jobs pending, and no model worker starts.
pub const NO_JOBS: Overrides = &[("jobs.concurrency", "0"), ("worker.embedded", "false")];

pub struct TestApp {
    pub server: Server,
    /// Has `key`, an admin key with every scope in the first workspace.
    pub client: Client,
    pub key: String,
    pub db: PgPool,
    environment: Vec<(String, String)>,
    folder: TempDir,
    _database: cluster::Database,
}

impl TestApp {
    pub async fn start() -> Self {
        Self::with(&[]).await
    }

    pub async fn with(settings: Overrides<'_>) -> Self {
        Self::after(settings, async |_| {}).await
    }

    /// `prepare` gets the deployment's environment while its store is still empty.
    pub async fn after(
        settings: Overrides<'_>,
        prepare: impl AsyncFnOnce(&[(String, String)]),
    ) -> Self {
        let database = cluster::Database::create().await;
        let folder = TempDir::new().unwrap();
        let weights = folder.path().join("models");
        let base = [
            ("SCRIBE_DATA", folder.path().to_str().unwrap()),
            ("database.url", &database.pooled_url),
            ("database.direct_url", &database.url),
            ("database.max_connections", "8"),
            ("auth.secret_key", SECRET_KEY),
            ("models.dir", weights.to_str().unwrap()),
            ("queues.poll", "200ms"),
            ("jobs.retry_delay", "50ms"),
            ("jobs.max_retry_delay", "200ms"),
            ("outbox.retry_delay", "50ms"),
            ("outbox.max_retry_delay", "200ms"),
            ("outbox.max_attempts", "1000"),
        ];
        let environment: Vec<_> = variables(&base).chain(variables(settings)).collect();
        prepare(&environment).await;
        // Both migrate the empty database at once, as replicas that start together do.
        let mut create_key = scribe(&environment, &["admin", "key", "create", "tests"]);
        let (server, key) = tokio::join!(
            Server::start(scribe(&environment, &["serve"])),
            stdout(&mut create_key)
        );
        let key = key.trim().to_owned();
        let db = sqlx::postgres::PgPoolOptions::new()
            .max_connections(4)
            .connect_lazy(&database.url)
            .unwrap();
        Self {
            client: Client::new(&server.url, &key),
            server,
            key,
            db,
            environment,
            folder,
            _database: database,
        }
    }

    /// Without a trailing slash.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Another server on the same database and blobs, with the first one's public address.
    pub async fn replica(&self, settings: Overrides<'_>) -> Server {
        let mut command = scribe(&self.environment, &["serve"]);
        if !self
            .environment
            .iter()
            .any(|(name, _)| name == "SCRIBE_PUBLIC_URL")
        {
            command.env("SCRIBE_PUBLIC_URL", self.url());
        }
        command.envs(variables(settings));
        Server::start(command).await
    }

    pub fn client_of(&self, server: &Server) -> Client {
        Client::new(&server.url, &self.key)
    }

    /// Kills the server if it still runs, and starts another, on a new port, with `settings` added.
    pub async fn restart(&mut self, settings: Overrides<'_>) {
        self.server.kill().await;
        self.environment.extend(variables(settings));
        self.server = Server::start(scribe(&self.environment, &["serve"])).await;
        self.client = self.client_of(&self.server);
    }

    /// A `scribe` command that finds this deployment, as its client or its operator.
    pub fn scribe(&self, arguments: &[&str]) -> Command {
        let mut command = scribe(&self.environment, arguments);
        command
            .env("SCRIBE_URL", self.url())
            .env("SCRIBE_API_KEY", &self.key);
        command
    }

    /// Runs one or more statements.
    pub async fn sql(&self, statements: &str) {
        sqlx::raw_sql(sqlx::AssertSqlSafe(statements.to_owned()))
            .execute(&self.db)
            .await
            .unwrap();
    }

    /// Runs `work` while the database refuses to write rows of `table` that meet `condition`.
    pub async fn refusing<T>(
        &self,
        table: &str,
        condition: &str,
        work: impl Future<Output = T>,
    ) -> T {
        self.sql(&format!(
            "ALTER TABLE {table} ADD CONSTRAINT refused CHECK (NOT ({condition})) NOT VALID"
        ))
        .await;
        let outcome = work.await;
        self.sql(&format!("ALTER TABLE {table} DROP CONSTRAINT refused"))
            .await;
        outcome
    }

    /// `rows` is what follows `FROM`.
    pub async fn count(&self, rows: &str) -> i64 {
        sqlx::query_scalar(sqlx::AssertSqlSafe(format!("SELECT count(*) FROM {rows}")))
            .fetch_one(&self.db)
            .await
            .unwrap()
    }

    pub async fn until_count(&self, rows: &str, wanted: i64) {
        eventually(&format!("{wanted} rows in {rows}"), async || {
            (self.count(rows).await == wanted).then_some(())
        })
        .await
    }

    /// Moves the clock past every lease, reservation and staging period, as if their holders had been gone that long.
    pub async fn expire_leases(&self) {
        for table in ["operations", "upload_batch_files", "jobs", "intents"] {
            self.sql(&format!(
                "UPDATE {table} SET lease_expires_at = now() - interval '1s' WHERE lease_token IS NOT NULL"
            ))
            .await;
        }
        self.sql("UPDATE intents SET run_at = now() WHERE kind = 'remove_upload'")
            .await;
        self.sql("UPDATE reservations SET expires_at = now() WHERE id IN (SELECT lease_token FROM operations)").await;
    }

    /// Waits for blob removals that are due, then asserts that `scribe admin check` finds nothing.
    pub async fn assert_consistent(&self) {
        self.until_count(
            "intents WHERE kind = 'remove_upload' AND run_at <= now()",
            0,
        )
        .await;
        stdout(&mut self.scribe(&["admin", "check"])).await;
    }
}

pub fn scribe(environment: &[(String, String)], arguments: &[&str]) -> Command {
    scribe_testkit::command(
        env!("CARGO_BIN_EXE_scribe").as_ref(),
        environment,
        arguments,
    )
}

/// What a command that must exit with status 1 said.
pub async fn refusal(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(1), "{said}");
    said
}

/// The code of a call that must fail.
#[track_caller]
pub fn code<T>(result: Result<T, ConnectError>) -> Code {
    result.err().expect("the call succeeded").code
}
