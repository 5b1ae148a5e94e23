//! A searchable PDF that outlives the loss of a scan kept elsewhere, and says which it lost.

use scribe_actors::Error;
use scribe_document::{
    manifest::Description,
    page::Page,
    pdf::{About, Pdf},
};
use scribe_domain::{ItemId, WorkspaceId};
use scribe_imaging::{Embeddable, describe_jpeg};
use scribe_store::images::{Image, Source};

use super::{imported_canvas, public_description};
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
pub async fn scan_of(app: &App, image: &Image) -> Reply<Option<Embeddable>> {
    match (app.actors.embeddable_scan(image).await, &image.source) {
        (Ok(scan), _) => Ok(Some(scan)),
        (Err(error @ Error::Store(_)), _) | (Err(error), Source::Upload(_)) => Err(error.into()),
        (Err(_), Source::Remote(_)) => Ok(None),
    }
}

pub struct ItemPdf {
    pdf: Pdf,
    title: String,
    language: String,
    description: Description,
    /// Positions in the item.
    missing_scans: Vec<i32>,
}

impl ItemPdf {
    pub async fn of(app: &App, workspace: WorkspaceId, item: ItemId) -> Reply<Self> {
        let (about, description) = public_description(app, workspace, item).await?;
        Ok(Self {
            pdf: Pdf::default(),
            title: about.name,
            language: about.record.language,
            description,
            missing_scans: Vec::new(),
        })
    }

    /// Blocks, and answers the next bytes of the file.
    pub fn add(&mut self, image: &Image, page: &Page, scan: Option<&Embeddable>) -> Reply<Vec<u8>> {
        let scan = match scan {
            Some(scan) => scan.clone(),
            None => {
                self.missing_scans.push(image.position);
                describe_jpeg(NOTICE)
                    .map_err(|_| ApiError::internal())?
                    .into()
            }
        };
        Ok(self.pdf.add_page(page, &public_label(image), &scan))
    }

    pub fn finish(self) -> Vec<u8> {
        let mut end = self.pdf.finish(&About {
            title: &self.title,
            language: &self.language,
            description: &self.description,
        });
        // No offset in the file points past this place.
        if let Some(at) = rfind(&end, LAST_SECTION).filter(|_| !self.missing_scans.is_empty()) {
            let positions: Vec<_> = self.missing_scans.iter().map(i32::to_string).collect();
            let comment = format!("{MISSING_SCANS} {}\n", positions.join(" "));
            end.splice(at..at, comment.into_bytes());
        }
        end
    }
}

/// Never the name of its file.
fn public_label(image: &Image) -> String {
    let imported = || imported_canvas(image)?.label.text();
    let label = image.given_label.clone().or_else(imported);
    label
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| image.position.to_string())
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
