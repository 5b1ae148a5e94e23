//! The folder that holds the backups: its lock, its names, and the removal of old ones.

use std::{
    collections::HashSet,
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use scribe_domain::UploadName;
use walkdir::WalkDir;

use super::{sealed, upload_list};

const MARK: &str = "scribe-backups";

pub struct BackupRoot {
    root: PathBuf,
    _lock: File,
}

impl BackupRoot {
    pub fn is_at(root: &Path) -> bool {
        root.join(MARK).is_file()
    }

    /// Beside other readers. The folder may be read-only.
    pub fn read(root: &Path) -> anyhow::Result<Self> {
        let mark = File::open(root.join(MARK))
            .with_context(|| format!("{} holds no backups", root.display()))?;
        Self::locked(root, mark.try_lock_shared(), mark)
    }

    /// Alone. Makes the folder if need be, and clears away what an interrupted backup left.
    pub fn write(root: &Path) -> anyhow::Result<Self> {
        let unwritable = || format!("cannot write to {}", root.display());
        sealed::create_private(root).with_context(unwritable)?;
        let is_empty = names(root)?
            .iter()
            .all(|name| name == "lost+found" || name.starts_with('.'));
        ensure!(
            is_empty || Self::is_at(root),
            "{} holds other files; name a new or empty folder",
            root.display()
        );
        let mark = File::options()
            .create(true)
            .append(true)
            .open(root.join(MARK))
            .with_context(unwritable)?;
        let backup_root = Self::locked(root, mark.try_lock(), mark)?;
        backup_root.clear_unfinished().with_context(unwritable)?;
        Ok(backup_root)
    }

    fn locked(root: &Path, attempt: Result<(), TryLockError>, mark: File) -> anyhow::Result<Self> {
        match attempt {
            Ok(()) => Ok(Self {
                root: root.to_owned(),
                _lock: mark,
            }),
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "{} is in use by another backup or restore; try again when that has ended",
                    root.display()
                )
            }
            Err(TryLockError::Error(error)) => {
                Err(error).with_context(|| format!("cannot lock {}", root.display()))
            }
        }
    }

    /// Oldest first. They are ordered by number, since a clock can go back.
    pub fn backups(&self) -> anyhow::Result<Vec<(u32, PathBuf)>> {
        let numbered = |name: String| {
            let (number, _) = name.strip_suffix('Z')?.split_once('-')?;
            Some((number.parse().ok()?, self.root.join(&name)))
        };
        let mut backups: Vec<_> = names(&self.root)?
            .into_iter()
            .filter_map(numbered)
            .collect();
        backups.sort();
        Ok(backups)
    }

    pub fn next_backup(&self, time: scribe_store::Timestamp) -> anyhow::Result<PathBuf> {
        let number = self.backups()?.last().map_or(1, |(last, _)| last + 1);
        Ok(self
            .root
            .join(format!("{number:06}-{}", time.format("%Y%m%dT%H%M%SZ"))))
    }

    pub fn blobs(&self) -> PathBuf {
        self.root.join("blobs")
    }

    pub fn upload(&self, name: &UploadName) -> PathBuf {
        self.blobs().join(&name.as_str()[..2]).join(name.as_str())
    }

    pub fn unfinished(&self) -> PathBuf {
        self.root.join("unfinished")
    }

    pub fn clear_unfinished(&self) -> io::Result<()> {
        match fs::remove_dir_all(self.unfinished()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removal => removal,
        }
    }

    /// Removes all but the newest backups, then the uploads that none of those lists. Answers how many backups went.
    pub fn prune(&self, keep: usize) -> anyhow::Result<usize> {
        let backups = self.backups()?;
        let (old, kept) = backups.split_at(backups.len().saturating_sub(keep));
        let mut listed = HashSet::new();
        for (_, backup) in kept {
            sealed::check(backup)?;
            listed.extend(upload_list::uploads(backup)?);
        }
        for (_, backup) in old {
            self.discard(backup)?;
        }
        sealed::sync(&self.root)?;
        sealed::create_private(&self.blobs())?;
        for entry in WalkDir::new(self.blobs())
            .min_depth(2)
            .max_depth(2)
            .sort_by_file_name()
        {
            let entry = entry?;
            if entry
                .file_name()
                .to_string_lossy()
                .parse()
                .is_ok_and(|name: UploadName| !listed.contains(&name))
            {
                self.discard(entry.path())?;
            }
        }
        Ok(old.len())
    }

    /// It loses its name first, so that half of it is never taken for the whole.
    fn discard(&self, folder: &Path) -> anyhow::Result<()> {
        fs::rename(folder, self.unfinished())
            .and_then(|()| self.clear_unfinished())
            .with_context(|| format!("cannot remove {}", folder.display()))
    }
}

fn names(folder: &Path) -> anyhow::Result<Vec<String>> {
    fs::read_dir(folder)
        .and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
                .collect()
        })
        .with_context(|| format!("cannot read {}", folder.display()))
}
