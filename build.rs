//! Builds the browser app, and names the result in `SCRIBE_WEB_FILES` for `src/http/web.rs` to embed.
//!
//! npm works on a copy of the sources in `OUT_DIR`, since a build may not write to the checkout. With
//! `SCRIBE_WEB_DIST` naming the result of an earlier `npm run build`, that is embedded and npm is not needed.

use std::{
    env, fs,
    io::stderr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

const LOCK_FILE: &str = "web/package-lock.json";
/// What the app is built from, beside the entries of `web/src`.
const SOURCES: [&str; 10] = [
    "proto/scribe",
    "web/.npmrc",
    "web/buf.gen.yaml",
    "web/index.html",
    "web/package.json",
    LOCK_FILE,
    "web/public",
    "web/site.html",
    "web/tsconfig.json",
    "web/vite.config.ts",
];
/// Work on the app rewrites this in the checkout, which is no reason to build again.
const GENERATED: &str = "web/src/gen";

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed=SCRIBE_WEB_DIST");
    let files = match env::var_os("SCRIBE_WEB_DIST").filter(|folder| !folder.is_empty()) {
        Some(folder) => prebuilt(std::path::absolute(folder)?)?,
        None => build(Path::new(&env::var("OUT_DIR")?))?,
    };
    println!("cargo::rustc-env=SCRIBE_WEB_FILES={}", files.display());
    Ok(())
}

fn prebuilt(folder: PathBuf) -> Result<PathBuf> {
    ensure!(
        folder.join("index.html").is_file(),
        "SCRIBE_WEB_DIST names {}, which has no index.html",
        folder.display()
    );
    println!("cargo::rerun-if-changed={}", folder.display());
    Ok(folder)
}

fn build(out: &Path) -> Result<PathBuf> {
    // The copy starts empty each time. The packages lie one folder up, where Node.js also looks, and stay.
    let (packages, tree) = (out, out.join("tree"));
    if tree.exists() {
        fs::remove_dir_all(&tree)?;
    }
    let mut sources = Vec::from(SOURCES.map(PathBuf::from));
    for entry in fs::read_dir("web/src")? {
        sources.push(entry?.path());
    }
    for source in sources
        .iter()
        .filter(|source| *source != Path::new(GENERATED))
    {
        println!("cargo::rerun-if-changed={}", source.display());
        copy(source, &tree.join(source))
            .with_context(|| format!("copying {}", source.display()))?;
    }

    let (lock, installed) = (
        fs::read(LOCK_FILE)?,
        packages.join("node_modules/.installed-lock"),
    );
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        for file in [".npmrc", "package.json", "package-lock.json"] {
            copy(&Path::new("web").join(file), &packages.join(file))?;
        }
        npm(
            packages,
            &[
                "ci",
                "--include=dev",
                "--ignore-scripts",
                "--prefer-offline",
            ],
        )?;
        fs::write(installed, lock)?;
    }
    npm(&tree.join("web"), &["run", "build"])?;
    Ok(tree.join("web/dist"))
}

/// Copies contents alone: the files of a read-only checkout must not stay read-only.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name())))
        });
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(to, fs::read(from)?)
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let status = Command::new("npm")
        .args(arguments)
        .current_dir(folder)
        // Any other value would have Vite bundle React's slow development build.
        .env("NODE_ENV", "production")
        .stdin(Stdio::null())
        // Cargo reads this program's stdout as instructions.
        .stdout(stderr())
        .status()
        .context(
            "npm could not be run. Install Node.js 20.19 or later, or set SCRIBE_WEB_DIST to a built copy of the browser app",
        )?;
    ensure!(
        status.success(),
        "`npm {}` failed; its output is above",
        arguments.join(" ")
    );
    Ok(())
}
