//! `postmaster.pid`, in which Postgres tells its state to `pg_ctl`, one fact a line.

use std::path::Path;

use nix::unistd::Pid;

pub const NAME: &str = "postmaster.pid";

/// Empty when there is no file.
pub struct PidFile(String);

impl PidFile {
    pub fn read(data: &Path) -> Self {
        Self(std::fs::read_to_string(data.join(NAME)).unwrap_or_default())
    }

    pub fn pid(&self) -> Option<Pid> {
        self.line(1)?
            .parse()
            .ok()
            .filter(|pid| *pid > 1)
            .map(Pid::from_raw)
    }

    pub fn socket_dir(&self) -> Option<&str> {
        self.line(5)
    }

    pub fn is_ready(&self) -> bool {
        self.line(8) == Some("ready")
    }

    fn line(&self, number: usize) -> Option<&str> {
        self.0
            .lines()
            .nth(number - 1)
            .map(str::trim)
            .filter(|line| !line.is_empty())
    }
}
