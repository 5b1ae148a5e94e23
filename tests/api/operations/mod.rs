//! What a sysadmin does: back up, restore, upgrade and watch.

mod backups;
mod holdings;
mod installation;
mod recording;
mod releases;
mod telemetry;
mod trouble;
mod upgrades;

use std::path::Path;

use tokio::process::Command;

use crate::harness::scribe;

/// `scribe admin TASK... FOLDER`
fn admin(environment: &[(String, String)], task: &[&str], folder: &Path) -> Command {
    let mut command = scribe(environment, &["admin"]);
    command.args(task).arg(folder);
    command
}

/// The environment of a Scribe with its own Postgres.
fn laptop(data: &Path) -> Vec<(String, String)> {
    crate::harness::variables(&[
        ("SCRIBE_DATA", data.to_str().unwrap()),
        ("worker.embedded", "false"),
    ])
    .collect()
}
