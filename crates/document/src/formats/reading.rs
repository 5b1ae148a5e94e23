//! The way in for every OCR file.

use scribe_domain::limits::OCR_FILE_BYTES;

use super::{
    Format, OcrPage, Provenance, alto,
    error::{Fault, Position, Problem, ReadError},
    hocr, page_xml,
    repair::Repairs,
    xml,
};

#[derive(Clone, Debug, PartialEq)]
pub struct OcrFile {
    pub format: Format,
    pub provenance: Provenance,
    /// At least one.
    pub pages: Vec<OcrPage>,
    /// What was repaired, in words for the person who sent the file. They quote none of its text.
    pub warnings: Vec<String>,
}

impl OcrFile {
    /// The page of a file that goes with one image.
    pub fn single_page(&mut self) -> Result<OcrPage, ReadError> {
        match self.pages.len() {
            0 | 1 => self.pages.pop().ok_or(ReadError::NoPage),
            count => Err(ReadError::SeveralPages(count)),
        }
    }
}

/// Reads hOCR, ALTO or PAGE, whichever the bytes are. `max_annotations` limits each page.
pub fn read(bytes: &[u8], max_annotations: usize) -> Result<OcrFile, ReadError> {
    if bytes.len() > OCR_FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let text = xml::decode(bytes)?;
    // The parser skips a byte order mark without counting it, which would shift every offset.
    let text = text.trim_start_matches('\u{FEFF}');
    if !text.trim_start().starts_with('<') {
        return Err(ReadError::UnknownFormat);
    }
    let locate = |Fault { offset, problem }| ReadError::Invalid {
        at: Position::of(text, offset),
        problem,
    };
    let document = xml::parse(text).map_err(locate)?;
    let mut roots = document.children();
    let root = roots.next().ok_or(ReadError::UnknownFormat)?;
    let mut repairs = Repairs::default();
    let (format, pages) = match (root.name, roots.next()) {
        ("alto" | "PcGts", Some(second)) => {
            return Err(locate(second.fault(Problem::Structure(
                "a second document starts; give each its own file",
            ))));
        }
        ("alto", None) => (Format::Alto, alto::read(root, &mut repairs)),
        ("PcGts", None) => (Format::Page, page_xml::read(root, &mut repairs)),
        _ => (Format::Hocr, hocr::read(&document, &mut repairs)),
    };
    let pages = pages.map_err(locate)?;
    if pages.is_empty() {
        return Err(if format == Format::Hocr {
            ReadError::UnknownFormat
        } else {
            ReadError::NoPage
        });
    }
    let mut counts = (1..).zip(pages.iter().map(|page| page.layout.annotation_count()));
    match counts.find(|&(_, count)| count > max_annotations) {
        Some((page, count)) => Err(ReadError::TooManyAnnotations {
            page,
            count,
            limit: max_annotations,
        }),
        None => Ok(OcrFile {
            format,
            provenance: Provenance::of_file(format, &document).given_marks(format, &pages),
            pages,
            warnings: repairs.into_warnings(),
        }),
    }
}
