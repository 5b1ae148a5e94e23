//! The names of files: their order, and names for exports that are distinct and never a path.

use std::collections::HashSet;

/// Leaves room for a position and an extension in the 255 bytes of a file name.
const STEM_BYTES: usize = 220;

/// What file managers, archivers and network drives leave behind, besides names that start with a dot.
const LITTER: [&str; 6] = [
    "Thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__MACOSX",
    "@eaDir",
    "$RECYCLE.BIN",
];

const SCANS: [&str; 16] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "gif", "webp", "tif", "tiff", "ptif", "jp2", "j2k", "jpx",
    "jpf", "heic", "heif",
];
/// Images that Scribe cannot read. They are refused by name, since skipping one would lose a page in silence.
const UNREADABLE: [&str; 10] = [
    "avif", "jxl", "bmp", "pbm", "pgm", "ppm", "pnm", "psd", "dng", "djvu",
];

pub fn is_litter(name: &str) -> bool {
    name.starts_with('.')
        || LITTER
            .iter()
            .any(|litter| name.eq_ignore_ascii_case(litter))
}

/// Numbers compare by value however they are padded, and `7` comes before `7a` and `7-verso`.
pub fn natural_key(name: &str) -> impl Ord + use<> {
    let stem = stem(name).to_lowercase();
    let runs = stem
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(|run| {
            if run[0].is_ascii_digit() {
                let digits: Vec<_> = run
                    .iter()
                    .copied()
                    .skip_while(|digit| *digit == b'0')
                    .collect();
                (digits.len(), digits)
            } else {
                (usize::MAX, run.to_vec())
            }
        });
    (runs.collect::<Vec<_>>(), name.to_owned())
}

/// `name` as one harmless file name. It may be empty.
pub fn safe(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    let name = name.trim_start_matches(['.', ' ']);
    name[..name.floor_char_boundary(STEM_BYTES)]
        .trim_end()
        .to_owned()
}

/// For paths with `/`: folder by folder.
pub fn natural_path_key(path: &str) -> impl Ord + use<> {
    path.split('/').map(natural_key).collect::<Vec<_>>()
}

pub fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

pub fn is_image(name: &str) -> bool {
    has_extension(name, &SCANS) || is_unreadable_image(name)
}

pub fn is_unreadable_image(name: &str) -> bool {
    has_extension(name, &UNREADABLE)
}

/// `name` without the extension of an image. Any other dot is part of the name.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|_| is_image(name))
        .map_or(name, |(stem, _)| stem)
}

/// Names the pages of one item, without extensions.
#[derive(Default)]
pub struct PageNames(HashSet<String>);

impl PageNames {
    /// An upload keeps its file's name. An imported Canvas is named by its position and label.
    pub fn next(&mut self, position: u32, label: &str, imported: bool) -> String {
        let mut name = safe(stem(label));
        if imported || name.is_empty() {
            name = format!("{position:04}-{name}")
                .trim_end_matches('-')
                .to_owned();
        }
        while !self.0.insert(name.to_lowercase()) {
            name = format!("{name}-{position}");
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_distinct_and_stay_in_their_folder() {
        let mut names = PageNames::default();
        let labels = [
            ("Été 1.5.TIF", false),
            ("été 1.5.jpg", false),
            ("", false),
            ("f. 1r", true),
            ("../../x", true),
        ];
        let named: Vec<_> = (1..)
            .zip(labels)
            .map(|(at, (label, imported))| names.next(at, label, imported))
            .collect();
        assert_eq!(
            named,
            ["Été 1.5", "été 1.5-2", "0003", "0004-f. 1r", "0005-_.._x"]
        );
    }
}
