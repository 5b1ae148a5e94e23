//! The pages that local files make, with their OCR files and transcripts.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    path::{Path, PathBuf},
};

use scribe_document::package::{self, Kind, Reason};
use scribe_domain::limits::IMAGE_BYTES;

use super::{
    console::{Console, printable},
    files::PageFiles,
    scans::{self, Found, Scan},
};

pub struct Page {
    pub files: PageFiles,
    /// Its work's folder, from the folder that was named down.
    pub folder: String,
    /// Tells apart two folders of one name.
    pub origin: usize,
    pub was_named: bool,
}

/// Documents stay as they were found, unless they only repeat pages. What is left out is noted.
pub fn arrange(found: Found, uses_transcripts: bool, console: &Console) -> (Vec<Page>, Vec<Scan>) {
    let beside = files_beside(&found);
    let Found {
        scans,
        documents,
        others,
    } = found;
    let mut listed: Vec<(Scan, Kind)> = scans.into_iter().map(|scan| (scan, Kind::Image)).collect();
    listed.extend(documents.into_iter().map(|scan| {
        let is_large =
            scans::has_image_extension(&scan.path) && size_of(&scan.path) > IMAGE_BYTES as u64;
        (
            scan,
            if is_large {
                Kind::LargeImage
            } else {
                Kind::Document
            },
        )
    }));
    let found_count = listed.len() + others.len();
    listed.extend(others.into_iter().chain(beside).map(|other| {
        let name = other.path.to_string_lossy();
        // One that cannot be read goes by its name, and then fails its page.
        let kind = File::open(&other.path).and_then(|file| Kind::of_text(&name, file));
        let kind = kind
            .or_else(|_| Kind::of_text(&name, std::io::empty()))
            .unwrap_or(Kind::Other);
        (other, kind)
    }));

    let mut origins = Origins::default();
    let (files, scans): (Vec<_>, Vec<_>) = (listed.into_iter())
        .map(|(scan, kind)| {
            (
                package::File {
                    path: origins.path_of(&scan),
                    size: size_of(&scan.path),
                    kind,
                },
                scan,
            )
        })
        .unzip();
    let package::Package {
        pages,
        mut left_out,
        faults,
    } = package::arrange(&files);
    let path = |file: usize| scans[file].path.clone();
    let (pages, documents): (Vec<_>, Vec<_>) = pages
        .into_iter()
        .partition(|page| matches!(files[page.scan].kind, Kind::Image));

    let transcripts: HashSet<_> = pages
        .iter()
        .filter_map(|page| page.transcript)
        .filter(|_| uses_transcripts)
        .collect();
    left_out.extend(
        documents
            .iter()
            .filter_map(|document| Some((document.ocr?, Reason::Unrelated))),
    );
    left_out.retain(|(file, reason)| {
        *reason != Reason::Unrelated || *file < found_count && !transcripts.contains(file)
    });
    let name = |file: usize| printable(&scans[file].path.to_string_lossy());
    let faults = faults
        .into_iter()
        .map(|(file, fault)| format!("{}: {fault}", name(file)));
    let reasons = [Reason::Copy, Reason::SpareOcr].into_iter();
    for warning in faults.chain(reasons.filter_map(|reason| reason.warning(&left_out, name))) {
        console.note(format_args!("warning: {warning}"));
    }
    let unrelated = left_out
        .iter()
        .filter(|(_, reason)| *reason == Reason::Unrelated);
    scans::note_skipped(unrelated.map(|(file, _)| &scans[*file]), console);

    let pages = pages.into_iter().map(|page| {
        let (origin, folder) = origins.split(&page.folder);
        let files = PageFiles {
            image: path(page.scan),
            copies: page.copies.into_iter().map(path).collect(),
            is_listed: page.is_listed,
            ocr: page.ocr.map(path),
            transcript: page.transcript.map(path),
            label: page.label.unwrap_or_default(),
        };
        Page {
            files,
            folder,
            origin,
            was_named: scans[page.scan].was_named,
        }
    });
    (
        pages.collect(),
        documents
            .iter()
            .map(|document| scans[document.scan].clone())
            .collect(),
    )
}

/// The text of an image that was named itself is looked for beside it, and in such a folder.
pub(super) fn is_text_folder(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default();
    (["page", "alto", "hocr"].iter()).any(|it| name.eq_ignore_ascii_case(it))
}

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// The files that were not named, but may hold the text of an image that was.
fn files_beside(found: &Found) -> Vec<Scan> {
    let first_word = |path: &Path| {
        path.file_prefix()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    let mut wanted: HashMap<_, HashSet<_>> = HashMap::new();
    for scan in found.scans.iter().filter(|scan| scan.was_named) {
        wanted
            .entry(scan.path.with_file_name(""))
            .or_default()
            .insert(first_word(&scan.path));
    }
    let known: HashSet<_> = [&found.scans, &found.documents, &found.others]
        .into_iter()
        .flatten()
        .filter_map(|other| std::path::absolute(&other.path).ok())
        .collect();
    let list = |folder: &Path| {
        Path::new(".")
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| PathBuf::from(entry.file_name()))
    };
    let mut beside = Vec::new();
    for (parent, names) in wanted {
        let inner = list(&parent).filter(|name| is_text_folder(name));
        for folder in [PathBuf::new()].into_iter().chain(inner) {
            let files =
                list(&parent.join(&folder)).filter(|name| names.contains(&first_word(name)));
            beside.extend(files.map(|name| folder.join(name)).map(|relative| Scan {
                path: parent.join(&relative),
                relative,
                was_named: true,
            }));
        }
    }
    beside.retain(|scan| !scans::has_image_extension(&scan.path));
    beside.retain(|scan| std::path::absolute(&scan.path).is_ok_and(|path| !known.contains(&path)));
    beside
}

/// The folders that hold what was named. A path starts with the number of its own, so that none of their names has a say.
#[derive(Default)]
struct Origins(Vec<PathBuf>);

impl Origins {
    fn path_of(&mut self, scan: &Scan) -> String {
        let (root, name) = scan.root();
        let (origin, name) = match scan.was_named {
            true => (root, String::new()),
            false => (root.parent().unwrap_or(&root).to_owned(), name + "/"),
        };
        let number = self
            .0
            .iter()
            .rposition(|known| *known == origin)
            .unwrap_or_else(|| {
                self.0.push(origin);
                self.0.len() - 1
            });
        format!("{number}/{name}{}", scan.relative.to_string_lossy())
    }

    /// Files that were named themselves lie in their origin, which then gives its name.
    fn split(&self, folder: &str) -> (usize, String) {
        let (number, below) = folder.split_once('/').unwrap_or((folder, ""));
        let number: usize = number.parse().unwrap_or_default();
        let own_name = || scans::folder_name(&self.0[number]);
        (
            number,
            if below.is_empty() {
                own_name()
            } else {
                below.to_owned()
            },
        )
    }
}
