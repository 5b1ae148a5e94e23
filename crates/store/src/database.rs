use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64},
    },
    time::Duration,
};

use scribe_domain::{Event, Quotas, WorkspaceId};
use serde::Deserialize;
use sqlx::{Connection, PgPool, postgres::PgPoolOptions};
use tokio::sync::{broadcast, watch};

use crate::{
    PlainTransaction, Result, blobs::Blobs, connection::options, revisions::Saves, schema::Schema,
};

/// The `[database]` settings.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DatabaseSettings {
    /// An outside Postgres. Without it, Scribe runs its own in the data folder.
    pub url: Option<String>,
    /// The same database without a pooler in front. Migrations and backups need it: their locks are connection state.
    pub direct_url: Option<String>,
    pub max_connections: u32,
    /// How long a call waits for a connection before it answers `unavailable`.
    #[serde(with = "humantime_serde")]
    pub connect_timeout: Duration,
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self {
            url: None,
            direct_url: None,
            max_connections: 20,
            connect_timeout: Duration::from_secs(15),
        }
    }
}

/// Hints, sent after a commit, that there is work on this replica's queues. Polling is the guarantee.
pub struct Wakeups {
    pub jobs: watch::Sender<()>,
    pub intents: watch::Sender<()>,
    pub events: broadcast::Sender<WorkspaceId>,
    /// Counts the commits that changed something public, so that no cache here outlasts one.
    pub public_changes: AtomicU64,
}

impl Wakeups {
    pub(crate) fn posted(&self, workspace: WorkspaceId, events: &[Event], queued_intent: bool) {
        if queued_intent {
            self.intents.send_replace(());
        }
        if !events.is_empty() {
            // It fails only when no stream is open.
            let _ = self.events.send(workspace);
        }
    }
}

#[derive(Clone)]
pub struct Store(Arc<Parts>);

struct Parts {
    pool: PgPool,
    saves: Saves,
    blobs: Blobs,
    quotas: Quotas,
    wakeups: Wakeups,
    seen_open: AtomicBool,
}

impl Store {
    /// Connects to `url` and brings its schema up to date. Replicas that start together take turns under a lock.
    pub async fn open(
        url: &str,
        settings: &DatabaseSettings,
        blobs: Blobs,
        quotas: Quotas,
    ) -> Result<Self> {
        Schema::lock(settings.direct_url.as_deref().unwrap_or(url))
            .await?
            .migrate()
            .await?;

        let pool = PgPoolOptions::new()
            .max_connections(settings.max_connections)
            .acquire_timeout(settings.connect_timeout)
            // A connection that has only just been used is not worth a round trip to test.
            .test_before_acquire(false)
            .before_acquire(|connection, since| {
                Box::pin(async move {
                    Ok(since.idle_for < Duration::from_millis(100)
                        || connection.ping().await.is_ok())
                })
            })
            .connect_lazy_with(options(url)?);
        let wakeups = Wakeups {
            jobs: watch::Sender::new(()),
            intents: watch::Sender::new(()),
            events: broadcast::Sender::new(1024),
            public_changes: AtomicU64::new(0),
        };
        Ok(Self(Arc::new(Parts {
            saves: Saves::start(pool.clone(), quotas.for_corrections().database_bytes),
            pool,
            blobs,
            quotas,
            wakeups,
            seen_open: AtomicBool::default(),
        })))
    }

    pub fn pool(&self) -> &PgPool {
        &self.0.pool
    }

    pub(crate) fn saves(&self) -> &Saves {
        &self.0.saves
    }

    pub fn blobs(&self) -> &Blobs {
        &self.0.blobs
    }

    pub fn quotas(&self) -> &Quotas {
        &self.0.quotas
    }

    pub(crate) fn seen_open(&self) -> &AtomicBool {
        &self.0.seen_open
    }

    pub fn wakeups(&self) -> &Wakeups {
        &self.0.wakeups
    }

    /// A replica that freezes, or is cut off, in the middle of one must not keep its locks from the others for good.
    pub async fn begin(&self) -> Result<PlainTransaction> {
        Ok(self
            .pool()
            .begin_with("BEGIN; SET LOCAL idle_in_transaction_session_timeout = '30s'")
            .await?)
    }

    /// A transaction whose reads all see one moment. Compiling a query of many small steps costs more than running it.
    pub async fn snapshot(&self) -> Result<PlainTransaction> {
        Ok(self
            .pool()
            .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")
            .await?)
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.pool().acquire().await?.ping().await?)
    }

    pub async fn close(&self) {
        self.pool().close().await;
    }
}
