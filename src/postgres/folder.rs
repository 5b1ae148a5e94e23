//! Where the database's files are, who may run it, and how its socket is reached.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    os::{
        fd::AsRawFd,
        unix::{ffi::OsStrExt, fs::DirBuilderExt},
    },
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

pub const ROLE: &str = "scribe";
/// No port is opened. The number only names the socket.
pub const PORT: u16 = 5432;
/// `sun_path` on macOS, less its NUL. Linux allows four bytes more.
const SOCKET_PATH_BYTES: usize = 103;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// The system releases it when the process ends, however it ends.
pub struct FolderLock {
    _file: File,
}

impl Folder {
    pub fn create(dir: &Path) -> anyhow::Result<Self> {
        create_private(dir)
            .with_context(|| format!("cannot create the data folder {}", dir.display()))?;
        Ok(Self(dir.canonicalize()?))
    }

    pub fn existing(dir: &Path) -> anyhow::Result<Self> {
        let folder = Self(std::path::absolute(dir)?);
        ensure!(
            folder.has_cluster()?,
            "{} holds no Scribe database; name the data folder with --data, or run `scribe serve` first",
            dir.display()
        );
        Ok(folder)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn home(&self) -> PathBuf {
        self.0.join("postgres")
    }

    pub fn data(&self) -> PathBuf {
        self.home().join("data")
    }

    pub fn log(&self) -> PathBuf {
        self.0.join("postgres.log")
    }

    pub fn has_cluster(&self) -> anyhow::Result<bool> {
        self.data().try_exists().with_context(|| self.unusable())
    }

    pub fn create_home(&self) -> anyhow::Result<()> {
        create_private(&self.home()).with_context(|| self.unusable())
    }

    /// `None` when another process holds it.
    pub fn try_lock(&self) -> anyhow::Result<Option<FolderLock>> {
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(self.lock())
            .with_context(|| self.unusable())?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error).with_context(|| self.unusable()),
        }
        file.set_len(0)?;
        write!(file, "{}", std::process::id())?;
        Ok(Some(FolderLock { _file: file }))
    }

    pub fn lock_holder(&self) -> String {
        fs::read_to_string(self.lock()).unwrap_or_default()
    }

    pub fn socket(&self) -> anyhow::Result<Socket> {
        let home = self.home();
        if let Some(dir) = home.to_str()
            && home.join(socket_name()).as_os_str().as_bytes().len() <= SOCKET_PATH_BYTES
        {
            return Ok(Socket {
                dir: dir.to_owned(),
                _alias: None,
            });
        }
        ensure!(
            cfg!(target_os = "linux"),
            "{} is too long a path for a socket; use a shorter one",
            home.display()
        );
        let alias = File::open(&home).with_context(|| self.unusable())?;
        Ok(Socket {
            dir: format!("/proc/{}/fd/{}", std::process::id(), alias.as_raw_fd()),
            _alias: Some(alias),
        })
    }

    fn lock(&self) -> PathBuf {
        self.0.join("scribe.lock")
    }

    fn unusable(&self) -> String {
        format!(
            "cannot use the data folder {}; run Scribe as the user who made it",
            self.0.display()
        )
    }
}

pub struct Socket {
    dir: String,
    /// An open folder has a short name under /proc, however long its own is.
    _alias: Option<File>,
}

impl Socket {
    pub fn url(&self) -> String {
        let host = utf8_percent_encode(&self.dir, NON_ALPHANUMERIC);
        format!("postgres://{ROLE}@localhost:{PORT}/postgres?host={host}&sslmode=disable")
    }

    pub async fn answers(&self) -> bool {
        tokio::net::UnixStream::connect(Path::new(&self.dir).join(socket_name()))
            .await
            .is_ok()
    }
}

pub fn socket_name() -> String {
    format!(".s.PGSQL.{PORT}")
}

fn create_private(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}
