//! Keeps a program to its own folder and off the network, as far as the kernel's Landlock can.

use std::{
    io,
    path::{Path, PathBuf},
};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};
use tokio::process::{Child, Command};

const NEWEST: ABI = ABI::V9;
const SYSTEM: [&str; 12] = [
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    "/etc/localtime",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/var/cache/fontconfig",
];
/// What a program needs of the place where it is installed. Not all of `share`, which under `~/.local` has Scribe's data.
const INSTALLED: [&str; 10] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "etc/fonts",
    "share/color",
    "share/fontconfig",
    "share/fonts",
    "share/poppler",
    "var/cache/fontconfig",
];

/// A restriction holds for one thread and what that starts, so the child is started by a thread of its own.
pub(crate) fn spawn(
    command: &mut Command,
    program: &str,
    folder: &Path,
    also_readable: Option<&Path>,
) -> io::Result<Child> {
    let runtime = tokio::runtime::Handle::current();
    let start = || {
        let _runtime = runtime.enter();
        restrict(
            folder,
            readable(program).chain(also_readable.map(Path::to_owned)),
        )
        .map_err(io::Error::other)?;
        command.spawn()
    };
    let started = std::thread::scope(|threads| threads.spawn(start).join());
    started.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn readable(program: &str) -> impl Iterator<Item = PathBuf> {
    let folders = |variable| {
        Vec::from_iter(
            std::env::split_paths(&std::env::var_os(variable).unwrap_or_default())
                .filter(|it| it.is_absolute()),
        )
    };
    let found = folders("PATH")
        .into_iter()
        .find_map(|folder| folder.join(program).canonicalize().ok());
    let prefix = found
        .as_deref()
        .and_then(|file| file.ancestors().nth(2))
        .map(Path::to_owned);
    let prefixes = ["/", "/usr", "/usr/local"]
        .map(PathBuf::from)
        .into_iter()
        .chain(prefix);
    let installed = prefixes.flat_map(|prefix| INSTALLED.map(|part| prefix.join(part)));
    installed
        .chain(SYSTEM.map(PathBuf::from))
        .chain(found)
        .chain(folders("LD_LIBRARY_PATH"))
}

/// Paths that do not exist are passed over, and so is what the kernel cannot restrict.
fn restrict(folder: &Path, readable: impl Iterator<Item = PathBuf>) -> Result<(), RulesetError> {
    Ruleset::default()
        .handle_access(AccessFs::from_all(NEWEST))?
        .handle_access(AccessNet::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(
            [folder, Path::new("/dev/null")],
            AccessFs::from_all(NEWEST),
        ))?
        .restrict_self()
        .map(drop)
}
