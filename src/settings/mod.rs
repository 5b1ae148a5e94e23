//! Settings: flags, then `SCRIBE_<SECTION>__<KEY>`, then a TOML file. docs/administrator/settings.md lists them.

mod engines;
pub mod http;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, SocketAddr},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use config::{
    Config, ConfigBuilder, ConfigError, Environment, File, FileFormat, builder::DefaultState,
};
pub use engines::WeightsLocation;
use scribe_actors::settings as actors;
use scribe_domain::{Quotas, limits};
use scribe_remote::{
    collector::TraceSettings,
    fetch::FetchSettings,
    providers::{ProviderSettings, ReadingSettings},
    triplet::TripletSettings,
};
use scribe_store::{DatabaseSettings, blobs::BlobSettings};
use serde::Deserialize;
use url::Url;

use crate::{auth, client_file::default_data_dir, telemetry::metrics};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub data: Option<PathBuf>,
    pub listen: Option<SocketAddr>,
    /// The address that people and IIIF ids use. By default, the one that Scribe listens on.
    pub public_url: Option<Url>,
    pub server: Server,
    pub database: DatabaseSettings,
    pub blobs: BlobSettings,
    pub quota: Quotas,
    pub auth: auth::Settings,
    pub http: http::Settings,
    pub fetch: FetchSettings,
    pub images: engines::Images,
    pub worker: engines::Worker,
    pub models: engines::Models,
    pub reading: ReadingSettings,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub triplet: Option<TripletSettings>,
    pub metrics: metrics::Settings,
    pub traces: TraceSettings,
    queues: actors::Queues,
    jobs: actors::Jobs,
    ingest: actors::Ingest,
    iiif: actors::Iiif,
    events: actors::Events,
    outbox: actors::Outbox,
    retention: actors::Retention,
    pub cache: actors::Cache,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    /// How long a stop waits for running calls.
    #[serde(with = "humantime_serde")]
    pub drain_timeout: Duration,
    #[serde(with = "humantime_serde")]
    pub idle_timeout: Duration,
    /// RPCs under way at once. More would only wait for the same cores and connections, with their pages in memory.
    pub max_calls: NonZeroUsize,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            drain_timeout: Duration::from_secs(20),
            idle_timeout: Duration::from_secs(120),
            max_calls: const { NonZeroUsize::new(256).unwrap() },
        }
    }
}

/// Where a command finds the deployment that it acts on.
#[derive(clap::Args)]
pub struct Location {
    /// The folder for the database, uploads and keys [default: the user's data folder]
    #[arg(long, global = true, env = "SCRIBE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    /// A TOML file of settings
    #[arg(long, global = true, env = "SCRIBE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// The address that people and IIIF ids use [default: the one that Scribe listens on]
    #[arg(long, global = true, env = "SCRIBE_PUBLIC_URL", value_name = "URL")]
    public_url: Option<Url>,
}

impl Location {
    pub fn settings(self) -> anyhow::Result<Settings> {
        let mut settings = Settings::read(self.config.as_deref())?;
        settings.data = self.data.or(settings.data);
        settings.public_url = self.public_url.or(settings.public_url);
        if let Some(url) = &settings.public_url {
            let origin = url.origin().ascii_serialization();
            ensure!(
                url.as_str() == format!("{origin}/"),
                "public_url must be an origin such as https://scribe.example.org"
            );
        }
        Ok(settings)
    }
}

impl Settings {
    /// For a run that is thrown away. It keeps how pages are read, and nothing that would reach a real deployment.
    pub fn scratch(config: Option<&Path>, data: &Path) -> anyhow::Result<Self> {
        let Self {
            images,
            worker,
            models,
            reading,
            providers,
            jobs,
            iiif,
            ..
        } = Self::read(config)?;
        Ok(Self {
            data: Some(data.to_owned()),
            listen: Some((Ipv4Addr::LOCALHOST, 0).into()),
            images,
            worker,
            models,
            reading,
            providers,
            jobs: actors::Jobs {
                concurrency: jobs.concurrency.max(1),
                max_outage: Duration::from_secs(60),
                ..jobs
            },
            iiif,
            ..Self::default()
        })
    }

    fn read(file: Option<&Path>) -> anyhow::Result<Self> {
        let mut sources = defaults()?;
        if let Some(file) = file {
            sources = sources.add_source(File::from(file).format(FileFormat::Toml));
        }
        // A variable without a section, such as SCRIBE_URL, is a flag's.
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(name, _)| name.contains("__"));
        let environment = Environment::with_prefix("SCRIBE")
            .prefix_separator("_")
            .separator("__");
        let settings: Self = sources
            .add_source(environment.source(Some(variables.collect())))
            .build()
            .and_then(Config::try_deserialize)
            .context("the settings cannot be used")?;

        let most = limits::MAX_ANNOTATIONS;
        ensure!(
            (1..=most).contains(&settings.iiif.max_annotations),
            "iiif.max_annotations must be from 1 to {most}"
        );
        let most = limits::ITEM_IMAGES;
        ensure!(
            settings.iiif.max_manifest_canvases <= most,
            "iiif.max_manifest_canvases must be at most {most}"
        );
        ensure!(
            settings.queues.lease >= Duration::from_secs(1),
            "queues.lease must be at least 1s"
        );
        ensure!(
            !settings.queues.poll.is_zero(),
            "queues.poll must be more than 0s"
        );
        ensure!(
            !settings.events.poll.is_zero(),
            "events.poll must be more than 0s"
        );
        ensure!(
            !settings.events.keep_alive.is_zero(),
            "events.keep_alive must be more than 0s"
        );
        ensure!(
            !settings.retention.webhook_deliveries.is_zero(),
            "retention.webhook_deliveries must be more than 0s"
        );
        ensure!(
            !settings.retention.interval.is_zero(),
            "retention.interval must be more than 0s"
        );
        ensure!(
            settings.database.max_connections >= 2,
            "database.max_connections must be at least 2"
        );
        Ok(settings)
    }

    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        self.data.clone().map_or_else(default_data_dir, Ok)
    }

    pub fn listen_address(&self) -> SocketAddr {
        self.listen.unwrap_or((Ipv4Addr::LOCALHOST, 8080).into())
    }

    pub fn for_actors(&self) -> actors::Settings {
        actors::Settings {
            queues: self.queues.clone(),
            jobs: self.jobs.clone(),
            ingest: self.ingest.clone(),
            iiif: self.iiif.clone(),
            events: self.events.clone(),
            outbox: self.outbox.clone(),
            retention: self.retention.clone(),
            cache: self.cache.clone(),
        }
    }
}

/// A quota's two tables have different defaults, which serde cannot tell apart.
fn defaults() -> Result<ConfigBuilder<DefaultState>, ConfigError> {
    Ok(
        Config::builder().add_source(Config::try_from(&BTreeMap::from([(
            "quota",
            Quotas::default(),
        )]))?),
    )
}
