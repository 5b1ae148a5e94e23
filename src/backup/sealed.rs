//! Folders that appear whole or not at all, with checksums that `sha256sum --check` also reads.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

const SUMS: &str = "SHA256SUMS";

/// A folder that is being written, readable by its owner alone.
pub struct Draft {
    folder: PathBuf,
    sums: String,
}

/// A file of a [`Draft`], which must be given back to [`Draft::add`].
pub struct Entry {
    name: String,
    hashed: Hashed<File>,
}

impl Draft {
    pub fn create(folder: PathBuf) -> io::Result<Self> {
        create_private(&folder)?;
        Ok(Self {
            folder,
            sums: String::new(),
        })
    }

    pub fn entry(&self, name: &str) -> io::Result<Entry> {
        let file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(self.folder.join(name))?;
        Ok(Entry {
            name: name.to_owned(),
            hashed: Hashed(file, Sha256::new()),
        })
    }

    /// Answers the file's SHA-256, in hex.
    pub fn add(
        &mut self,
        Entry {
            name,
            hashed: Hashed(file, hash),
        }: Entry,
    ) -> io::Result<String> {
        file.sync_all()?;
        let sum = hex::encode(hash.finalize());
        self.sums += &format!("{sum}  {name}\n");
        Ok(sum)
    }

    pub fn write(&mut self, name: &str, content: &[u8]) -> io::Result<()> {
        let mut entry = self.entry(name)?;
        entry.write_all(content)?;
        self.add(entry).map(drop)
    }

    /// The folder is durable at `place` when this returns.
    pub fn seal(mut self, place: &Path) -> io::Result<()> {
        let sums = std::mem::take(&mut self.sums);
        self.write(SUMS, sums.as_bytes())?;
        sync(&self.folder)?;
        fs::rename(&self.folder, place)?;
        place.parent().map_or(Ok(()), sync)
    }
}

impl Write for Entry {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.hashed.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.hashed.flush()
    }
}

struct Hashed<W>(W, Sha256);

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Reads every file of a sealed folder, and fails unless each is as it was written. Answers their names.
pub fn check(folder: &Path) -> anyhow::Result<Vec<String>> {
    let unreadable = |name: &str| format!("cannot read {}", folder.join(name).display());
    let sums = fs::read_to_string(folder.join(SUMS)).with_context(|| unreadable(SUMS))?;
    let mut names = Vec::new();
    for line in sums.lines() {
        let listed = line
            .split_once("  ")
            .filter(|(_, name)| !name.contains('/'));
        let (expected, name) = listed.with_context(|| unreadable(SUMS))?;
        let path = folder.join(name);
        let found = sum(&path).with_context(|| unreadable(name))?;
        ensure!(
            found == expected,
            "{} has changed since it was written",
            path.display()
        );
        names.push(name.to_owned());
    }
    Ok(names)
}

/// The file's SHA-256, in hex.
pub fn sum(file: &Path) -> io::Result<String> {
    let mut hashed = Hashed(io::sink(), Sha256::new());
    io::copy(
        &mut io::BufReader::with_capacity(1 << 18, File::open(file)?),
        &mut hashed,
    )?;
    Ok(hex::encode(hashed.1.finalize()))
}

pub fn create_private(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

pub fn sync(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
