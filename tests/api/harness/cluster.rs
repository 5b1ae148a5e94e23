//! One Postgres for the whole test run. It dies with the test process.

use std::{
    path::Path,
    sync::{
        LazyLock, Mutex,
        atomic::{AtomicU32, Ordering},
    },
};

use scribe::postgres::Postgres;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::sync::{Semaphore, SemaphorePermit};

const FOLDER_PREFIX: &str = "scribe-test-postgres-";

/// Keeps the tests within the cluster's 100 connections, however many cores run them.
static DEPLOYMENTS: Semaphore = Semaphore::const_new(4);

/// Its address, and the port of the pooler before it.
static CLUSTER: LazyLock<(String, Option<u16>)> = LazyLock::new(|| {
    let (sender, url) = std::sync::mpsc::channel();
    // Each test's runtime ends with its test, so the cluster has one of its own.
    std::thread::spawn(move || {
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap()
            .block_on(async {
                remove_earlier_clusters();
                let folder =
                    std::env::temp_dir().join(format!("{FOLDER_PREFIX}{}", std::process::id()));
                let postgres = Postgres::start(&folder).await.unwrap();
                // The tests kill Scribe, never the machine.
                run(&postgres.url(), "ALTER SYSTEM SET fsync = off").await;
                run(&postgres.url(), "SELECT pg_reload_conf()").await;
                let pooler = super::pooler::Pooler::start(&folder).await;
                sender
                    .send((postgres.url(), pooler.as_ref().map(|pooler| pooler.port)))
                    .unwrap();
                std::future::pending::<()>().await;
            })
    });
    url.recv().expect("Postgres did not start")
});

fn remove_earlier_clusters() {
    for entry in std::fs::read_dir(std::env::temp_dir()).unwrap().flatten() {
        let name = entry.file_name();
        if let Some(process) = name.to_string_lossy().strip_prefix(FOLDER_PREFIX)
            && !Path::new("/proc").join(process).exists()
        {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

async fn run(url: &str, statement: &str) {
    let mut connection = PgConnection::connect(url).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(statement.to_owned()))
        .execute(&mut connection)
        .await
        .unwrap();
    connection.close().await.unwrap();
}

/// Those of tests that have ended. The next test drops them, or a run would leave a gigabyte behind.
static FINISHED: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub struct Database {
    pub url: String,
    /// For the servers.
    pub pooled_url: String,
    name: String,
    _turn: SemaphorePermit<'static>,
}

impl Database {
    pub async fn create() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let turn = DEPLOYMENTS.acquire().await.unwrap();
        let finished = std::mem::take(&mut *FINISHED.lock().unwrap());
        for name in finished {
            run(&CLUSTER.0, &format!("DROP DATABASE {name} WITH (FORCE)")).await;
        }
        let name = format!("test_{}", NEXT.fetch_add(1, Ordering::Relaxed));
        run(&CLUSTER.0, &format!("CREATE DATABASE {name}")).await;
        let mut url = url::Url::parse(&CLUSTER.0).unwrap();
        url.set_path(&name);
        let pooled_url = CLUSTER.1.map_or(url.to_string(), |port| {
            format!("postgres://scribe@127.0.0.1:{port}/{name}")
        });
        Self {
            url: url.into(),
            pooled_url,
            name,
            _turn: turn,
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        FINISHED.lock().unwrap().push(self.name.clone());
    }
}
