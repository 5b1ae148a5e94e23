//! One request to the site, and what all its pages read.

use std::sync::Arc;

use axum::response::Response;
use bytes::Bytes;
use http::{HeaderMap, Uri};
use scribe_actors::blocking;
use scribe_document::presentation::{CollectionId, SiteAddress};
use scribe_domain::{CollectionPath, ImageKey, SiteProfile, WorkspaceId};
use scribe_site::{Record, Shell};
use scribe_store::publications::{
    About, Subject,
    browsing::{self, WorkspaceVersion},
    collections, sites,
};

use super::queues::Queues;
use crate::{
    app::App,
    error::Reply,
    export::public_description,
    http::{
        cache::{Cache, Key},
        prepared::Prepared,
        public::{self, nothing_published},
        recent::Repeatable,
        web::site_assets,
    },
};

pub const HTML: &str = "text/html; charset=utf-8";

pub struct Visit {
    pub app: Arc<App>,
    pub cache: Cache,
    pub queues: Arc<Queues>,
    pub uri: Uri,
    pub request: HeaderMap,
}

/// Renders and compresses off the async threads.
pub async fn prepare<B: Into<Bytes>>(
    content_type: &'static str,
    render: impl FnOnce() -> B + Send + 'static,
) -> Reply<Arc<Prepared>> {
    blocking(move || Prepared::new(content_type, render().into())).await?
}

impl Visit {
    /// Empty if it is missing.
    pub fn parameter(&self, name: &str) -> String {
        let query = self.uri.query().unwrap_or_default();
        let found = url::form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name);
        found.map_or(String::new(), |(_, value)| value.trim().to_owned())
    }

    /// Which part of a long list is asked for, if any.
    pub fn part(&self) -> Reply<Option<usize>> {
        let asked = Some(self.parameter("page")).filter(|it| !it.is_empty());
        let part = asked.map(|it| it.parse().map_err(|_| nothing_published()));
        part.transpose()
    }

    pub async fn cached<F: Future<Output = Reply<Arc<Prepared>>>>(
        &self,
        address: SiteAddress,
        render: impl FnOnce() -> F,
    ) -> Reply<Response> {
        use SiteAddress::*;
        let (part, queues) = (self.part()?, &self.queues);
        let queue = match address {
            LineImage(..) => &queues.scans,
            _ => &queues.texts,
        };
        let subject = match &address {
            Front(id) | Search(id) | Sitemap(id) | Logo(id) => Err(*id),
            Collection(id) => Err(id.workspace),
            Item(item) | ItemFile(item, _) => Ok(Subject::Item(*item)),
            Page(passage) => Ok(Subject::Image(passage.image)),
            PageFile(image, ..) | LineImage(image, _) => Ok(Subject::Image(*image)),
        };
        let key = match subject {
            Ok(subject) => {
                let version = self.cache.version(&self.app, subject).await?;
                Key::ItemView(address, part, version.ok_or_else(nothing_published)?)
            }
            Err(workspace) => Key::WorkspaceView(address, part, self.version(workspace).await?),
        };
        let load = async { queue.run(Box::pin(render())).await };
        let size = |it: &Arc<Prepared>| it.bytes();
        let prepared = self.cache.get_or_load(key, size, load).await?;
        Ok(Repeatable::answer(prepared, &self.request))
    }

    pub async fn version(&self, workspace: WorkspaceId) -> Reply<WorkspaceVersion> {
        let store = &self.app.store;
        let changes = public::changes(store);
        let load = async { Ok(browsing::version(store.pool(), workspace).await?) };
        let key = Key::WorkspaceVersion(workspace, changes);
        let version = self.cache.get_or_load(key, |_| 0, load).await?;
        version.ok_or_else(nothing_published)
    }

    /// `None` while the site is closed.
    pub async fn site(&self, workspace: WorkspaceId) -> Reply<Option<SiteProfile>> {
        let profile = sites::profile(self.app.store.pool(), workspace).await?;
        Ok(profile.is_open.then_some(profile))
    }

    pub fn shell(&self, workspace: WorkspaceId, site: Option<SiteProfile>) -> Shell {
        Shell {
            presenter: self.app.actors.presenter.clone(),
            assets: site_assets(),
            workspace,
            site,
            trail: Vec::new(),
        }
    }

    /// For what lies in the public collection that has this address, if any.
    pub async fn shell_within(
        &self,
        workspace: WorkspaceId,
        address: Option<&CollectionPath>,
    ) -> Reply<Shell> {
        let mut shell = self.shell(workspace, self.site(workspace).await?);
        if let Some(address) = address {
            let named = collections::all(self.app.store.pool(), workspace).await?;
            let path = named.iter().find(|(_, it)| *it == address);
            let way_down = collections::down_from(&Default::default(), path.map(|(it, _)| it));
            let public = way_down.iter().filter_map(|path| named.get(path));
            let public = public.filter_map(|it| CollectionId::new(workspace, it.clone()));
            shell.trail.extend(public);
        }
        Ok(shell)
    }

    /// Of the item of a published page.
    pub async fn record(&self, page: ImageKey) -> Reply<(Record, About)> {
        let (about, imported) = public_description(&self.app, page.workspace, page.item).await?;
        let record = Record::new(page.item, about.name.clone(), imported, &about.record);
        Ok((record, about))
    }
}
