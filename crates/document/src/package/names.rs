//! What the path of a file says of the page that it belongs to.

use unicode_normalization::UnicodeNormalization;

use crate::file_names;

/// Words that name a form of a work and not a work. `Diary/tif`, `Diary_alto` and `master_Diary_media` all hold `Diary`.
const FORMS: [&str; 39] = [
    "access copies",
    "access",
    "alto",
    "derivative",
    "derivatives",
    "fulltext",
    "gt",
    "hocr",
    "htr",
    "image",
    "images",
    "img",
    "jp2",
    "jpeg",
    "jpegs",
    "jpg",
    "master",
    "masters",
    "media",
    "ocr",
    "orig",
    "page",
    "pagexml",
    "pdf",
    "png",
    "preview",
    "previews",
    "scans",
    "text",
    "thumbnails",
    "thumbs",
    "tif",
    "tiff",
    "tiffs",
    "transcription",
    "transcriptions",
    "transcripts",
    "txt",
    "xml",
];
/// The few that do the same at the end of a file's name, where `title_page` is not `title`.
const FORMS_OF_FILES: [&str; 6] = ["access", "alto", "hocr", "master", "ocr", "thumb"];
const SEPARATORS: [char; 3] = ['_', '-', ' '];
/// The one to prefer comes first, in both.
const OCR_FOLDERS: [&str; 3] = ["page", "alto", "hocr"];
const OCR_ENDINGS: [&str; 7] = [
    ".page.xml",
    ".alto.xml",
    ".xml",
    ".hocr",
    ".hocr.html",
    ".html",
    ".xhtml",
];

/// The files of one page have the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// The folders, without the words for forms.
    pub work: String,
    pub stem: String,
}

impl Key {
    pub fn of(path: &str) -> Self {
        let path = folded(path);
        let (folder, name) = split(&path);
        let endings = OCR_ENDINGS.iter().chain(&[".txt", ".pdf"]);
        let bare = endings
            .filter_map(|ending| name.strip_suffix(ending))
            .min_by_key(|bare| bare.len());
        let stem = file_names::stem(bare.unwrap_or(name));
        let without_form = FORMS_OF_FILES
            .iter()
            .find_map(|form| stem.strip_suffix(form)?.strip_suffix(SEPARATORS));
        Self {
            work: without_forms(folder),
            stem: without_form.unwrap_or(stem).to_owned(),
        }
    }
}

/// Windows ignores case, and macOS takes accents apart.
pub(super) fn folded(path: &str) -> String {
    path.to_lowercase().nfc().collect()
}

/// The folder, which may be empty, and the name.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(super) fn joined<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names
        .into_iter()
        .filter(|name| !name.is_empty())
        .collect::<Vec<_>>()
        .join("/")
}

fn without_forms(folder: &str) -> String {
    joined(folder.split('/').map(|mut name| {
        while let Some(rest) = FORMS.iter().find_map(|form| without_word(name, form)) {
            name = rest;
        }
        name
    }))
}

/// If `name` starts or ends with it.
fn without_word<'a>(name: &'a str, word: &str) -> Option<&'a str> {
    let cut = |at| name.split_at_checked(at);
    let (first, after) = cut(word.len()).unwrap_or_default();
    let (before, last) = cut(name.len().checked_sub(word.len())?).unwrap_or_default();
    let is_at_start =
        first.eq_ignore_ascii_case(word) && (after.is_empty() || after.starts_with(SEPARATORS));
    let is_at_end = last.eq_ignore_ascii_case(word) && before.ends_with(SEPARATORS);
    let rest = if is_at_start {
        after
    } else {
        is_at_end.then_some(before)?
    };
    Some(rest.trim_matches(SEPARATORS))
}

/// One name for `own` and the `others` that hold the same work.
pub(super) fn shared_folder<'a>(own: &str, others: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = own.split('/').collect();
    let in_common = |other: &str| {
        other
            .split('/')
            .zip(&names)
            .take_while(|(a, b)| a == *b)
            .count()
    };
    let (shared, rest) = names.split_at(others.map(in_common).min().unwrap_or(names.len()));
    joined([&*shared.join("/"), &*without_forms(&rest.join("/"))])
}

/// Lowest for the OCR file to prefer: the one beside its scan, and then the richest format.
pub(super) fn ocr_rank(ocr: &str, scan: &str) -> impl Ord + use<> {
    let (folder, name) = split(ocr);
    let is_elsewhere = folder != split(scan).0;
    let (folder, name) = (split(folder).1.to_lowercase(), name.to_lowercase());
    (
        is_elsewhere,
        OCR_FOLDERS
            .iter()
            .position(|known| folder.ends_with(known))
            .unwrap_or(usize::MAX),
        OCR_ENDINGS.iter().position(|ending| name.ends_with(ending)),
    )
}
