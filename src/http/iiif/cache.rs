//! Public resources, rendered and compressed once for each version of what they show.
//!
//! Only the version can be out of date: for a second after a change on another replica, and never after one here.

use std::{
    io::Write,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use http::HeaderValue;
use scribe_actors::{blocking, publishing::Rendered};
use scribe_document::presentation::{CollectionId, Resource, Searchable};
use scribe_store::publications::{self, Subject, Version};
use sha2::{Digest, Sha256};

use crate::{
    app::App,
    rpc::{ApiError, Reply},
};

const VERSION_LIFETIME: Duration = Duration::from_secs(1);
const VERSIONS: u64 = 100_000;
const BODY_BYTES: u64 = 128 << 20;
/// Enough for the largest item, at 400 words a page.
const TEXT_BYTES: u64 = 512 << 20;
const TEXT_LIFETIME: Duration = Duration::from_secs(600);
/// What an entry costs beside its bodies.
const ENTRY_BYTES: usize = 512;

pub struct Cache {
    /// By the count of this replica's public changes.
    versions: moka::future::Cache<(Subject, u64), Option<Version>>,
    bodies: moka::future::Cache<(Resource, Version), Option<Arc<Public>>>,
    /// These have no version, and so live as briefly as one.
    collections: moka::future::Cache<(CollectionId, u64), Option<Arc<Public>>>,
    texts: moka::future::Cache<(Resource, Version), Arc<Searchable>>,
}

pub struct Public {
    pub content_type: HeaderValue,
    pub plain: Encoded,
    pub gzip: Encoded,
}

pub struct Encoded {
    pub tag: HeaderValue,
    pub bytes: Bytes,
}

fn weight<K>(_: &K, public: &Option<Arc<Public>>) -> u32 {
    (ENTRY_BYTES
        + public
            .as_ref()
            .map_or(0, |it| it.plain.bytes.len() + it.gzip.bytes.len())) as u32
}

impl Default for Cache {
    fn default() -> Self {
        Self {
            versions: moka::future::Cache::builder()
                .max_capacity(VERSIONS)
                .time_to_live(VERSION_LIFETIME)
                .build(),
            bodies: moka::future::Cache::builder()
                .max_capacity(BODY_BYTES)
                .weigher(weight)
                .build(),
            collections: moka::future::Cache::builder()
                .max_capacity(BODY_BYTES)
                .weigher(weight)
                .time_to_live(VERSION_LIFETIME)
                .build(),
            texts: moka::future::Cache::builder()
                .max_capacity(TEXT_BYTES)
                .time_to_idle(TEXT_LIFETIME)
                .weigher(|_, text: &Arc<Searchable>| {
                    (ENTRY_BYTES + text.bytes()).try_into().unwrap_or(u32::MAX)
                })
                .build(),
        }
    }
}

impl Cache {
    /// Readers who miss together share one query.
    pub async fn get(&self, app: &App, resource: Resource) -> Reply<Option<Arc<Public>>> {
        let Some(version) = self.version(app, resource).await? else {
            return Ok(None);
        };
        let render = async {
            let rendered = app.actors.render(resource).await?;
            blocking(move || rendered.map(Public::new).transpose()).await?
        };
        self.bodies
            .try_get_with((resource, version), render)
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    pub async fn collection(&self, app: &App, id: CollectionId) -> Reply<Option<Arc<Public>>> {
        let key = (
            id.clone(),
            app.store.wakeups().public_changes.load(Ordering::Relaxed),
        );
        let render = async {
            let rendered = app.actors.render_collection(id).await?;
            blocking(move || rendered.map(Public::new).transpose()).await?
        };
        self.collections
            .try_get_with(key, render)
            .await
            .map_err(Arc::unwrap_or_clone)
    }

    pub async fn searchable(
        &self,
        app: &App,
        manifest: Resource,
    ) -> Reply<Option<Arc<Searchable>>> {
        let Some(version) = self.version(app, manifest).await? else {
            return Ok(None);
        };
        let read = async { Ok::<_, ApiError>(Arc::new(app.actors.searchable(manifest).await?)) };
        self.texts
            .try_get_with((manifest, version), read)
            .await
            .map(Some)
            .map_err(Arc::unwrap_or_clone)
    }

    async fn version(&self, app: &App, resource: Resource) -> Reply<Option<Version>> {
        let subject = match resource {
            Resource::ItemManifest(item) => Subject::Item(item),
            Resource::Image(image, _) => Subject::Image(image),
        };
        let changes = app.store.wakeups().public_changes.load(Ordering::Relaxed);
        let version =
            async { Ok::<_, ApiError>(publications::version(app.store.pool(), subject).await?) };
        self.versions
            .try_get_with((subject, changes), version)
            .await
            .map_err(Arc::unwrap_or_clone)
    }
}

impl Public {
    fn new(Rendered { content_type, body }: Rendered) -> Reply<Arc<Self>> {
        let header = |text: String| HeaderValue::try_from(text).map_err(|_| ApiError::internal());
        let digest = hex::encode(&Sha256::digest(&body)[..16]);
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let packed = encoder
            .write_all(body.as_bytes())
            .and_then(|()| encoder.finish())
            .map_err(|_| ApiError::internal())?;
        Ok(Arc::new(Self {
            content_type: header(content_type)?,
            plain: Encoded {
                tag: header(format!("\"{digest}\""))?,
                bytes: body.into(),
            },
            gzip: Encoded {
                tag: header(format!("\"{digest}-gzip\""))?,
                bytes: packed.into(),
            },
        }))
    }
}
