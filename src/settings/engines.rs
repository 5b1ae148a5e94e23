//! The settings of what Scribe runs as child processes.

use std::{ffi::OsString, num::NonZeroUsize, time::Duration};

use scribe_imaging::Limits;
use serde::Deserialize;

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
            concurrency: self.concurrency.map_or(default.concurrency, NonZeroUsize::get),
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
}

impl Default for Worker {
    fn default() -> Self {
        Self { embedded: true, concurrency: None, timeout: None }
    }
}

impl Worker {
    /// The flags of `scribe worker` that say the same.
    pub fn flags(&self, images: &Images) -> Vec<OsString> {
        let flags = [
            self.concurrency.map(|pages| format!("--concurrency={pages}")),
            self.timeout.map(|timeout| format!("--timeout={}", timeout.as_secs())),
            images.max_pixels.map(|pixels| format!("--max-pixels={pixels}")),
        ];
        flags.into_iter().flatten().map(OsString::from).collect()
    }
}
