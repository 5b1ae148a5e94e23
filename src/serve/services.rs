//! What the actors work with, made from the settings.

use scribe_actors::{Services, Shutdown};
use scribe_document::{page::Site, presentation::Presenter};
use scribe_imaging::Imaging;
use scribe_remote::{
    fetch::Fetcher,
    providers::{Registry, WorkerEndpoint},
    triplet::Triplet,
};
use tokio::sync::watch;
use url::Url;

use super::storage::Storage;
use crate::settings::Settings;

pub fn services(
    settings: &Settings,
    storage: &Storage,
    imaging: Imaging,
    embedded_worker: Option<watch::Receiver<Option<WorkerEndpoint>>>,
    public_url: &Url,
) -> anyhow::Result<Services> {
    let for_actors = settings.for_actors();
    let site = Site::new(public_url.as_str()).with_max_annotations(for_actors.iiif.max_annotations);
    let image_api = settings
        .triplet
        .as_ref()
        .map(|triplet| triplet.image_api(public_url));
    Ok(Services {
        store: storage.store.clone(),
        imaging,
        registry: Registry::new(
            settings.reading.clone(),
            settings.providers.clone(),
            embedded_worker,
        )?
        .with_weights(settings.models.folder()),
        fetcher: Fetcher::for_service(&settings.fetch, public_url)?,
        triplet: settings.triplet.as_ref().map(Triplet::new).transpose()?,
        keyring: storage.keyring.clone(),
        presenter: Presenter::new(
            site.clone(),
            public_url.as_str(),
            image_api.as_ref().map(Url::as_str),
        ),
        site,
        public_url: public_url.clone(),
        settings: for_actors,
        shutdown: Shutdown::default(),
    })
}
