//! Where weights are kept. A model's folder appears whole, by a rename, so a worker never reads half of one.

use std::{
    fmt,
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use crate::{Model, Result, WeightsError, error::at, megabytes};

#[derive(Clone, Debug, PartialEq)]
pub struct Folder(PathBuf);

/// Outside the data folder, so that every service and `scribe transcribe` share one copy.
impl Default for Folder {
    fn default() -> Self {
        Self(
            dirs::cache_dir()
                .unwrap_or_else(|| "/var/cache".into())
                .join("scribe/models"),
        )
    }
}

impl Folder {
    pub fn new(path: Option<PathBuf>) -> Self {
        path.map_or_else(Self::default, |path| {
            Self(std::path::absolute(&path).unwrap_or(path))
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn of(&self, model: &Model) -> PathBuf {
        self.0.join(model.name)
    }

    pub fn has(&self, model: &Model) -> bool {
        model
            .files
            .iter()
            .all(|file| file.optional || self.of(model).join(file.name).is_file())
    }

    pub fn require(
        &self,
        models: impl IntoIterator<Item = &'static Model>,
    ) -> std::result::Result<(), Missing> {
        let mut models: Vec<_> = models
            .into_iter()
            .filter(|model| !self.has(model))
            .collect();
        models.dedup();
        if models.is_empty() {
            Ok(())
        } else {
            Err(Missing {
                models,
                folder: self.clone(),
            })
        }
    }

    /// It keeps what an earlier attempt left.
    pub fn stage(&self, model: &'static Model) -> Result<Staging> {
        fs::create_dir_all(&self.0).map_err(at(&self.0))?;
        let lock_path = self.0.join(format!(".{}.lock", model.name));
        let lock = File::create(&lock_path).map_err(at(&lock_path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => WeightsError::Busy(model.name),
            TryLockError::Error(error) => at(&lock_path)(error),
        })?;
        let path = self.0.join(format!(".{}.partial", model.name));
        fs::create_dir_all(&path).map_err(at(&path))?;
        Ok(Staging {
            model,
            path,
            target: self.of(model),
            _lock: lock,
        })
    }
}

/// A model's files on their way in. One process at a time holds it.
pub struct Staging {
    pub(crate) model: &'static Model,
    path: PathBuf,
    target: PathBuf,
    _lock: File,
}

impl Staging {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces what was installed.
    pub fn install(self) -> Result<()> {
        for entry in fs::read_dir(&self.path).map_err(at(&self.path))? {
            entry
                .and_then(|entry| File::open(entry.path())?.sync_all())
                .map_err(at(&self.path))?;
        }
        match fs::remove_dir_all(&self.target) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(at(&self.target)(error)),
            _ => fs::rename(&self.path, &self.target).map_err(at(&self.target)),
        }
    }

    pub fn clear(&self) -> Result<()> {
        fs::remove_dir_all(&self.path)
            .and_then(|()| fs::create_dir(&self.path))
            .map_err(at(&self.path))
    }
}

/// Not `fs::copy`, which would keep a mode that hides the file from the worker's user.
pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut original = File::open(from).map_err(at(from))?;
    let copied = File::create(to).and_then(|mut copy| io::copy(&mut original, &mut copy));
    copied.map(drop).map_err(at(to))
}

/// Its text gives the command that gets the weights, and their size.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Missing {
    models: Vec<&'static Model>,
    folder: Folder,
}

impl fmt::Display for Missing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.models.iter().map(|model| model.name).collect();
        write!(
            out,
            "the weights of {} are not installed; run `scribe models pull {}",
            names.join(" and "),
            names.join(" ")
        )?;
        if self.folder != Folder::default() {
            write!(out, " --dir '{}'", self.folder.0.display())?;
        }
        write!(
            out,
            "`, which downloads {}",
            megabytes(self.models.iter().map(|model| model.bytes()).sum())
        )
    }
}
