//! The one cache of what is served. Whatever was used longest ago makes room, of whichever kind it is.

use std::{
    any::Any,
    sync::Arc,
    time::{Duration, Instant},
};

use moka::{Expiry, policy::EvictionPolicy};
use scribe_document::{
    geometry::Rotation,
    presentation::{CollectionId, Resource, SiteAddress},
};
use scribe_domain::{ImageId, UploadName, WorkspaceId};
use scribe_store::publications::{self, Subject, Version, browsing::WorkspaceVersion};

use super::public;
use crate::{
    app::App,
    error::{ApiError, Reply},
};

/// What an entry costs beside its value.
const ENTRY_BYTES: usize = 512;
/// How long a version is believed, and how long an answer that rests on it may then be repeated. Together they are the
/// second within which another replica's change shows.
pub const BELIEVED: Duration = Duration::from_millis(500);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// With the count of this replica's public changes, so that one of those shows at once.
    Version(Subject, u64),
    WorkspaceVersion(WorkspaceId, u64),
    /// These have no version, and so live as briefly as one.
    Collection(CollectionId, u64),
    Body(Resource, Version),
    /// Of the public site, with the part of a long list that was asked for.
    ItemView(SiteAddress, Option<usize>, Version),
    WorkspaceView(SiteAddress, Option<usize>, WorkspaceVersion),
    Overview(WorkspaceId, WorkspaceVersion),
    /// With the name of the preview's file.
    MadePreview(UploadName, String),
    /// With its box.
    Cutting(Scan, [u32; 4]),
    /// Kept while its cuttings are asked for, since it may have been fetched or made for them.
    DisplayCopy(Scan),
}

/// All that decides what a page's Canvas shows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scan {
    pub image: ImageId,
    pub source: String,
    pub turn: Rotation,
    pub size: [u32; 2],
}

#[derive(Clone)]
struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    bytes: u32,
}

struct Lifetimes;

impl Expiry<Key, Entry> for Lifetimes {
    fn expire_after_create(&self, key: &Key, _: &Entry, _: Instant) -> Option<Duration> {
        match key {
            Key::Version(..) | Key::WorkspaceVersion(..) | Key::Collection(..) => Some(BELIEVED),
            Key::DisplayCopy(..) => Some(Duration::from_secs(20)),
            Key::MadePreview(..) | Key::Cutting(..) => Some(Duration::from_secs(600)),
            Key::Body(..) | Key::ItemView(..) | Key::WorkspaceView(..) | Key::Overview(..) => None,
        }
    }
}

#[derive(Clone)]
pub struct Cache(moka::future::Cache<Key, Entry>);

impl Cache {
    pub fn of_size(bytes: usize) -> Self {
        let cache = moka::future::Cache::builder()
            .max_capacity(bytes as u64)
            .weigher(|_, entry: &Entry| entry.bytes);
        Self(
            cache
                .eviction_policy(EvictionPolicy::lru())
                .expire_after(Lifetimes)
                .build(),
        )
    }

    /// `None` unless something of the subject is published.
    pub async fn version(&self, app: &App, subject: Subject) -> Reply<Option<Version>> {
        let changes = public::changes(&app.store);
        let load = async { Ok(publications::version(app.store.pool(), subject).await?) };
        self.get_or_load(Key::Version(subject, changes), |_| 0, load)
            .await
    }

    /// Readers who miss together share one `load`. Each kind of key has one type of value.
    pub async fn get_or_load<T: Clone + Send + Sync + 'static>(
        &self,
        key: Key,
        bytes: impl FnOnce(&T) -> usize,
        load: impl Future<Output = Reply<T>>,
    ) -> Reply<T> {
        let entry = async {
            let value = load.await?;
            Ok::<_, ApiError>(Entry {
                bytes: (ENTRY_BYTES + bytes(&value)).try_into().unwrap_or(u32::MAX),
                value: Arc::new(value),
            })
        };
        let entry = self
            .0
            .try_get_with(key, entry)
            .await
            .map_err(Arc::unwrap_or_clone)?;
        entry
            .value
            .downcast_ref()
            .cloned()
            .ok_or_else(ApiError::internal)
    }
}

#[cfg(test)]
mod tests {
    use scribe_domain::ImageId;

    use super::*;

    #[tokio::test]
    async fn all_kinds_together_stay_within_the_budget() {
        let cache = Cache::of_size(10_000);
        for number in 0..20 {
            let version = Key::Version(Subject::Image(ImageId(number)), 0);
            cache
                .get_or_load(version, |_| 0, async { Ok(()) })
                .await
                .unwrap();
            let preview = Key::MadePreview(UploadName::generate("0", "png"), String::new());
            cache
                .get_or_load(preview, Vec::len, async { Ok(vec![0_u8; 3000]) })
                .await
                .unwrap();
        }
        cache.0.run_pending_tasks().await;
        assert!((3000..=10_000).contains(&cache.0.weighted_size()));
    }
}
