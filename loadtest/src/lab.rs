//! A deployment in a temporary folder: one Postgres with its durability on, and any number of servers.

use std::path::{Path, PathBuf};

use anyhow::Result;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use scribe::postgres::Postgres;
use scribe_proto::Client;
use scribe_testkit::{Overrides, Server, stdout, variables};
use sqlx::{AssertSqlSafe, PgPool};
use tempfile::TempDir;
use tokio::process::Command;

pub struct Lab {
    pub db: PgPool,
    pub database_url: String,
    /// An admin key of the first workspace.
    pub key: String,
    environment: Vec<(String, String)>,
    postgres: Postgres,
    folder: TempDir,
}

impl Lab {
    pub async fn start(settings: Overrides<'_>) -> Result<Self> {
        let folder = TempDir::with_prefix("scribe-loadtest-")?;
        let postgres = Postgres::start(folder.path()).await?;
        let (database_url, data) = (postgres.url(), folder.path().display().to_string());
        let base = [
            ("SCRIBE_DATA", &*data),
            ("database.url", &database_url),
            (
                "auth.secret_key",
                "a-secret-key-for-one-run-of-the-load-tests",
            ),
        ];
        let environment = variables(&base).chain(variables(settings)).collect();
        let db = PgPool::connect_lazy(&database_url)?;
        let mut lab = Self {
            db,
            database_url,
            key: String::new(),
            environment,
            postgres,
            folder,
        };
        lab.key = lab.key_in(1).await;
        Ok(lab)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn scribe(&self, arguments: &[&str]) -> Command {
        scribe_testkit::command(&binary(), &self.environment, arguments)
    }

    pub async fn serve(&self) -> Server {
        Server::start(self.scribe(&["serve"])).await
    }

    /// Answers are not compressed, as no baseline's are.
    pub fn client(&self, server: &Server) -> Client {
        Client::new(&server.url, &self.key).with_header("accept-encoding", "identity")
    }

    /// An admin key of a new workspace.
    pub async fn new_workspace(&self) -> Result<String> {
        let id = self
            .number("INSERT INTO workspaces (name, owner_id) VALUES ('Another', 1) RETURNING id")
            .await?;
        Ok(self.key_in(id).await)
    }

    async fn key_in(&self, workspace: i64) -> String {
        stdout(&mut self.scribe(&[
            "admin",
            "key",
            "create",
            "load",
            "--workspace",
            &workspace.to_string(),
        ]))
        .await
        .trim()
        .to_owned()
    }

    pub async fn sql(&self, statements: &str) -> Result<()> {
        sqlx::raw_sql(AssertSqlSafe(statements.to_owned()))
            .execute(&self.db)
            .await?;
        Ok(())
    }

    pub async fn number(&self, query: &str) -> Result<i64> {
        Ok(sqlx::query_scalar(AssertSqlSafe(query.to_owned()))
            .fetch_one(&self.db)
            .await?)
    }

    /// Stops Postgres without a checkpoint. Its supervisor starts it again, and it recovers from its log.
    pub fn crash_postgres(&self) -> Result<()> {
        let file = std::fs::read_to_string(self.folder().join("postgres/data/postmaster.pid"))?;
        Ok(kill(
            Pid::from_raw(file.lines().next().unwrap_or_default().parse()?),
            Signal::SIGQUIT,
        )?)
    }

    pub async fn close(self) {
        self.db.close().await;
        self.postgres.stop().await;
    }
}

/// `SCRIBE_BIN`, or else the one that was built with this program.
pub fn binary() -> PathBuf {
    let beside = || {
        std::env::current_exe()
            .expect("this program has a path")
            .with_file_name("scribe")
    };
    std::env::var_os("SCRIBE_BIN").map_or_else(beside, PathBuf::from)
}
