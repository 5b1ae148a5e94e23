//! Finds the images among the files and folders that a person names, in the order that they would read them.

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use scribe_document::file_names;
use scribe_imaging::Format;
use walkdir::WalkDir;

use super::console::{Console, counted, printable};

#[derive(Clone)]
pub struct Scan {
    pub path: PathBuf,
    /// The path below the folder that was named; for a file that was named itself, its name.
    pub relative: PathBuf,
    pub was_named: bool,
}

#[derive(Default)]
pub struct Found {
    pub scans: Vec<Scan>,
    /// Files that the service splits into pages.
    pub documents: Vec<Scan>,
    /// Files that are neither images nor litter.
    pub others: Vec<Scan>,
}

impl Scan {
    /// The folder that `relative` starts in, and its name.
    pub fn root(&self) -> (PathBuf, String) {
        let root = self.path.ancestors().nth(self.relative.iter().count());
        let root = Path::new(".").join(root.unwrap_or(Path::new("")));
        let root = std::path::absolute(&root).unwrap_or(root);
        let name = folder_name(&root);
        (root, name)
    }
}

impl Found {
    pub fn is_empty(&self) -> bool {
        self.scans.is_empty() && self.documents.is_empty()
    }
}

/// A path that does not exist is an error, before any work. What cannot be read below one is a reported failure.
/// Masters are images whatever their size, since only copies of them are sent.
pub fn find(paths: &[PathBuf], are_masters: bool, console: &Console) -> anyhow::Result<Found> {
    let mut paths: Vec<_> = paths.iter().collect();
    // A shell expands `*.tif` to 1, 10, 2. Any other order was chosen by a person, and stays.
    if is_shell_order(&paths) {
        paths.sort_by_cached_key(|path| path.iter().map(natural_key).collect::<Vec<_>>());
    }

    let mut found = Found::default();
    let mut seen = HashSet::new();
    for root in paths {
        let is_folder = root
            .metadata()
            .with_context(|| format!("cannot read {}", root.display()))?
            .is_dir();
        let base = if is_folder {
            root
        } else {
            root.parent().unwrap_or(root)
        };
        let walk = WalkDir::new(root)
            .follow_links(true)
            .sort_by_key(|entry| natural_key(entry.file_name()));
        for entry in walk
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_litter(entry.file_name()))
        {
            let path = match entry {
                Ok(entry) if entry.file_type().is_file() => entry.into_path(),
                Ok(_) => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    match error.into_io_error() {
                        Some(cause) if !path.file_name().is_some_and(is_litter) => {
                            console.fail(path.display(), cause)
                        }
                        // A link back to a folder above has nothing new in it.
                        _ => {}
                    }
                    continue;
                }
            };
            if !seen.insert(std::path::absolute(&path)?) {
                continue;
            }
            let relative = path.strip_prefix(base)?.to_owned();
            let scan = |path| Scan {
                path,
                relative,
                was_named: !is_folder,
            };
            match classify(&path, are_masters) {
                Ok(Kind::Image) => found.scans.push(scan(path)),
                Ok(Kind::Document) => found.documents.push(scan(path)),
                Ok(Kind::Other) => found.others.push(scan(path)),
                Err(error) => console.fail(path.display(), error),
            }
        }
    }
    Ok(found)
}

/// Always an error: the failures so far, or else that there was nothing to read.
pub fn none_found(found: &Found, console: &Console) -> anyhow::Result<()> {
    note_skipped(&found.others, console);
    console.finish()?;
    bail!("found no images; Scribe reads JPEG, PNG, GIF, WebP, TIFF, JPEG 2000, HEIC, PDF and ZIP")
}

pub fn note_skipped<'a>(others: impl IntoIterator<Item = &'a Scan>, console: &Console) {
    let others: Vec<_> = others.into_iter().collect();
    if let Some(first) = others.first() {
        let such_as = if others.len() == 1 { ":" } else { ", such as" };
        let first = printable(&first.path.to_string_lossy());
        console.note(format_args!(
            "Skipped {} with no image{such_as} {first}",
            counted(others.len(), "file")
        ));
    }
}

pub fn has_image_extension(path: &Path) -> bool {
    file_names::is_image(&path.to_string_lossy())
}

/// As it was typed, unless that is `..`.
pub fn folder_name(folder: &Path) -> String {
    let typed = folder.file_name().map(OsStr::to_owned);
    let name = typed.or_else(|| Some(folder.canonicalize().ok()?.file_name()?.to_owned()));
    name.map_or("Scans".into(), |name| name.to_string_lossy().into())
}

/// A name without its image extension. In `letter 1.5` the `.5` is no extension, and stays.
pub fn stem(name: &Path) -> PathBuf {
    if has_image_extension(name) {
        name.with_extension("")
    } else {
        name.to_owned()
    }
}

enum Kind {
    Image,
    Document,
    Other,
}

fn classify(path: &Path, is_master: bool) -> io::Result<Kind> {
    let mut head = Vec::new();
    File::open(path)?.take(64).read_to_end(&mut head)?;
    let is_image = Format::sniff(&head).is_ok();
    Ok(
        if !(is_master && is_image) && scribe_imaging::is_document(path)? {
            Kind::Document
        } else if is_image || has_image_extension(path) {
            Kind::Image
        } else {
            Kind::Other
        },
    )
}

fn is_litter(name: &OsStr) -> bool {
    file_names::is_litter(&name.to_string_lossy())
}

fn natural_key(name: &OsStr) -> impl Ord + use<> {
    file_names::natural_key(&name.to_string_lossy())
}

/// Sorted by bytes, or without regard to case and punctuation as most locales do.
fn is_shell_order(paths: &[&PathBuf]) -> bool {
    let letters = |path: &&PathBuf| {
        path.to_string_lossy()
            .to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    paths.is_sorted_by_key(|path| path.as_os_str()) || paths.is_sorted_by_key(letters)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn folder(names: &[&str]) -> tempfile::TempDir {
        let dir = tempfile::tempdir().unwrap();
        for name in names {
            let path = dir.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(
                path,
                if name.contains("bare") {
                    &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..]
                } else {
                    b"x"
                },
            )
            .unwrap();
        }
        dir
    }

    fn names(paths: &[PathBuf]) -> Vec<String> {
        let found = find(paths, false, &Console::default()).unwrap();
        found
            .scans
            .iter()
            .map(|scan| scan.relative.to_str().unwrap().to_owned())
            .collect()
    }

    #[test]
    fn a_folder_is_read_in_natural_order_without_its_litter() {
        let pages = [
            "1.TIF",
            "1-verso.tif",
            "0002.jpg",
            "00010.jpg",
            "bare",
            "Box 2/é.png",
            "box 10/1.png",
        ];
        let litter = [
            ".DS_Store",
            "._1.TIF",
            "Thumbs.db",
            "__MACOSX/1.TIF",
            "@eaDir/1.TIF/thumb.jpg",
            "notes.txt",
        ];
        let dir = folder(&[&pages[..], &litter[..]].concat());
        std::os::unix::fs::symlink(dir.path(), dir.path().join("Box 2/loop")).unwrap();

        assert_eq!(names(&[dir.path().into()]), pages);
    }

    #[test]
    fn a_shells_order_is_corrected_and_a_persons_is_kept() {
        let dir = folder(&["1.png", "2.png", "10.png"]);
        let paths = |order: [&str; 3]| order.map(|name| dir.path().join(name));

        assert_eq!(
            names(&paths(["1.png", "10.png", "2.png"])),
            ["1.png", "2.png", "10.png"]
        );
        assert_eq!(
            names(&paths(["10.png", "2.png", "1.png"])),
            ["10.png", "2.png", "1.png"]
        );
    }
}
