use std::fmt;

use scribe_domain::limits::{MAX_ANNOTATIONS, MIB, OCR_FILE_BYTES};

/// Why the text layer of a PDF is not its page's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayerFault {
    #[error("its fonts do not say which letters they show")]
    Unmapped,
    #[error("its letters spell no language, as when a font names them wrongly")]
    Scrambled,
    #[error("it has its words twice, one over the other")]
    Doubled,
    #[error("it leaves out most of the writing on the page, as a stamp or a cover line does")]
    Partial,
    #[error("it has more lines than a page may have")]
    TooLong,
}

/// Why an OCR file was refused. The message may quote a name from the file, but never its text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the file is larger than {} MiB; split it into one file for each page", OCR_FILE_BYTES / MIB)]
    TooLarge,
    #[error(
        "the file is not valid {0}; save it as UTF-8, or name its encoding in the XML declaration"
    )]
    Encoding(&'static str),
    #[error("the file is not hOCR, ALTO or PAGE XML")]
    UnknownFormat,
    #[error("the file has no page")]
    NoPage,
    #[error("{at}: {problem}")]
    Invalid { at: Position, problem: Problem },
    #[error(
        "page {page} has {count} regions, lines and words, and the limit is {limit}; \
         iiif.max_annotations can raise it to {MAX_ANNOTATIONS}"
    )]
    TooManyAnnotations {
        page: usize,
        count: usize,
        limit: usize,
    },
    #[error(
        "the file has {0} pages, but an image takes one; split it with `scribe convert --page`"
    )]
    SeveralPages(usize),
    #[error("the PDF's text layer is unusable, since {0}")]
    Layer(LayerFault),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("not well-formed XML: {0}")]
    Malformed(String),
    #[error(
        "the entity &{0}; is not one of XHTML's, and declared entities are never expanded; write the character"
    )]
    Entity(String),
    #[error("more than {limit} {what}")]
    Limit { limit: usize, what: &'static str },
    #[error("{0}")]
    Structure(&'static str),
}

/// Both count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(super) fn of(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let (last, earlier) = (
            before.rsplit(['\n', '\r']).next().unwrap_or_default(),
            before.matches('\n').count(),
        );
        Self {
            line: earlier + 1,
            column: last.chars().count() + 1,
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// A problem at a byte offset. Counting lines is left until a file is refused.
pub(super) struct Fault {
    pub offset: usize,
    pub problem: Problem,
}
