//! Finds the system's Postgres programs. A cluster can be opened only by the major version that made it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Context;
use scribe_store::schema::OLDEST_POSTGRES as OLDEST;
use tokio::process::Command;

/// Where Debian, the PostgreSQL project's RPMs and Homebrew keep one folder a version, off the `PATH`.
const VERSIONED: [(&str, &str); 4] = [
    ("/usr/lib/postgresql", ""),
    ("/usr", "pgsql-"),
    ("/opt/homebrew/opt", "postgresql@"),
    ("/usr/local/opt", "postgresql@"),
];

/// The folder with the programs for a new cluster.
pub async fn newest() -> anyhow::Result<PathBuf> {
    let usable = installed()
        .await
        .into_iter()
        .filter(|(major, _)| *major >= OLDEST);
    let (_, dir) = usable.rev().max_by_key(|(major, _)| *major).with_context(|| {
        format!(
            "PostgreSQL {OLDEST} or later is not installed; install it (`sudo apt-get install postgresql`), \
             or set database.url to use a server elsewhere"
        )
    })?;
    Ok(dir)
}

/// The folder with the programs for the cluster in `data`.
pub async fn matching(data: &Path) -> anyhow::Result<PathBuf> {
    let file = data.join("PG_VERSION");
    let version =
        fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let version = version.trim();
    let (_, dir) =
        installed().await.into_iter().find(|(major, _)| version.parse() == Ok(*major)).with_context(|| {
            format!(
                "the database in {} was made by PostgreSQL {version}, which is not installed; \
                 install it (`sudo apt-get install postgresql-{version}`). To then move to the newest version: run \
                 `scribe admin backup --database-only DIR`, move {} aside, and run \
                 `scribe admin restore --database-only DIR`",
                data.display(),
                data.parent().unwrap_or(data).display()
            )
        })?;
    Ok(dir)
}

async fn installed() -> Vec<(u32, PathBuf)> {
    let mut dirs = Vec::new();
    for (parent, prefix) in VERSIONED {
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        let versions =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        dirs.extend(versions.map(|entry| entry.path().join("bin")));
    }
    dirs.extend(
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
            .filter(|dir| dir.is_absolute()),
    );

    let mut found = Vec::new();
    for dir in dirs.into_iter().filter(|dir| dir.join("initdb").is_file()) {
        if let Some(major) = major_version(&dir).await {
            found.push((major, dir));
        }
    }
    found
}

/// Reads `postgres (PostgreSQL) 15.18 (Debian …)`.
async fn major_version(dir: &Path) -> Option<u32> {
    let output = Command::new(dir.join("postgres"))
        .arg("--version")
        .output()
        .await
        .ok()?;
    let banner = String::from_utf8(output.stdout).ok()?;
    banner
        .split_whitespace()
        .nth(2)?
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
