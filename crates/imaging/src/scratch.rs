//! Private temporary folders. Each is locked while it is in use, so that those of a killed process can be told apart.

use std::{
    fs::{self, DirEntry, File, Permissions},
    io,
    os::unix::fs::PermissionsExt,
    path::Path,
    time::Duration,
};

use tempfile::TempDir;

const PREFIX: &str = "scribe-scratch-";
/// Far longer than it takes from making a folder to locking it.
const GRACE: Duration = Duration::from_secs(60);

pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::under(&std::env::temp_dir())
    }

    fn under(parent: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let _lock = File::open(&folder)?;
        _lock.lock_shared()?;
        Ok(Self { folder, _lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Fails if the disk is full. A program then fails as it does on a bad file, which must not be blamed for it.
    pub(crate) async fn check_room(&self) -> io::Result<()> {
        tokio::fs::write(self.path().join("room"), vec![0; 1 << 20]).await
    }

    /// Removes the folders that no process holds any more, as far as it may.
    pub fn sweep() {
        sweep(&std::env::temp_dir());
    }
}

fn sweep(parent: &Path) {
    let remove_if_abandoned = |entry: DirEntry| -> io::Result<()> {
        let found = entry.metadata()?;
        let is_old = found.modified()?.elapsed().is_ok_and(|age| age > GRACE);
        if found.is_dir() && is_old && File::open(entry.path())?.try_lock().is_ok() {
            fs::remove_dir_all(entry.path())?;
        }
        Ok(())
    };
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX))
        .for_each(|entry| drop(remove_if_abandoned(entry)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_other_user_can_look_inside() {
        let scratch = Scratch::new().unwrap();
        let mode = scratch.path().metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o700);
    }

    #[test]
    fn only_an_old_folder_of_ours_that_nobody_holds_is_swept() {
        let parent = tempfile::tempdir().unwrap();
        let held = Scratch::under(parent.path()).unwrap();
        let [left, young, other] = ["scribe-scratch-left", "scribe-scratch-young", "other"]
            .map(|name| parent.path().join(name));
        [&left, &young, &other]
            .iter()
            .for_each(|folder| fs::create_dir(folder).unwrap());
        fs::write(left.join("scan"), "x").unwrap();
        for old in [held.path(), &left, &other] {
            File::open(old)
                .unwrap()
                .set_modified(std::time::UNIX_EPOCH)
                .unwrap();
        }

        sweep(parent.path());

        assert_eq!(
            [held.path(), &left, &young, &other].map(Path::exists),
            [true, false, true, true]
        );
    }
}
