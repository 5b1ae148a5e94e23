//! Runs a program that reads untrusted bytes.

use std::{
    ffi::OsStr,
    io,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use tokio::{io::AsyncReadExt, process::Command};

/// The shell applies the limits and then becomes the program, so that no `unsafe` hook is needed and a kill reaches it.
const APPLY_LIMITS: &str = r#"ulimit -c 0; ulimit -d "$1"; ulimit -t "$2"; shift 2; exec "$@""#;
const NOT_FOUND: i32 = 127;
const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;
const INHERITED: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "TESSDATA_PREFIX"];
const MAX_OUTPUT: u64 = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    #[error("the program is not installed")]
    Missing,
    #[error("the program failed")]
    Failed,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A child with bounded memory and CPU time, none of the service's environment, and no way to write to its log. It is
/// killed when [`Self::output`] is dropped; the CPU limit ends one whose parent was killed.
pub struct Confined {
    command: Command,
    program: String,
    folder: PathBuf,
    sandbox: Option<Sandbox>,
}

struct Sandbox {
    also_readable: Option<PathBuf>,
}

impl Confined {
    pub fn new(program: &str, folder: &Path, memory_bytes: u64, cpu_time: Duration) -> Self {
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", APPLY_LIMITS, "sh", &(memory_bytes / 1024).to_string()])
            .args([&cpu_time.as_secs().max(1).to_string(), program])
            .env_clear()
            .envs(
                INHERITED
                    .iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .env("TMPDIR", folder)
            .current_dir(folder)
            // A terminal's Ctrl-C must start a drain, not kill a decoder and make a sound file look damaged.
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        Self {
            command,
            program: program.to_owned(),
            folder: folder.to_owned(),
            sandbox: None,
        }
    }

    /// For a decoder of strangers' files: it reaches its folder, its own installation and one more file, and no network.
    pub(crate) fn sandboxed(self, also_readable: Option<PathBuf>) -> Self {
        Self {
            sandbox: Some(Sandbox { also_readable }),
            ..self
        }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// What the program printed. One that prints more than 64 MiB fails.
    pub async fn output(mut self) -> Result<Vec<u8>, ProgramError> {
        let mut child = match &self.sandbox {
            #[cfg(target_os = "linux")]
            Some(Sandbox { also_readable }) => crate::sandbox::spawn(
                &mut self.command,
                &self.program,
                &self.folder,
                also_readable.as_deref(),
            )?,
            _ => self.command.spawn()?,
        };
        let mut output = Vec::new();
        let stdout = child.stdout.take().expect("stdout is piped");
        if stdout.take(MAX_OUTPUT).read_to_end(&mut output).await? as u64 == MAX_OUTPUT {
            return Err(ProgramError::Failed);
        }
        let status = child.wait().await?;
        match status.code() {
            Some(0) => Ok(output),
            Some(NOT_FOUND) => Err(ProgramError::Missing),
            // Someone else's doing, as when the machine is short of memory. A bad file ends it in other ways.
            None if matches!(status.signal(), Some(SIGKILL | SIGTERM)) => {
                Err(io::Error::other("it was killed").into())
            }
            _ => {
                tracing::debug!(%status, "a confined program failed");
                Err(ProgramError::Failed)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(name: &str) -> Confined {
        Confined::new(
            name,
            &std::env::temp_dir(),
            64 << 20,
            Duration::from_secs(7),
        )
    }

    #[tokio::test]
    async fn a_child_has_the_limits_and_not_the_environment() {
        let script = r#"ulimit -d; ulimit -t; echo "[$CARGO_MANIFEST_DIR]""#;

        assert_eq!(
            program("sh").args(["-c", script]).output().await.unwrap(),
            b"65536\n7\n[]\n"
        );
    }

    #[tokio::test]
    async fn a_missing_program_is_told_from_one_that_fails() {
        assert!(matches!(
            program("scribe-no-such-program").output().await,
            Err(ProgramError::Missing)
        ));
        assert!(matches!(
            program("false").output().await,
            Err(ProgramError::Failed)
        ));
    }

    #[tokio::test]
    async fn a_kill_is_the_fault_of_the_machine_and_a_crash_that_of_the_file() {
        let ended = |signal| program("sh").args(["-c", signal]).output();

        assert!(matches!(
            ended("kill -KILL $$").await,
            Err(ProgramError::Io(_))
        ));
        assert!(matches!(
            ended("kill -SEGV $$").await,
            Err(ProgramError::Failed)
        ));
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_decoder_reaches_neither_other_files_nor_the_network() {
        use landlock::{AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr};
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let has_landlock = strict.handle_access(AccessNet::ConnectTcp).is_ok();
        let [own, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [scan, key] = ["scan", "secret.key"].map(|name| other.path().join(name));
        [&scan, &key]
            .iter()
            .for_each(|file| std::fs::write(file, "x").unwrap());
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let passes = async |script: String| {
            let decoder = Confined::new("bash", own.path(), 64 << 20, Duration::from_secs(7));
            decoder
                .sandboxed(Some(scan.clone()))
                .args(["-c", &script])
                .output()
                .await
                .is_ok()
        };

        assert!(passes(format!("cat {scan:?} >copy")).await);
        for script in [
            format!("cat {key:?}"),
            format!("echo >{scan:?}"),
            format!("echo >/dev/tcp/127.0.0.1/{port}"),
        ] {
            assert_eq!(passes(script.clone()).await, !has_landlock, "{script}");
        }
        assert_eq!(
            std::fs::read(key).unwrap(),
            b"x",
            "the caller is not restricted"
        );
    }

    #[tokio::test]
    async fn dropping_the_call_kills_the_child() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("pipe");
        program("mkfifo").args([&pipe]).output().await.unwrap();
        let holds_the_pipe = program("sh")
            .args(["-c", r#"exec sleep 600 >"$0""#])
            .args([&pipe])
            .output();

        let mut pipe = tokio::select! {
            _ = holds_the_pipe => panic!("the child ended by itself"),
            opened = tokio::fs::File::open(&pipe) => opened.unwrap(),
        };

        assert_eq!(
            tokio::time::timeout(Duration::from_secs(60), pipe.read(&mut [0]))
                .await
                .unwrap()
                .unwrap(),
            0
        );
    }
}
