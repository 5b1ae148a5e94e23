//! A searchable PDF that outlives the loss of a scan kept elsewhere, and says which it lost.

use bytes::Bytes;
use scribe_actors::Error;
use scribe_document::{page::Page, pdf::Pdf};
use scribe_imaging::describe_jpeg;
use scribe_store::images::{Image, Source};

use crate::{
    app::App,
    error::{ApiError, Reply},
};

/// Says in words that the scan could not be fetched.
const NOTICE: &[u8] = include_bytes!("missing_scan.jpg");
/// Starts a comment near the end of the file. The answer's status and headers have left long before a scan is missed.
const MISSING_SCANS: &str = "%Scribe-Missing-Scans:";
const LAST_SECTION: &[u8] = b"startxref";

/// `None` when another server does not give it. A fault of this one is an error.
pub async fn scan_of(app: &App, image: &Image) -> Reply<Option<Bytes>> {
    match (app.actors.display_copy(image).await, &image.source) {
        (Ok(jpeg), _) => Ok(Some(jpeg)),
        (Err(error @ Error::Store(_)), _) | (Err(error), Source::Upload(_)) => Err(error.into()),
        (Err(_), Source::Remote(_)) => Ok(None),
    }
}

#[derive(Default)]
pub struct ItemPdf {
    pdf: Pdf,
    /// Positions in the item.
    missing_scans: Vec<i32>,
}

/// Both block, and answer the next bytes of the file.
impl ItemPdf {
    pub fn add(&mut self, image: &Image, page: &Page, scan: Option<&[u8]>) -> Reply<Vec<u8>> {
        if scan.is_none() {
            self.missing_scans.push(image.position);
        }
        let jpeg = describe_jpeg(scan.unwrap_or(NOTICE)).map_err(|_| ApiError::internal())?;
        Ok(self.pdf.add_page(page, jpeg))
    }

    pub fn finish(self, title: &str) -> Vec<u8> {
        let mut end = self.pdf.finish(title);
        // No offset in the file points past this place.
        if let Some(at) = rfind(&end, LAST_SECTION).filter(|_| !self.missing_scans.is_empty()) {
            let positions: Vec<_> = self.missing_scans.iter().map(i32::to_string).collect();
            let comment = format!("{MISSING_SCANS} {}\n", positions.join(" "));
            end.splice(at..at, comment.into_bytes());
        }
        end
    }
}

/// The positions of the pages that lack their scan, from the last bytes of an export.
pub fn missing_scans(end: &[u8]) -> Vec<u32> {
    let Some(at) = rfind(end, MISSING_SCANS.as_bytes()) else {
        return Vec::new();
    };
    String::from_utf8_lossy(&end[at + MISSING_SCANS.len()..])
        .split_whitespace()
        .map_while(|word| word.parse().ok())
        .collect()
}

fn rfind(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).rposition(|it| it == wanted)
}
