//! The sections of the settings that the actors read. docs/administrator/settings.md lists them.

use std::{
    num::{NonZeroU16, NonZeroUsize},
    time::Duration,
};

use scribe_domain::{RetryPolicy, limits};
use serde::Deserialize;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub queues: Queues,
    pub jobs: Jobs,
    pub ingest: Ingest,
    pub iiif: Iiif,
    pub events: Events,
    pub outbox: Outbox,
    pub retention: Retention,
    pub cache: Cache,
}

const fn days(count: u64) -> Duration {
    Duration::from_secs(count * 24 * 3600)
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Queues {
    /// How long the work of a replica that died stays blocked. A pause longer than this costs an attempt.
    #[serde(with = "humantime_serde")]
    pub lease: Duration,
    /// How soon work that another replica queued is noticed. Each tick is one query for each queue.
    #[serde(with = "humantime_serde")]
    pub poll: Duration,
}

impl Default for Queues {
    fn default() -> Self {
        Self {
            lease: Duration::from_secs(30),
            poll: Duration::from_secs(1),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Jobs {
    /// Pages that this replica reads at once, each with its decoded image in memory. 0 leaves jobs to other replicas.
    pub concurrency: usize,
    pub max_attempts: NonZeroU16,
    #[serde(with = "humantime_serde")]
    pub retry_delay: Duration,
    #[serde(with = "humantime_serde")]
    pub max_retry_delay: Duration,
    /// How long jobs wait for a failing service before their tries begin to count as attempts.
    #[serde(with = "humantime_serde")]
    pub max_outage: Duration,
}

impl Default for Jobs {
    fn default() -> Self {
        Self {
            concurrency: std::thread::available_parallelism().map_or(2, NonZeroUsize::get),
            max_attempts: const { NonZeroU16::new(5).unwrap() },
            retry_delay: Duration::from_secs(2),
            max_retry_delay: Duration::from_secs(60),
            max_outage: days(1),
        }
    }
}

impl Jobs {
    pub(crate) fn retry(&self, max_attempts: i32) -> RetryPolicy {
        let max_attempts = max_attempts.unsigned_abs();
        RetryPolicy {
            max_attempts,
            first_delay: self.retry_delay,
            max_delay: self.max_retry_delay,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ingest {
    /// Uploads, imports and model calls of one workspace that run at once on this replica. Others wait in turn.
    pub concurrency: NonZeroUsize,
    /// For each file of a batch.
    pub max_attempts: NonZeroU16,
}

impl Default for Ingest {
    fn default() -> Self {
        const {
            Self {
                concurrency: NonZeroUsize::new(4).unwrap(),
                max_attempts: NonZeroU16::new(5).unwrap(),
            }
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Iiif {
    pub max_annotations: usize,
    pub max_manifest_canvases: usize,
    /// A manifest and all the OCR that it links to, which are in memory together.
    pub max_manifest_import_bytes: usize,
    /// For a manifest and its OCR together.
    #[serde(with = "humantime_serde")]
    pub import_timeout: Duration,
}

impl Default for Iiif {
    fn default() -> Self {
        Self {
            max_annotations: limits::DEFAULT_ANNOTATIONS,
            max_manifest_canvases: scribe_document::manifest::DEFAULT_MAX_CANVASES,
            max_manifest_import_bytes: 128 * limits::MIB,
            import_timeout: Duration::from_secs(90),
        }
    }
}

/// Live event streams.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Events {
    /// How soon a stream sees what another replica wrote. While any stream is open, it takes one connection.
    #[serde(with = "humantime_serde")]
    pub poll: Duration,
    /// How often an idle stream gets a comment, and has its credential checked.
    #[serde(with = "humantime_serde")]
    pub keep_alive: Duration,
    /// How long a client may leave its stream unread before it is dropped.
    #[serde(with = "humantime_serde")]
    pub stall_timeout: Duration,
    /// On this replica.
    pub max_streams: usize,
    /// How many of those one workspace may hold.
    pub max_workspace_streams: usize,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            poll: Duration::from_millis(20),
            keep_alive: Duration::from_secs(15),
            stall_timeout: Duration::from_secs(30),
            max_streams: 5000,
            max_workspace_streams: 1000,
        }
    }
}

/// Retries of webhooks, the Triplet mirror and blob removal. The defaults keep trying for about eight hours.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outbox {
    pub max_attempts: NonZeroU16,
    #[serde(with = "humantime_serde")]
    pub retry_delay: Duration,
    #[serde(with = "humantime_serde")]
    pub max_retry_delay: Duration,
}

impl Default for Outbox {
    fn default() -> Self {
        Self {
            max_attempts: const { NonZeroU16::new(20).unwrap() },
            retry_delay: Duration::from_secs(1),
            max_retry_delay: Duration::from_secs(3600),
        }
    }
}

impl Outbox {
    pub(crate) fn retry(&self) -> RetryPolicy {
        let max_attempts = self.max_attempts.get().into();
        RetryPolicy {
            max_attempts,
            first_delay: self.retry_delay,
            max_delay: self.max_retry_delay,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retention {
    #[serde(with = "humantime_serde")]
    pub events: Duration,
    /// From its event, however often it is resent.
    #[serde(with = "humantime_serde")]
    pub webhook_deliveries: Duration,
    #[serde(with = "humantime_serde")]
    pub audits: Duration,
    #[serde(with = "humantime_serde")]
    pub idempotency_keys: Duration,
    #[serde(with = "humantime_serde")]
    pub trash: Duration,
    /// The pause between sweeps, which also free expired reservations.
    #[serde(with = "humantime_serde")]
    pub interval: Duration,
}

impl Default for Retention {
    fn default() -> Self {
        Self {
            events: days(7),
            webhook_deliveries: days(30),
            audits: days(90),
            idempotency_keys: days(30),
            trash: days(30),
            interval: Duration::from_secs(30),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cache {
    /// What all the caches of this process may hold together.
    pub bytes: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            bytes: 512 * limits::MIB,
        }
    }
}

impl Cache {
    /// The part in which items keep the pages that are being edited. The rest is for what is served.
    pub fn for_recent_pages(&self) -> usize {
        self.bytes / 8
    }
}
