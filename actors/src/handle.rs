//! The way to the entity actors.

use std::{ops::Deref, sync::Arc};

use scribe_domain::{ItemId, WorkspaceId};
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use crate::{
    Error, Result, Services,
    batch::BatchActor,
    item::{self, Item},
    keys::{HeldKey, Key, Reserved},
    tail::{EventTail, Followed},
    tree::{Directory, EntityParent, Reply},
    vitals::Mailboxes,
    workspace::{self, Admission, Workspace},
};

/// Each takes up to 2 GiB of temporary space.
const DOCUMENTS_RECEIVED_AT_ONCE: usize = 4;
const PUBLIC_SEARCHES_AT_ONCE: usize = 2;

/// It dereferences to the [`Services`].
#[derive(Clone)]
pub struct Actors {
    services: Arc<Services>,
    workspaces: Arc<Directory<Workspace>>,
    items: Arc<Directory<Item>>,
    pub(crate) batches: Arc<Directory<BatchActor>>,
    pub(crate) tails: Arc<Directory<EventTail>>,
    pub(crate) followed: Arc<Followed>,
    /// A permit for each open event stream.
    pub(crate) streams: Arc<Semaphore>,
    /// And one for each document that is being received.
    pub(crate) documents: Arc<Semaphore>,
    /// And for each search of what is published.
    pub(crate) public_searches: Arc<Semaphore>,
}

impl Actors {
    pub(crate) fn new(services: Services, top: EntityParent) -> Self {
        let services = Arc::new(services);
        let workspaces = Arc::new(Directory::new(&services, move |_| {
            Some((Workspace::default(), top.current()?))
        }));
        let parent = {
            let workspaces = workspaces.clone();
            move |workspace| workspaces.as_parent(workspace)
        };
        let (of_batch, of_tail) = (parent.clone(), parent.clone());
        let memory = Arc::new(Semaphore::new(services.settings.cache.for_recent_pages()));
        let followed = Arc::new(Followed::default());
        Self {
            followed: followed.clone(),
            items: Directory::new(&services, move |&(workspace, _)| {
                Some((Item::new(&memory), parent(workspace)?))
            })
            .into(),
            batches: Directory::new(&services, move |&(workspace, _)| {
                Some((BatchActor::default(), of_batch(workspace)?))
            })
            .into(),
            tails: Directory::new(&services, move |&workspace| {
                Some((EventTail::new(followed.clone()), of_tail(workspace)?))
            })
            .into(),
            streams: Semaphore::new(services.settings.events.max_streams).into(),
            documents: Semaphore::new(DOCUMENTS_RECEIVED_AT_ONCE).into(),
            public_searches: Semaphore::new(PUBLIC_SEARCHES_AT_ONCE).into(),
            workspaces,
            services,
        }
    }

    /// Waits for the workspace's turn at expensive work.
    pub(crate) async fn admit(&self, workspace: WorkspaceId) -> Result<Admission> {
        let admitted = self.workspaces.ask(workspace, workspace::Message::Admit);
        self.draining()
            .run_until_cancelled(admitted)
            .await
            .ok_or(Error::Draining)?
    }

    /// The write runs to its end even if the caller goes away.
    pub(crate) async fn write<T>(
        &self,
        workspace: WorkspaceId,
        item: ItemId,
        write: impl FnOnce(Reply<T>) -> item::Write,
    ) -> Result<T> {
        let span = tracing::error_span!("write", %item);
        self.items
            .ask((workspace, item), |reply| {
                item::Message::Write(Box::new(write(reply)), span)
            })
            .await
    }

    /// Runs `work` unless the key has a result already. To succeed, `work` must end in [`HeldKey::commit`] with the
    /// value that it returns. A failure leaves the key free for a retry.
    pub(crate) async fn once<T, F>(&self, key: Key, work: impl FnOnce(HeldKey) -> F) -> Result<T>
    where
        T: DeserializeOwned,
        F: Future<Output = Result<T>>,
    {
        let reserved = match (key.workspace, key.item) {
            (workspace, Some(item)) => {
                self.items
                    .ask((workspace, item), |reply| {
                        item::Message::Reserve(key, reply)
                    })
                    .await
            }
            (workspace, None) => {
                self.workspaces
                    .ask(workspace, |reply| workspace::Message::Reserve(key, reply))
                    .await
            }
        };
        match reserved? {
            Reserved::Replay(result) => serde_json::from_value(result)
                .map_err(|_| scribe_store::Error::Corrupt("result").into()),
            Reserved::Fresh { key, released } => {
                let result = work(key).await;
                let _ = released.await;
                result
            }
        }
    }

    pub fn mailboxes(&self) -> [(&'static str, Mailboxes); 4] {
        [
            ("workspace", self.workspaces.mailboxes()),
            ("batch", self.batches.mailboxes()),
            ("item", self.items.mailboxes()),
            ("event_tail", self.tails.mailboxes()),
        ]
    }

    pub fn open_streams(&self) -> usize {
        self.settings.events.max_streams - self.streams.available_permits()
    }
}

impl Deref for Actors {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.services
    }
}
