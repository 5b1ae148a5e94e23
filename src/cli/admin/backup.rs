//! `scribe admin backup` and `restore`

use std::{num::NonZeroUsize, os::unix::fs::MetadataExt, path::PathBuf};

use anyhow::{Context, ensure};
use scribe_store::{blobs::Blobs, schema};

use super::check;
use crate::{
    auth,
    backup::{self, Snapshot},
    serve::{Access, Database, Storage},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Backup {
    /// The folder of backups, made if need be. With --verify, also one backup in it.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Make no backup, but read the newest one whole and compare it with its checksums
    #[arg(long, conflicts_with_all = ["keep", "database_only"])]
    verify: bool,
    /// Then remove all but the newest N backups, with the uploads that only those held [default: keep all]
    #[arg(long, value_name = "N")]
    keep: Option<NonZeroUsize>,
    /// Leave out the uploads, where something else keeps them safe
    #[arg(long)]
    database_only: bool,
}

impl Backup {
    pub async fn run(self, settings: &Settings) -> anyhow::Result<()> {
        if self.verify {
            return verify(&Snapshot::open(&self.folder)?).await;
        }
        let database = Database::reach(settings, Access::Visit).await?;
        let outcome = self.take(settings, &database).await;
        database.close().await;
        outcome
    }

    async fn take(self, settings: &Settings, database: &Database) -> anyhow::Result<()> {
        let secret_key = auth::secret_key(&settings.auth, database.data())?;
        let blobs = blobs(settings, self.database_only)?;
        let source = backup::Source {
            url: &database.direct_url,
            secret_key: &secret_key,
            blobs: blobs.as_ref(),
        };
        let taken = backup::take(source, &self.folder, self.keep).await?;
        println!("{}", taken.folder.display());
        eprintln!(
            "Backed up {} rows and {} uploads, {} of them new.",
            taken.rows, taken.uploads, taken.copied
        );
        if taken.pruned > 0 {
            eprintln!("Old backups removed: {}.", taken.pruned);
        }
        for fault in &taken.faults {
            eprintln!("left out: {fault}");
        }
        ensure!(
            taken.faults.is_empty(),
            "the backup is finished, but lacks {} of the uploads; check the blobs settings, or delete their items",
            taken.faults.len()
        );
        Ok(())
    }
}

async fn verify(snapshot: &Snapshot) -> anyhow::Result<()> {
    let damaged = snapshot.damaged_uploads().await?;
    for fault in &damaged {
        println!("damaged: {fault}");
    }
    ensure!(
        damaged.is_empty(),
        "the backup {} is not sound; remove the folders of those uploads, and the next backup copies them again",
        snapshot.folder.display()
    );
    println!(
        "The backup {} is sound, with {} uploads.",
        snapshot.folder.display(),
        snapshot.uploads.len()
    );
    Ok(())
}

#[derive(clap::Args)]
pub struct Restore {
    /// One backup, or the folder whose newest is meant
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Restore the database and the key, and use the uploads that are still in place
    #[arg(long)]
    database_only: bool,
    /// Go on without the uploads that are damaged in the backup
    #[arg(long, conflicts_with = "database_only")]
    skip_damaged: bool,
    /// The service was stopped before the backup, as for an upgrade of Postgres: pause nothing, and let ids run on
    #[arg(long)]
    no_pause: bool,
}

impl Restore {
    pub async fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let snapshot = Snapshot::open(&self.folder)?;
        let manifest = &snapshot.manifest;
        schema::version(&manifest.database.migrations).with_context(|| {
            format!(
                "this release cannot read the backup, which is Scribe {}'s",
                manifest.release
            )
        })?;
        ensure!(
            manifest.has_blobs || self.database_only,
            "the backup holds no uploads; add --database-only to use the ones that are still in place"
        );
        let data = settings.data_dir()?;
        ensure!(
            data.metadata().map_or(true, |folder| folder.uid()
                == nix::unistd::geteuid().as_raw())
                || settings.database.url.is_some(),
            "{} belongs to another user, who could not use what this one restores; run the restore as that user",
            data.display()
        );

        let database = Database::reach(settings, Access::Own).await?;
        let blobs = blobs(settings, self.database_only)?;
        let into = backup::Restore {
            url: &database.direct_url,
            auth: &settings.auth,
            data: database.data(),
            blobs: blobs.as_ref(),
            skip_damaged: self.skip_damaged,
            pause: !self.no_pause,
        };
        match backup::restore(&snapshot, into).await {
            Ok(left_out) => left_out
                .iter()
                .for_each(|what| eprintln!("left out: {what}")),
            Err(error) => {
                database.close().await;
                return Err(error);
            }
        }
        println!(
            "Restored the backup of {}.",
            manifest.taken_at.format("%F %T UTC")
        );

        if !self.no_pause {
            println!(
                "It is paused: see what would come back with `scribe admin reopen --dry-run`."
            );
        }

        let storage = Storage::over(database, settings).await?;
        let outcome = check::check(&storage.store, false).await;
        storage.close().await;
        outcome.context("the backup is restored")
    }
}

fn blobs(settings: &Settings, database_only: bool) -> anyhow::Result<Option<Blobs>> {
    Ok(if database_only {
        None
    } else {
        Some(Blobs::open(&settings.blobs, &settings.data_dir()?)?)
    })
}
