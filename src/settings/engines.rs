//! The settings of what Scribe runs as child processes.

use std::{ffi::OsString, num::NonZeroUsize, path::PathBuf, time::Duration};

use scribe_imaging::Limits;
use scribe_weights::Folder;
use serde::Deserialize;

use super::Settings;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Models {
    dir: Option<PathBuf>,
}

impl Models {
    pub fn folder(&self) -> Folder {
        Folder::new(self.dir.clone())
    }
}

/// Where a command that runs no service finds `models.dir`.
#[derive(clap::Args)]
pub struct WeightsLocation {
    /// A TOML file of settings, of which models.dir is used
    #[arg(long, global = true, env = "SCRIBE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

impl WeightsLocation {
    /// For a command that has no `--config`.
    pub fn from_environment() -> Self {
        Self {
            config: std::env::var_os("SCRIBE_CONFIG").map(PathBuf::from),
        }
    }

    pub fn folder(&self, flag: Option<PathBuf>) -> anyhow::Result<Folder> {
        Ok(if flag.is_some() {
            Folder::new(flag)
        } else {
            Settings::read(self.config.as_deref())?.models.folder()
        })
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Images {
    max_pixels: Option<u64>,
    #[serde(with = "humantime_serde")]
    timeout: Option<Duration>,
    concurrency: Option<NonZeroUsize>,
}

impl Images {
    pub fn limits(&self) -> Limits {
        let default = Limits::default();
        Limits {
            max_pixels: self.max_pixels.unwrap_or(default.max_pixels),
            timeout: self.timeout.unwrap_or(default.timeout),
            concurrency: self
                .concurrency
                .map_or(default.concurrency, NonZeroUsize::get),
        }
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worker {
    /// Off where every model is remote.
    pub embedded: bool,
    concurrency: Option<NonZeroUsize>,
    #[serde(with = "humantime_serde")]
    timeout: Option<Duration>,
    /// The file of a learnt hand that stands in for `print`. Only `scribe transcribe --model` sets it.
    #[serde(skip)]
    pub hand: Option<PathBuf>,
}

impl Default for Worker {
    fn default() -> Self {
        Self {
            embedded: true,
            concurrency: None,
            timeout: None,
            hand: None,
        }
    }
}

impl Worker {
    /// The flags of `scribe worker` that say the same.
    pub fn flags(&self, images: &Images, models: &Models) -> Vec<OsString> {
        let flags = [
            self.concurrency
                .map(|pages| format!("--concurrency={pages}")),
            self.timeout
                .map(|timeout| format!("--timeout={}", timeout.as_secs())),
            images
                .max_pixels
                .map(|pixels| format!("--max-pixels={pixels}")),
        ];
        let weights = ["--models".into(), models.folder().path().into()];
        flags
            .into_iter()
            .flatten()
            .map(OsString::from)
            .chain(weights)
            .chain(
                self.hand
                    .iter()
                    .flat_map(|file| ["--hand".into(), file.into()]),
            )
            .collect()
    }
}
