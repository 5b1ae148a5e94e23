//! Runs `initdb` and `postgres`.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    os::fd::AsRawFd,
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use nix::{
    fcntl::{FcntlArg, FdFlag, fcntl},
    sys::signal::{Signal, kill},
};
use tokio::{
    process::Command,
    time::{Instant, sleep, timeout},
};

use super::{
    POLL, READY_WITHIN,
    account::{self, Account},
    binaries,
    folder::{Folder, PORT, ROLE, socket_name},
    pid_file::{self, PidFile},
};
use crate::child::{Process, Program};

/// Postgres's "fast" shutdown: it ends connections and writes a checkpoint.
const STOP: Signal = Signal::SIGINT;
const PREDECESSOR_GONE_WITHIN: Duration = Duration::from_secs(60);
/// Relative to the cluster, so that the length of the data folder's path does not matter.
const SOCKET_DIR: &str = "..";
/// Letters beyond ASCII need a UTF-8 locale to change case. Sorting stays by bytes, which no system update changes.
const CTYPE: &str = if cfg!(target_os = "macos") {
    "en_US.UTF-8"
} else {
    "C.UTF-8"
};
/// Flags win over `postgresql.conf`, where an operator may tune everything else.
const SETTINGS: [&str; 9] = [
    "listen_addresses=",
    "fsync=on",
    "synchronous_commit=on",
    "full_page_writes=on",
    // The log leaves out failed statements and their details, which can quote a document.
    "log_min_messages=log",
    "log_min_error_statement=panic",
    "log_error_verbosity=terse",
    "log_checkpoints=off",
    "logging_collector=off",
];

pub struct Cluster {
    folder: Folder,
    programs: PathBuf,
    account: Option<Account>,
}

impl Cluster {
    /// The caller holds the folder's lock.
    pub async fn prepare(folder: Folder) -> anyhow::Result<Self> {
        let exists = folder.has_cluster()?;
        let programs = if exists {
            binaries::matching(&folder.data()).await?
        } else {
            binaries::newest().await?
        };
        folder.create_home()?;
        let account = account::take_over(&folder)
            .with_context(|| format!("cannot prepare {}", folder.home().display()))?;
        remove_if_present(fs::remove_file(folder.log()))?;
        let cluster = Self {
            folder,
            programs,
            account,
        };
        if !exists {
            cluster.create().await?;
        }
        Ok(cluster)
    }

    async fn create(&self) -> anyhow::Result<()> {
        const UNFINISHED: &str = "data.new";
        let home = self.claim_home().await?;
        let unfinished = self.folder.home().join(UNFINISHED);
        remove_if_present(fs::remove_dir_all(&unfinished))?;

        let mut initdb = self.command("initdb", home, UNFINISHED)?;
        initdb.args([
            "--username",
            ROLE,
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C",
            "--lc-ctype",
            CTYPE,
        ]);
        initdb.arg("--data-checksums");
        let mut process = Process::spawn(initdb, STOP)
            .await
            .context("cannot run initdb")?;
        let status = timeout(READY_WITHIN, process.exited())
            .await
            .context("initdb did not finish")??;
        if !status.success() {
            return Err(self.failure("cannot create the database"));
        }

        fs::rename(unfinished, self.folder.data())?;
        for dir in [&self.folder.home(), self.folder.root()] {
            File::open(dir)?.sync_all()?;
        }
        Ok(())
    }

    /// Opens and locks `postgres/`. Every Postgres process inherits the handle, so getting the lock proves that
    /// none is left from before. A process id cannot prove that: it may be a zombie's, or have been reused.
    async fn claim_home(&self) -> anyhow::Result<File> {
        let home = File::open(self.folder.home())?;
        let deadline = Instant::now() + PREDECESSOR_GONE_WITHIN;
        let mut orphan = PidFile::read(&self.folder.data()).pid();
        loop {
            match home.try_lock() {
                Ok(()) => return Ok(home),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => {
                    bail!("cannot lock {}: {error}", self.folder.home().display())
                }
            }
            // Only Linux tells a child that its parent was killed.
            if let Some(pid) = orphan.take().filter(|_| cfg!(not(target_os = "linux"))) {
                let _ = kill(pid, STOP);
            }
            ensure!(
                Instant::now() < deadline,
                "an earlier Postgres still runs in {}; try again when it has ended",
                self.folder.home().display()
            );
            sleep(POLL).await;
        }
    }

    fn command(&self, program: &str, home: File, cluster: &str) -> anyhow::Result<Command> {
        let mut command = Command::new(self.programs.join(program));
        let mut path = self.folder.home();
        if let Some(Account { uid, gid }) = self.account {
            command.uid(uid).gid(gid);
            // That account may not be allowed through the folders above, /root for one. An open handle skips them.
            if cfg!(target_os = "linux") {
                path = format!("/proc/self/fd/{}", home.as_raw_fd()).into();
            }
        }
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.folder.log())?;
        command.arg("-D").arg(path.join(cluster));
        command
            .env_clear()
            .env("LC_ALL", "C")
            .env("TZ", "UTC")
            .current_dir("/");
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log);
        inherit(&mut command, home);
        Ok(command)
    }

    fn failure(&self, what: &str) -> anyhow::Error {
        let log = fs::read(self.folder.log()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        let last = lines[lines.len().saturating_sub(5)..].join("\n");
        anyhow!(
            "{what} in {}; Postgres said:\n{last}",
            self.folder.root().display()
        )
    }
}

impl Program for Cluster {
    const NAME: &'static str = "Postgres";
    const PART: &'static str = "postgres";

    async fn launch(&mut self) -> anyhow::Result<Process> {
        let home = self.claim_home().await?;
        let data = self.folder.data();
        // A server that someone started by hand does not hold our lock. Postgres judges that one's file itself.
        let foreign = PidFile::read(&data)
            .socket_dir()
            .is_some_and(|dir| dir != SOCKET_DIR);
        if !foreign {
            remove_if_present(fs::remove_file(data.join(pid_file::NAME)))?;
        }
        remove_if_present(fs::remove_file(
            self.folder.home().join(socket_name() + ".lock"),
        ))?;

        let mut postgres = self.command("postgres", home, "data")?;
        postgres.args(["-k", SOCKET_DIR, "-p", &PORT.to_string()]);
        postgres.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        let mut process = Process::spawn(postgres, STOP)
            .await
            .context("cannot run postgres")?;

        let deadline = Instant::now() + READY_WITHIN;
        loop {
            let state = PidFile::read(&data);
            if state.is_ready() && state.socket_dir() == Some(SOCKET_DIR) {
                return Ok(process);
            }
            if timeout(POLL, process.exited()).await.is_ok() || Instant::now() > deadline {
                return Err(self.failure("cannot start the database"));
            }
        }
    }
}

/// Leaves `file` open in this child only. Scribe's own copy closes with the command.
#[allow(unsafe_code)]
fn inherit(command: &mut Command, file: File) {
    // SAFETY: between fork and exec this makes one plain system call, which neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || Ok(fcntl(&file, FcntlArg::F_SETFD(FdFlag::empty())).map(drop)?));
    }
}

fn remove_if_present(removal: std::io::Result<()>) -> std::io::Result<()> {
    removal.or_else(|error| {
        if error.kind() == ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })
}
