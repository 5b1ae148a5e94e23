//! The supervision tree, and the use cases that its actors run.
//!
//! Actors order the work and Postgres decides: another replica may run an actor for the same entity, so every write
//! carries its revision or lease. No handler awaits another actor, and slow work runs in tasks beside the handlers.
//!
//! To add a use case, write a method of [`Actors`] that hands its whole transaction to `on_image` or `on_item`.

mod cleanup;
mod error;
pub mod events;
mod indexer;
pub mod ingest;
mod item;
pub mod jobs;
mod lease;
mod library;
pub mod models;
mod outbox;
pub mod pages;
pub mod project;
pub mod publishing;
mod reading;
pub mod settings;
mod tree;
pub mod vitals;
mod workspace;

use std::{ops::Deref, sync::Arc};

use chrono::SecondsFormat;
pub use error::{Error, Result};
use scribe_document::{
    page::{Canvas, Site},
    presentation::Presenter,
};
use scribe_imaging::Imaging;
use scribe_remote::{fetch::Fetcher, providers::Registry, triplet::Triplet};
use scribe_store::{Store, Timestamp, identity::Keyring, images::Image};
use tokio::sync::Semaphore;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
pub use tree::Tree;
use url::Url;

use crate::{settings::Settings, tree::Directory};

/// What use cases work with.
pub struct Services {
    pub store: Store,
    pub imaging: Imaging,
    pub registry: Registry,
    pub fetcher: Fetcher,
    pub triplet: Option<Triplet>,
    pub keyring: Keyring,
    pub public_url: Url,
    pub site: Site,
    pub presenter: Presenter,
    pub settings: Settings,
}

impl Services {
    pub fn canvas(&self, image: &Image) -> Canvas {
        scribe_store::pages::canvas(&self.site, image)
    }
}

/// The way into the tree. It dereferences to the [`Services`].
#[derive(Clone)]
pub struct Actors(Arc<Shared>);

struct Shared {
    services: Services,
    roster: tree::Roster,
    workspaces: Directory<workspace::Workspace>,
    batches: Directory<ingest::BatchActor>,
    items: Directory<item::Item>,
    tails: Directory<events::EventTail>,
    /// A permit for each open event stream.
    streams: Arc<Semaphore>,
    /// And one for each document that is being received.
    documents: Semaphore,
    recent: pages::Recent,
    draining: CancellationToken,
    /// Everything that a clean stop waits for.
    tasks: TaskTracker,
}

impl Actors {
    fn new(services: Services) -> Self {
        Self(Arc::new(Shared {
            streams: Arc::new(Semaphore::new(services.settings.events.max_streams)),
            services,
            roster: tree::Roster::default(),
            workspaces: Directory::default(),
            batches: Directory::default(),
            items: Directory::default(),
            tails: Directory::default(),
            documents: Semaphore::new(ingest::RECEIVED_AT_ONCE),
            recent: pages::Recent::default(),
            draining: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }))
    }

    /// Cancelled when the process begins to stop. Streams end on it.
    pub fn draining(&self) -> &CancellationToken {
        &self.0.draining
    }
}

impl Deref for Actors {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0.services
    }
}

/// Runs CPU-heavy work off the async threads.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Error::Crashed)
}

/// A time as every answer, event and file spells it.
pub fn timestamp(time: Timestamp) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}
