//! The formats that a page can be written in.

use scribe_proto::v1;

use super::console::Console;
use crate::export::Output;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Plain text (.txt)
    Text,
    /// hOCR (.hocr)
    Hocr,
    /// ALTO 4.4 (.alto.xml)
    Alto,
    /// PAGE 2019 (.page.xml)
    Page,
    /// An IIIF AnnotationPage (.json)
    Iiif,
    /// The scan with invisible, searchable text (.pdf)
    Pdf,
    /// TEI P5, one file for an item (.tei.xml)
    Tei,
    /// The rows of tables (.csv)
    Csv,
    /// The rows of tables, as a workbook (.xlsx)
    Xlsx,
}

impl Format {
    pub fn extension(self) -> &'static str {
        self.output().map_or("json", Output::extension)
    }

    pub fn output(self) -> Option<Output> {
        self.export().map(Output::from)
    }

    /// `None` for the AnnotationPage, which is the page itself and no export.
    pub fn export(self) -> Option<v1::AnnotationExportFormat> {
        match self {
            Self::Text => Some(v1::AnnotationExportFormat::PlainText),
            Self::Hocr => Some(v1::AnnotationExportFormat::Hocr),
            Self::Alto => Some(v1::AnnotationExportFormat::AltoXml),
            Self::Page => Some(v1::AnnotationExportFormat::PageXml),
            Self::Pdf => Some(v1::AnnotationExportFormat::Pdf),
            Self::Tei => Some(v1::AnnotationExportFormat::Tei),
            Self::Csv => Some(v1::AnnotationExportFormat::Csv),
            Self::Xlsx => Some(v1::AnnotationExportFormat::Xlsx),
            Self::Iiif => None,
        }
    }

    /// Whether the pages of an item make one file.
    pub fn binds(self) -> bool {
        self.output().is_some_and(Output::binds)
    }

    /// Whether they make one file even in a folder.
    pub fn is_by_item(self) -> bool {
        matches!(self, Self::Tei | Self::Csv | Self::Xlsx)
    }

    pub fn warn_without_rows(self, end: &[u8], console: &Console) {
        if matches!(self.output(), Some(Output::Rows(table)) if table.is_empty(end)) {
            console.note("warning: the pages have no table, so there are no rows");
        }
    }

    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pdf | Self::Xlsx)
    }
}
