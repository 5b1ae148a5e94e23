//! The file in which a backup names its uploads.

use std::{fs, path::Path};

use anyhow::Context;
use scribe_domain::UploadName;

pub(super) const UPLOADS: &str = "uploads.txt";

pub(super) fn uploads(backup: &Path) -> anyhow::Result<Vec<UploadName>> {
    let path = backup.join(UPLOADS);
    let read = || {
        fs::read_to_string(&path)?
            .lines()
            .map(|name| Ok(name.parse()?))
            .collect::<anyhow::Result<_>>()
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
