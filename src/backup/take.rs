//! Taking a backup beside running servers: one moment of the database, and the blobs that it names.

use std::{
    io::Write,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use futures::TryStreamExt;
use scribe_domain::UploadName;
use scribe_store::{
    blobs::{Blobs, Part},
    dump::{Dump, Hold},
};
use secrecy::{ExposeSecret, SecretString};

use super::{
    backup_root::BackupRoot,
    for_each_upload,
    sealed::{self, Draft},
    snapshot::{self, FORMAT, MANIFEST, Manifest, SECRET_KEY, table_file},
    upload_list::UPLOADS,
};
use crate::auth::Keyring;

pub struct Source<'a> {
    /// The database, without a pooler.
    pub url: &'a str,
    pub secret_key: &'a SecretString,
    /// `None` leaves them out.
    pub blobs: Option<&'a Blobs>,
}

pub struct Taken {
    pub folder: PathBuf,
    pub rows: u64,
    pub uploads: usize,
    /// How many of those no earlier backup had.
    pub copied: usize,
    /// One sentence for each upload that the store itself has lost. The backup has all the rest.
    pub faults: Vec<String>,
    pub pruned: usize,
}

/// With `keep`, only that many backups remain after one without faults.
pub async fn take(
    source: Source<'_>,
    root: &Path,
    keep: Option<NonZeroUsize>,
) -> anyhow::Result<Taken> {
    let backup_root = BackupRoot::write(root)?;
    let hold = match source.blobs {
        Some(blobs) => Some((blobs, Hold::take(source.url).await?)),
        None => None,
    };
    let mut draft = Draft::create(backup_root.unfinished().join("backup"))?;
    let (manifest, uploads) = write_database(&source, &backup_root, &mut draft).await?;

    // A test stops the process here, and changes the store meanwhile.
    if fail::has_failpoints() && fail::eval("backup-uploads", drop).is_some() {
        nix::sys::signal::raise(nix::sys::signal::SIGSTOP)?;
    }

    let (mut new, mut faults) = (Vec::new(), Vec::new());
    if let Some((blobs, mut hold)) = hold {
        new.extend(
            uploads
                .iter()
                .filter(|name| !backup_root.upload(name).is_dir())
                .cloned(),
        );
        sealed::create_private(&backup_root.blobs())?;
        let copy = |name: UploadName| {
            copy_upload(
                blobs.clone(),
                backup_root.unfinished().join(name.as_str()),
                backup_root.upload(&name),
                name,
            )
        };
        faults.extend(for_each_upload(&new, copy).await?.into_iter().flatten());
        sealed::sync(&backup_root.blobs())?;
        if !faults.is_empty() {
            hold.confirm()
                .await
                .context("uploads were removed while the database was away; back up again")?;
        }
    }

    let folder = backup_root.next_backup(manifest.taken_at)?;
    draft
        .seal(&folder)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    backup_root.clear_unfinished()?;
    let pruned = match keep.filter(|_| faults.is_empty()) {
        Some(keep) => backup_root
            .prune(keep.get())
            .context("the backup is finished, but the old ones were not removed")?,
        None => 0,
    };
    let rows = manifest
        .database
        .tables
        .iter()
        .map(|table| table.rows)
        .sum();
    Ok(Taken {
        folder,
        rows,
        uploads: uploads.len(),
        copied: new.len() - faults.len(),
        faults,
        pruned,
    })
}

async fn write_database(
    source: &Source<'_>,
    backup_root: &BackupRoot,
    draft: &mut Draft,
) -> anyhow::Result<(Manifest, Vec<UploadName>)> {
    let (mut dump, mut database) = Dump::begin(source.url)
        .await
        .context("cannot read the database")?;
    let taken_at = chrono::Utc::now();
    let (store_id, key_id) = dump.identity().await?;
    ensure!(
        key_id == Keyring::new(source.secret_key)?.id(),
        "the secret key is not the one that this database was set up with, so a backup could not be restored; \
         give this command the settings of `scribe serve`"
    );
    let has_blobs = source.blobs.is_some();
    // Otherwise `keep` would remove backups in favour of some that cannot stand in for them.
    if let Some(last) = backup_root
        .backups()?
        .iter()
        .rev()
        .find_map(|(_, it)| snapshot::manifest::<Manifest>(it).ok())
    {
        ensure!(
            last.store_id == store_id,
            "the folder holds the backups of another Scribe, or of a database that this one has lost; restore from it, or name a new folder"
        );
        ensure!(
            last.has_blobs == has_blobs,
            "backups with and without --database-only need a folder each"
        );
    }

    for table in &mut database.tables {
        let mut entry = draft.entry(&table_file(table))?;
        let copied = dump.copy(table, &mut entry).await;
        copied.with_context(|| format!("cannot copy the table {}", table.name))?;
        draft.add(entry)?;
    }
    let uploads = if has_blobs {
        dump.uploads().await?
    } else {
        Vec::new()
    };
    dump.close().await?;

    let release = env!("CARGO_PKG_VERSION").to_owned();
    let manifest = Manifest {
        format: FORMAT,
        release,
        taken_at,
        store_id,
        has_blobs,
        database,
    };
    draft.write(MANIFEST, &serde_json::to_vec_pretty(&manifest)?)?;
    draft.write(
        SECRET_KEY,
        format!("{}\n", source.secret_key.expose_secret().trim()).as_bytes(),
    )?;
    draft.write(
        UPLOADS,
        uploads
            .iter()
            .flat_map(|name| [name.as_str(), "\n"])
            .collect::<String>()
            .as_bytes(),
    )?;
    Ok((manifest, uploads))
}

/// Answers what is wrong with it, if anything. A damaged one is not kept, so that the next backup looks again.
async fn copy_upload(
    blobs: Blobs,
    draft: PathBuf,
    place: PathBuf,
    name: UploadName,
) -> anyhow::Result<Option<String>> {
    let mut draft = Draft::create(draft)?;
    for part in Part::ALL {
        let mut blob = match blobs.stream(&name, part, false).await? {
            Some(blob) => blob,
            None if part == Part::Source => {
                return Ok(Some(format!("the store has lost the upload {name}")));
            }
            None => continue,
        };
        let mut entry = draft.entry(part.file_name())?;
        while let Some(bytes) = blob.body.try_next().await? {
            entry.write_all(&bytes)?;
        }
        let sum = draft.add(entry)?;
        if part == Part::Source && !name.as_str().starts_with(&sum) {
            return Ok(Some(format!(
                "the upload {name} has changed in the store since it was received"
            )));
        }
    }
    place.parent().map_or(Ok(()), sealed::create_private)?;
    draft.seal(&place)?;
    Ok(None)
}
