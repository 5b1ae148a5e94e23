//! The model worker that a lone Scribe runs for itself: the same executable, on a free loopback port.

use std::{ffi::OsString, path::PathBuf, process::Stdio, time::Duration};

use anyhow::{Context, bail};
use nix::sys::signal::Signal;
use scribe_remote::providers::WorkerEndpoint;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
    sync::watch,
    time::timeout,
};

use super::{Process, Program, Supervisor};

const READY_PREFIX: &str = "Worker is ready at ";
const READY_WITHIN: Duration = Duration::from_secs(120);

pub struct EmbeddedWorker {
    supervisor: Supervisor,
    endpoint: watch::Receiver<Option<WorkerEndpoint>>,
}

impl EmbeddedWorker {
    /// Returns once the worker listens. `arguments` are further flags for `scribe worker`.
    pub async fn start(arguments: Vec<OsString>) -> anyhow::Result<Self> {
        let executable = std::env::current_exe().context("cannot find Scribe's own executable")?;
        let (announce, endpoint) = watch::channel(None);
        let supervisor = Supervisor::start(Worker {
            executable,
            arguments,
            announce,
        })
        .await?;
        Ok(Self {
            supervisor,
            endpoint,
        })
    }

    /// `None` while the worker is down. Address and token change with each restart.
    pub fn endpoint(&self) -> watch::Receiver<Option<WorkerEndpoint>> {
        self.endpoint.clone()
    }

    pub async fn stop(self) {
        self.supervisor.stop().await;
    }
}

struct Worker {
    executable: PathBuf,
    arguments: Vec<OsString>,
    announce: watch::Sender<Option<WorkerEndpoint>>,
}

impl Program for Worker {
    const NAME: &'static str = "the model worker";
    const PART: &'static str = "worker";
    /// Only its jobs need it, and they wait as for any outage.
    const LIVES: u32 = u32::MAX;

    async fn launch(&mut self) -> anyhow::Result<Process> {
        let token = hex::encode(rand::random::<[u8; 32]>());
        let mut command = Command::new(&self.executable);
        command
            .args(["worker", "--listen", "127.0.0.1:0", "--exit-with-stdin"])
            .args(&self.arguments)
            .env("SCRIBE_WORKER_TOKEN", &token)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        // SIGINT stops it at once. The service has drained by then, so nobody waits for what it is reading.
        let mut process = Process::spawn(command, Signal::SIGINT)
            .await
            .context("cannot run the model worker")?;

        let mut lines = BufReader::new(
            process
                .take_stdout()
                .context("the model worker has no output")?,
        )
        .lines();
        let first = timeout(READY_WITHIN, lines.next_line())
            .await
            .context("the model worker did not get ready")??;
        let Some(url) = first
            .as_deref()
            .and_then(|line| line.strip_prefix(READY_PREFIX))
        else {
            bail!("the model worker did not start; its own message is above");
        };
        let url = url
            .parse()
            .context("the model worker announced an invalid address")?;
        // A closed pipe would fail the worker's next print.
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });

        self.announce.send_replace(Some(WorkerEndpoint {
            url,
            token: token.into(),
        }));
        Ok(process)
    }

    fn gone(&mut self) {
        self.announce.send_replace(None);
    }
}
