//! Postgres refuses to run as root, so a Scribe that is root runs it as someone else.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, lchown},
};

use anyhow::Context;
use nix::unistd::{User, geteuid};
use walkdir::WalkDir;

use super::folder::Folder;

#[derive(Clone, Copy)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
}

/// Makes the database's files private to the account that will run it. `None` is Scribe's own.
pub fn take_over(folder: &Folder) -> anyhow::Result<Option<Account>> {
    let account = if geteuid().is_root() {
        Some(choose(folder)?)
    } else {
        None
    };
    // A copy or a restore may have come with other owners and modes. The top is changed last, as the mark of a
    // finished job.
    if let Some(Account { uid, gid }) = account
        && fs::metadata(folder.home())?.uid() != uid
    {
        for entry in WalkDir::new(folder.home()).contents_first(true) {
            lchown(entry?.path(), Some(uid), Some(gid))?;
        }
        lchown(fs::canonicalize(folder.home())?, Some(uid), Some(gid))?;
    }
    for dir in [folder.home(), folder.data()] {
        if dir.exists() {
            fs::set_permissions(dir, Permissions::from_mode(0o700))?;
        }
    }
    Ok(account)
}

/// Whoever owns the files keeps them, so that one `sudo scribe …` does not lock a user out of their own folder.
fn choose(folder: &Folder) -> anyhow::Result<Account> {
    for path in [&folder.home(), folder.root()] {
        let owner = fs::metadata(path)?;
        if owner.uid() != 0 {
            return Ok(Account {
                uid: owner.uid(),
                gid: owner.gid(),
            });
        }
    }
    let user = ["postgres", "nobody"]
        .into_iter()
        .find_map(|name| User::from_name(name).ok().flatten())
        .context("Postgres cannot run as root, and there is no user `postgres`; run Scribe as an ordinary user")?;
    Ok(Account {
        uid: user.uid.as_raw(),
        gid: user.gid.as_raw(),
    })
}
