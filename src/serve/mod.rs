//! Starting and stopping the whole service.

mod connections;
mod services;
mod storage;

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Context, anyhow};
use scribe_actors::Tree;
use scribe_imaging::Imaging;
pub use services::services;
pub use storage::{Access, Database, Storage};
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;
use url::Url;

use crate::{
    app::App,
    auth::{self, Authority},
    child::EmbeddedWorker,
    client_file::ClientFile,
    http,
    settings::Settings,
    telemetry::metrics::Metrics,
};

pub struct Service {
    app: Arc<App>,
    local_url: Url,
    client: Option<ClientFile>,
    storage: Storage,
    worker: Option<EmbeddedWorker>,
    tree: Tree,
    server: JoinHandle<()>,
    handlers: TaskTracker,
    _metrics: Option<Metrics>,
}

/// Where a program on this machine reaches a server that listens on `address`.
pub fn local_url(address: SocketAddr) -> anyhow::Result<Url> {
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    Ok(format!("http://{host}").parse()?)
}

impl Service {
    /// Returns once calls are answered. It prints nothing.
    pub async fn start(settings: Settings) -> anyhow::Result<Self> {
        let imaging = Imaging::new(settings.images.limits());
        let worker = async {
            match settings.worker.embedded {
                true => {
                    EmbeddedWorker::start(settings.worker.flags(&settings.images, &settings.models))
                        .await
                        .map(Some)
                }
                false => Ok(None),
            }
        };
        let (storage, worker, ()) =
            tokio::try_join!(Storage::open(&settings, Access::Own), worker, async {
                Ok(imaging.check().await?)
            })?;

        let address = settings.listen_address();
        let listener = connections::listen(address)
            .with_context(|| format!("cannot listen on {address}; choose another with --listen"))?;
        let local_url = local_url(listener.local_addr()?)?;
        let public_url = settings
            .public_url
            .clone()
            .unwrap_or_else(|| local_url.clone());
        let client = match storage.postgres {
            Some(_) => Some(write_client_file(&settings, &storage, &local_url).await?),
            None => None,
        };

        let authority = Authority::new(&settings.auth)?;
        let embedded = worker.as_ref().map(EmbeddedWorker::endpoint);
        let tree = Tree::start(services(
            &settings,
            &storage,
            imaging,
            embedded,
            &public_url,
        )?)
        .await?;
        let (store, keyring, actors) = (
            storage.store.clone(),
            storage.keyring.clone(),
            tree.actors().clone(),
        );
        let app = Arc::new(App {
            image_keys: moka::future::Cache::new(1000),
            settings,
            store,
            actors,
            keyring,
            authority,
            operator: storage.installation.operator,
            public_url,
        });
        let handlers = TaskTracker::new();
        let metrics = Metrics::serve(&app.settings.metrics, app.actors.clone()).await?;
        let front = http::Front::new(&app, metrics.as_ref().map(|it| it.requests.clone()));
        let router = front.before(http::router(&app, handlers.clone()));
        let (idle, draining) = (
            app.settings.server.idle_timeout,
            app.actors.draining().clone(),
        );
        let server = tokio::spawn(connections::serve(listener, front, router, idle, draining));
        Ok(Self {
            app,
            local_url,
            client,
            storage,
            worker,
            tree,
            server,
            handlers,
            _metrics: metrics,
        })
    }

    /// Where it listens, which a proxy may hide behind `public_url`.
    pub fn url(&self) -> &str {
        self.local_url.as_str().trim_end_matches('/')
    }

    /// The administrator's key. Only a private database has one.
    pub fn client(&self) -> Option<&ClientFile> {
        self.client.as_ref()
    }

    /// A fresh one-time link, for as long as there is no administrator.
    pub async fn first_link(&self) -> anyhow::Result<Option<Url>> {
        auth::first_link(&self.app.store, &self.app.public_url).await
    }

    /// Resolves when a supervisor gives up.
    pub async fn failed(&self) -> anyhow::Error {
        tokio::select! {
            () = self.tree.failed() => anyhow!("an actor kept failing; the log has the cause"),
            Some(error) = async { Some(self.storage.postgres.as_ref()?.failed().await) } => error,
        }
    }

    /// Takes no new calls, lets running ones finish, hands leases back, and ends the children.
    pub async fn stop(mut self) {
        let patience = self.app.settings.server.drain_timeout;
        let deadline = tokio::time::Instant::now() + patience;
        self.app.actors.draining().cancel();
        self.handlers.close();
        let calls = async {
            let _ = (&mut self.server).await;
            self.handlers.wait().await;
        };
        if tokio::time::timeout_at(deadline, calls).await.is_err() {
            self.server.abort();
        }
        self.tree
            .stop(deadline.duration_since(tokio::time::Instant::now()))
            .await;
        if let Some(worker) = self.worker {
            worker.stop().await;
        }
        self.storage.close().await;
    }
}

async fn write_client_file(
    settings: &Settings,
    storage: &Storage,
    url: &Url,
) -> anyhow::Result<ClientFile> {
    let data = settings.data_dir()?;
    let kept = ClientFile::read(&data)
        .ok()
        .flatten()
        .map(|file| file.api_key);
    let api_key = auth::local_key(&storage.store, &storage.installation, kept.as_deref()).await?;
    let file = ClientFile {
        url: url.as_str().trim_end_matches('/').to_owned(),
        api_key,
    };
    file.write(&data)?;
    Ok(file)
}
