use std::{
    path::Path,
    process::{ExitStatus, Stdio},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

use super::patiently;

/// A `scribe serve` or `scribe worker` process. Dropping it kills it, and prints its log if the test is failing.
pub struct Server {
    pub url: String,
    child: Child,
    stdout: Lines<BufReader<ChildStdout>>,
    log: NamedTempFile,
}

impl Server {
    pub async fn start(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        if !command
            .as_std()
            .get_envs()
            .any(|(name, value)| name == "SCRIBE_LISTEN" && value.is_some())
        {
            command.env("SCRIBE_LISTEN", "127.0.0.1:0");
        }
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(log.reopen().unwrap())
            .spawn()
            .unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut server = Self {
            url: String::new(),
            child,
            stdout,
            log,
        };
        server.url = server
            .next_line()
            .await
            .split_once(" is ready at ")
            .unwrap()
            .1
            .trim_end_matches('/')
            .to_owned();
        server
    }

    /// The next line on stdout. After the first comes the first administrator's link, while there is none.
    pub async fn next_line(&mut self) -> String {
        patiently("a line from the server", self.stdout.next_line())
            .await
            .unwrap()
            .expect("the server ended")
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid() as i32), signal).unwrap();
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub async fn kill(&mut self) {
        let _ = self.child.kill().await;
    }

    pub async fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::SIGTERM);
        self.exited().await
    }

    pub async fn exited(&mut self) -> ExitStatus {
        patiently("the server to end", self.child.wait())
            .await
            .unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- log of {} ---\n{}", self.url, self.log());
        }
    }
}

/// Settings by their dotted names. A name in capitals is an environment variable.
pub type Overrides<'a> = &'a [(&'a str, &'a str)];

pub fn variables(settings: Overrides<'_>) -> impl Iterator<Item = (String, String)> {
    settings
        .iter()
        .map(|&(name, value)| match name == name.to_uppercase() {
            true => (name.to_owned(), value.to_owned()),
            false => (
                format!("SCRIBE_{}", name.replace('.', "__").to_uppercase()),
                value.to_owned(),
            ),
        })
}

/// The binary, with none of the settings or weights of whoever runs the tests.
pub fn command(binary: &Path, environment: &[(String, String)], arguments: &[&str]) -> Command {
    let mut command = Command::new(binary);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("SCRIBE_")) {
        command.env_remove(name);
    }
    command.env("SCRIBE_MODELS__DIR", binary.with_file_name("no-weights"));
    command
        .args(arguments)
        .envs(environment.iter().cloned())
        .kill_on_drop(true);
    command
}

/// The output of a command that must succeed.
pub async fn stdout(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    let (out, err) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(
        output.status.success(),
        "{:?} failed:\n{out}{err}",
        command.as_std().get_args()
    );
    out.into_owned()
}
