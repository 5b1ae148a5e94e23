//! `client.json`, through which commands on the same machine find a service and its key.

use std::{
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

const NAME: &str = "client.json";

/// The data folder of a command that was given none.
pub fn default_data_dir() -> anyhow::Result<PathBuf> {
    Ok(dirs::data_local_dir()
        .context("this user has no home folder; name a data folder with --data")?
        .join("scribe"))
}

/// Not `Debug`, so that the key cannot reach a log.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClientFile {
    pub url: String,
    pub api_key: String,
}

impl ClientFile {
    /// `None` when the data folder has none.
    pub fn read(data_dir: &Path) -> anyhow::Result<Option<Self>> {
        let path = data_dir.join(NAME);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        serde_json::from_slice(&bytes).with_context(|| {
            format!(
                "{} is damaged; delete it, and `scribe serve` writes a new one",
                path.display()
            )
        })
    }

    /// Replaces the file in one step. It has mode 0600 from its first byte.
    pub fn write(&self, data_dir: &Path) -> anyhow::Result<()> {
        let path = data_dir.join(NAME);
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(data_dir)?;
            writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
            file.as_file().sync_all()?;
            file.persist(&path)?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
