//! One backup: its files, and the check that they are as they were written.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use scribe_domain::UploadName;
use scribe_store::{
    Timestamp,
    blobs::Part,
    dump::{Contents, Table},
};
use secrecy::SecretString;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    backup_root::BackupRoot,
    for_each_upload, sealed,
    upload_list::{UPLOADS, uploads},
};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const SECRET_KEY: &str = "secret.key";
/// Raised when an earlier release could no longer read a backup's files.
pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub release: String,
    pub taken_at: Timestamp,
    /// Stays the same across restores.
    pub store_id: String,
    pub has_blobs: bool,
    pub database: Contents,
}

/// A backup whose own files are sound. Its uploads are checked as they are read.
pub struct Snapshot {
    pub folder: PathBuf,
    pub manifest: Manifest,
    pub uploads: Vec<UploadName>,
    pub(super) backup_root: BackupRoot,
}

impl Snapshot {
    /// `path` is one backup, or the folder whose newest is meant.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let path = path
            .canonicalize()
            .with_context(|| format!("cannot read {}", path.display()))?;
        let (backup_root, folder) = match path.parent().filter(|parent| BackupRoot::is_at(parent)) {
            Some(parent) => (BackupRoot::read(parent)?, path),
            None => {
                let backup_root = BackupRoot::read(&path)?;
                let newest = backup_root.backups()?.pop();
                (
                    backup_root,
                    newest
                        .with_context(|| format!("{} holds no finished backup", path.display()))?
                        .1,
                )
            }
        };
        let damaged = || {
            format!(
                "the backup {} is damaged, so name an earlier one",
                folder.display()
            )
        };
        let files = sealed::check(&folder).with_context(damaged)?;

        #[derive(Deserialize)]
        struct Head {
            format: u32,
            release: String,
        }
        let Head { format, release } = manifest(&folder)?;
        ensure!(
            format <= FORMAT,
            "the backup was written by Scribe {release}; use that release or a later one"
        );
        let manifest: Manifest = manifest(&folder)?;
        let tables = manifest.database.tables.iter().map(table_file);
        let mut needed = tables.chain([MANIFEST, SECRET_KEY, UPLOADS].map(str::to_owned));
        ensure!(needed.all(|file| files.contains(&file)), damaged());
        Ok(Self {
            uploads: uploads(&folder)?,
            folder,
            manifest,
            backup_root,
        })
    }

    pub(super) fn secret_key(&self) -> anyhow::Result<SecretString> {
        Ok(fs::read_to_string(self.folder.join(SECRET_KEY))?.into())
    }

    /// One sentence for each upload that is missing or has changed.
    pub async fn damaged_uploads(&self) -> anyhow::Result<Vec<String>> {
        let faults = for_each_upload(&self.uploads, |name| {
            let folder = self.backup_root.upload(&name);
            async move { Ok(sound_parts(&folder).err().map(|error| format!("{error:#}"))) }
        });
        Ok(faults.await?.into_iter().flatten().collect())
    }
}

pub(super) fn manifest<T: DeserializeOwned>(backup: &Path) -> anyhow::Result<T> {
    let path = backup.join(MANIFEST);
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn table_file(table: &Table) -> String {
    format!("{}.zst", table.name)
}

/// The parts in an upload's folder, unless any is damaged. A document has only its source.
pub(super) fn sound_parts(folder: &Path) -> anyhow::Result<Vec<Part>> {
    ensure!(folder.is_dir(), "{} is missing", folder.display());
    let files = sealed::check(folder)?;
    let is_listed = |part: &Part| files.iter().any(|file| file == part.file_name());
    let is_accounted_for = |part: Part| is_listed(&part) || !folder.join(part.file_name()).exists();
    let is_whole = is_listed(&Part::Source) && Part::ALL.into_iter().all(is_accounted_for);
    ensure!(
        is_whole,
        "{} has lost some of its checksums",
        folder.display()
    );
    Ok(Part::ALL.into_iter().filter(is_listed).collect())
}
