//! The private Postgres: the system's own programs, run as a supervised child on a socket in the data folder.
//!
//! | In the data folder | Is |
//! |---|---|
//! | `scribe.lock` | Locked by the one Scribe that runs this database, and holds its process id. |
//! | `postgres/` | Private to the account that Postgres runs as, which is all that guards the socket in it. |
//! | `postgres/data/` | The cluster. It gets this name only when `initdb` has finished. |
//! | `postgres.log` | What Postgres said since Scribe started it. |

mod account;
mod binaries;
mod cluster;
mod folder;
mod pid_file;
#[cfg(test)]
mod tests;

use std::{path::Path, time::Duration};

use anyhow::{bail, ensure};
use tokio::time::{Instant, sleep};

use self::{
    cluster::Cluster,
    folder::{Folder, FolderLock, Socket},
};
use crate::child::Supervisor;

const POLL: Duration = Duration::from_millis(10);
/// Recovery after a crash replays up to a gigabyte of log, on whatever disk the folder is on.
const READY_WITHIN: Duration = Duration::from_secs(600);

pub struct Postgres {
    socket: Socket,
    /// `None` when another Scribe runs the database.
    own: Option<(Supervisor, FolderLock)>,
}

impl Postgres {
    /// Runs the database of the data folder `dir`, creating both if need be. Refuses a folder that is in use.
    pub async fn start(dir: &Path) -> anyhow::Result<Self> {
        let folder = Folder::create(dir)?;
        let Some(lock) = folder.try_lock()? else {
            bail!(
                "{} is in use by another Scribe (process {}); stop that one, or choose another folder with --data",
                dir.display(),
                folder.lock_holder()
            );
        };
        Self::run(folder, lock).await
    }

    /// Reaches an existing database: through the Scribe that runs it, or else by running it until [`Self::stop`].
    pub async fn join_or_start(dir: &Path) -> anyhow::Result<Self> {
        let folder = Folder::existing(dir)?;
        let deadline = Instant::now() + READY_WITHIN;
        loop {
            if let Some(lock) = folder.try_lock()? {
                return Self::run(folder, lock).await;
            }
            let socket = folder.socket()?;
            if pid_file::PidFile::read(&folder.data()).is_ready() && socket.answers().await {
                return Ok(Self { socket, own: None });
            }
            ensure!(
                Instant::now() < deadline,
                "the database in {} is in use but does not answer",
                dir.display()
            );
            sleep(POLL).await;
        }
    }

    async fn run(folder: Folder, lock: FolderLock) -> anyhow::Result<Self> {
        let cluster = Cluster::prepare(folder.clone()).await?;
        let socket = folder.socket()?;
        Ok(Self {
            socket,
            own: Some((Supervisor::start(cluster).await?, lock)),
        })
    }

    /// Stays the same across restarts of Postgres, and is good for as long as this value lives.
    /// Whether another process runs it.
    pub fn is_joined(&self) -> bool {
        self.own.is_none()
    }

    pub fn url(&self) -> String {
        self.socket.url()
    }

    /// Resolves when the restart budget is spent.
    pub async fn failed(&self) -> anyhow::Error {
        match &self.own {
            Some((supervisor, _)) => supervisor.failed().await,
            None => std::future::pending().await,
        }
    }

    /// Ends open connections, writes a checkpoint and frees the folder. A database that was joined keeps running.
    pub async fn stop(self) {
        if let Some((supervisor, _lock)) = self.own {
            supervisor.stop().await;
        }
    }
}
