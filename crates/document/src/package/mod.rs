//! Which files of a folder or a ZIP make which pages. The command, the app and the splitter all ask here.
//!
//! A METS file decides for the files that it lists. The others belong together by their names.

mod kind;
mod listed;
mod names;
mod pairing;
#[cfg(test)]
mod tests;
mod works;

pub use kind::Kind;

use pairing::Pairing;

pub struct File {
    /// With `/` between its folders.
    pub path: String,
    pub size: u64,
    pub kind: Kind,
}

/// Each number is an index of the files that were arranged.
#[derive(Debug, Default)]
pub struct Package {
    pub pages: Vec<Page>,
    pub left_out: Vec<(usize, Reason)>,
    /// What is wrong with a METS file, or missing from one.
    pub faults: Vec<(usize, String)>,
}

#[derive(Debug)]
pub struct Page {
    /// An image, or a document that may have several pages.
    pub scan: usize,
    pub ocr: Option<usize>,
    pub transcript: Option<usize>,
    pub label: Option<String>,
    /// The pages of one work share it. It need not exist.
    pub folder: String,
    /// Whether a METS file gave it its place.
    pub is_listed: bool,
    /// A document beside an image of its name. If it has one page, that is the same page.
    pub has_namesake: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Copy,
    SpareOcr,
    Unrelated,
}

/// Pages come in the order of `files`, unless a METS file gives another.
pub fn arrange(files: &[File]) -> Package {
    let mut pairing = Pairing::new(files);
    let mut faults = listed::apply_all(&mut pairing);
    let package = pairing.finish();
    for work in package
        .pages
        .chunk_by(|a, b| a.folder == b.folder)
        .filter(|work| work[0].is_listed)
    {
        let unlisted = work
            .iter()
            .filter(|page| !page.is_listed && matches!(files[page.scan].kind, Kind::Image));
        if let [first, others @ ..] = &unlisted.collect::<Vec<_>>()[..] {
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(", with {} more", others.len())
            };
            faults.push((
                first.scan,
                format!("it is not in the METS file, so it comes last{others}"),
            ));
        }
    }
    Package { faults, ..package }
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Copy => "copies of a scan that is used are left out",
            Self::SpareOcr => "OCR files for a page that has another are left out",
            Self::Unrelated => "files that are neither an image nor its OCR are left out",
        }
    }

    /// One warning for all the files that are left out for this reason, if there are any.
    pub fn warning(
        self,
        left_out: &[(usize, Self)],
        name: impl Fn(usize) -> String,
    ) -> Option<String> {
        let files = left_out.iter().filter(|(_, reason)| *reason == self);
        let files: Vec<_> = files.map(|(file, _)| *file).collect();
        (!files.is_empty()).then(|| {
            format!(
                "{}: {}",
                self.describe(),
                some_of(&files, |file| name(*file))
            )
        })
    }
}

/// The first few by name, and how many more.
fn some_of<T>(all: &[T], name: impl Fn(&T) -> String) -> String {
    const SHOWN: usize = 5;
    let names = all
        .iter()
        .take(SHOWN)
        .map(name)
        .collect::<Vec<_>>()
        .join(", ");
    match all.len().saturating_sub(SHOWN) {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
