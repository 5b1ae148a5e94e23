//! Restoring a backup into an empty store: first the blobs, then every row in one commit.
//!
//! Until that commit no server starts on the store, and the same command takes up where it stopped.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    path::PathBuf,
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
use futures::TryStreamExt;
use scribe_domain::UploadName;
use scribe_store::{
    blobs::{Blobs, Part},
    dump::{Standing, Target},
};

use super::{
    Snapshot, for_each_upload, sealed,
    snapshot::{SECRET_KEY, sound_parts, table_file},
};
use crate::auth::{self, Keyring};

pub struct Restore<'a> {
    /// The database, without a pooler.
    pub url: &'a str,
    pub auth: &'a auth::Settings,
    /// The folder of a private database, which keeps the secret key too.
    pub data: Option<&'a std::path::Path>,
    /// `None` leaves them as they are.
    pub blobs: Option<&'a Blobs>,
    /// Whether to go on without the uploads that are damaged in the backup.
    pub skip_damaged: bool,
    /// Whether anything can have happened after the backup.
    pub pause: bool,
}

/// The size of each part that is in the blob store already.
type Present = HashMap<(UploadName, Part), u64>;

/// Answers one sentence for each thing that was left out.
pub async fn restore(snapshot: &Snapshot, into: Restore<'_>) -> anyhow::Result<Vec<String>> {
    let mut target = Target::lock(into.url)
        .await
        .context("cannot open the database")?;
    let standing = target.standing().await?;
    if standing == Standing::Occupied {
        bail!(
            "the database is not empty, and a restore overwrites nothing; {}",
            match into.data {
                Some(data) if into.blobs.is_none() =>
                    format!("move {} aside", data.join("postgres").display()),
                Some(data) => format!(
                    "move what {} holds aside, or name a new folder with --data",
                    data.display()
                ),
                None => "make a new one, and set database.url to it".to_owned(),
            }
        );
    }
    let present = match into.blobs {
        Some(blobs) => left_by_this_restore(blobs, snapshot, standing).await?,
        None => Present::new(),
    };
    adopt_key(snapshot, &into)?;
    target.claim().await?;

    let mut left_out = Vec::new();
    if let Some(blobs) = into.blobs {
        let present = Arc::new(present);
        let copy = |name: UploadName| {
            copy_upload(
                blobs.clone(),
                present.clone(),
                snapshot.backup_root.upload(&name),
                name,
            )
        };
        left_out.extend(
            for_each_upload(&snapshot.uploads, copy)
                .await?
                .into_iter()
                .flatten(),
        );
    }
    ensure!(
        left_out.is_empty() || into.skip_damaged,
        "the backup has damaged uploads, {} in all: {}. Mend them from another copy and run this again, or add \
         --skip-damaged to restore the text without those images",
        left_out.len(),
        left_out[0]
    );

    let mut load = target.load(&snapshot.manifest.database).await?;
    for table in &snapshot.manifest.database.tables {
        let path = snapshot.folder.join(table_file(table));
        if load.has(table) {
            let loaded = load.copy(table, File::open(&path)?).await;
            loaded.with_context(|| format!("cannot load {}", path.display()))?;
        } else {
            left_out.push(format!(
                "the table {} is not Scribe's; its rows are in {}",
                table.name,
                path.display()
            ));
        }
    }
    load.commit(into.pause).await?;
    target.unlock().await?;
    Ok(left_out)
}

/// Refuses any other blobs: they may be those of a running Scribe, and each would remove what the other still needs.
async fn left_by_this_restore(
    blobs: &Blobs,
    snapshot: &Snapshot,
    standing: Standing,
) -> anyhow::Result<Present> {
    let ours: HashSet<_> = snapshot
        .uploads
        .iter()
        .filter(|_| standing == Standing::Interrupted)
        .collect();
    let (mut present, mut listing) = (Present::new(), blobs.list());
    while let Some((name, part, size)) = listing.try_next().await? {
        ensure!(
            ours.contains(&name),
            "the blob store is not empty: it holds {name}. Set blobs.dir or blobs.s3.prefix to an empty place, or add \
             --database-only if these are the blobs of the database that was lost"
        );
        present.insert((name, part), size);
    }
    Ok(present)
}

fn adopt_key(snapshot: &Snapshot, into: &Restore<'_>) -> anyhow::Result<()> {
    let secret = snapshot.secret_key()?;
    let fits = |ours: anyhow::Result<_>| {
        anyhow::Ok(Keyring::new(&ours?)?.id() == Keyring::new(&secret)?.id())
    };
    match (into.data, &into.auth.secret_key) {
        (Some(data), None) => ensure!(
            fits(auth::keep_secret_key(data, &secret))?,
            "{} has another secret.key than the backup; name a new folder with --data",
            data.display()
        ),
        (_, set) => ensure!(
            set.clone()
                .is_some_and(|ours| fits(Ok(ours)).unwrap_or(false)),
            "the backup's secrets can be read only with its key; set auth.secret_key (SCRIBE_AUTH__SECRET_KEY) to \
             the line in {}, here and on every replica",
            snapshot.folder.join(SECRET_KEY).display()
        ),
    }
    Ok(())
}

/// Answers what is wrong with it, if anything.
async fn copy_upload(
    blobs: Blobs,
    present: Arc<Present>,
    folder: PathBuf,
    name: UploadName,
) -> anyhow::Result<Option<String>> {
    let parts = match sound_parts(&folder) {
        Ok(parts) => parts,
        Err(damage) => {
            // A damaged preview must not cost the scan, whose name vouches for it.
            let source = folder.join(Part::Source.file_name());
            if sealed::sum(&source).is_ok_and(|sum| sum == name.sha256()) {
                blobs.put_file(&name, &source).await?;
            }
            return Ok(Some(format!("{damage:#}")));
        }
    };
    for part in parts {
        let file = folder.join(part.file_name());
        match part {
            _ if present.get(&(name.clone(), part)) == Some(&file.metadata()?.len()) => {}
            Part::Source => blobs.put_file(&name, &file).await?,
            preview => {
                blobs
                    .put(&name, preview, std::fs::read(file)?.into())
                    .await?
            }
        }
    }
    Ok(None)
}
