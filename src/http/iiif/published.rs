//! Public resources, rendered and compressed once for each version of what they show.
//!
//! Only the version can be out of date: for a second after a change on another replica, and never after one here.

use std::{
    io::Write,
    sync::{Arc, atomic::Ordering},
};

use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use http::HeaderValue;
use scribe_actors::{blocking, publishing::Rendered};
use scribe_document::presentation::{CollectionId, Resource};
use scribe_store::publications::{self, Subject, Version};
use sha2::{Digest, Sha256};

use crate::{
    app::App,
    error::{ApiError, Reply},
    http::cache::{Cache, Key},
};

pub struct Public {
    pub content_type: HeaderValue,
    pub plain: Encoded,
    pub gzip: Encoded,
}

pub struct Encoded {
    pub tag: HeaderValue,
    pub bytes: Bytes,
}

fn size(public: &Option<Arc<Public>>) -> usize {
    public
        .as_ref()
        .map_or(0, |it| it.plain.bytes.len() + it.gzip.bytes.len())
}

impl Cache {
    pub async fn resource(&self, app: &App, resource: Resource) -> Reply<Option<Arc<Public>>> {
        let Some(version) = self.version(app, resource).await? else {
            return Ok(None);
        };
        let render = async {
            let rendered = app.actors.render(resource).await?;
            blocking(move || rendered.map(Public::new).transpose()).await?
        };
        self.get_or_load(Key::Body(resource, version), size, render)
            .await
    }

    pub async fn collection(&self, app: &App, id: CollectionId) -> Reply<Option<Arc<Public>>> {
        let key = Key::Collection(
            id.clone(),
            app.store.wakeups().public_changes.load(Ordering::Relaxed),
        );
        let render = async {
            let rendered = app.actors.render_collection(id).await?;
            blocking(move || rendered.map(Public::new).transpose()).await?
        };
        self.get_or_load(key, size, render).await
    }

    async fn version(&self, app: &App, resource: Resource) -> Reply<Option<Version>> {
        let subject = match resource {
            Resource::ItemManifest(item) => Subject::Item(item),
            Resource::Image(image, _) => Subject::Image(image),
        };
        let key = Key::Version(
            subject,
            app.store.wakeups().public_changes.load(Ordering::Relaxed),
        );
        self.get_or_load(key, |_| 0, async {
            Ok(publications::version(app.store.pool(), subject).await?)
        })
        .await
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
