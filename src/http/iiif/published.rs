//! Public resources, rendered and compressed once for each version of what they show.
//!
//! Only the version can be out of date: for a second after a change on another replica, and never after one here.

use std::sync::Arc;

use scribe_actors::{blocking, publishing::Rendered};
use scribe_document::presentation::{CollectionId, Resource};
use scribe_store::publications::Subject;

use crate::{
    app::App,
    error::Reply,
    http::{
        cache::{Cache, Key},
        prepared::Prepared,
        public,
    },
};

fn size(public: &Option<Arc<Prepared>>) -> usize {
    public.as_ref().map_or(0, |it| it.bytes())
}

impl Cache {
    pub async fn resource(&self, app: &App, resource: Resource) -> Reply<Option<Arc<Prepared>>> {
        let subject = match resource {
            Resource::ItemManifest(item) => Subject::Item(item),
            Resource::Image(image, _) => Subject::Image(image),
        };
        let Some(version) = self.version(app, subject).await? else {
            return Ok(None);
        };
        let render = async {
            let rendered = app.actors.render(resource).await?;
            blocking(move || rendered.map(prepare).transpose()).await?
        };
        self.get_or_load(Key::Body(resource, version), size, render)
            .await
    }

    pub async fn collection(&self, app: &App, id: CollectionId) -> Reply<Option<Arc<Prepared>>> {
        let key = Key::Collection(id.clone(), public::changes(&app.store));
        let render = async {
            let rendered = app.actors.render_collection(id).await?;
            blocking(move || rendered.map(prepare).transpose()).await?
        };
        self.get_or_load(key, size, render).await
    }
}

fn prepare(Rendered { content_type, body }: Rendered) -> Reply<Arc<Prepared>> {
    Prepared::new(&content_type, body.into())
}
