//! The pages of a PDF: each one's image, and its text layer if that can be trusted.

mod info;
mod ink;
mod picture;
mod plan;
mod poppler;

pub use info::{Paper, inspect, is_pdf};
use plan::Plan;
use poppler::Poppler;
use scribe_document::formats::{LayerFault, PdfText, Provenance, ReadError, read_pdf_text};

use super::{DocumentPage, PageText, Spool};
use crate::{ImageError, Limits, raster::off_thread};

/// The most that a stamp or a cover line has.
const STAMP_LINES: usize = 4;

pub async fn page(
    spool: &Spool,
    index: usize,
    paper: Paper,
    provenance: Provenance,
    with_text: bool,
    limits: Limits,
) -> Result<DocumentPage, ImageError> {
    let poppler = Poppler::new(spool, limits)?.on_page(index);
    let images = poppler.run("pdfimages", &["-list"], &[]).await?;
    let listing = poppler
        .run("pdftotext", &["-cropbox", "-bbox-layout"], &["-"])
        .await?;
    let layer = off_thread(move || read_pdf_text(&listing, paper.points).transpose()).await;
    let images = String::from_utf8_lossy(&images);
    let [scan, with_print] =
        [false, true].map(|it| Plan::new(paper, &images, it, limits.max_pixels));
    let matters = layer.is_some() && scan != with_print;
    let plan = if matters && poppler.shows_text().await? {
        with_print
    } else {
        scan
    };
    let drawn = picture::draw(&poppler, &plan, limits).await?;
    let image = picture::to_store(&poppler, &plan, &drawn, limits).await?;

    let mut layer = layer.filter(|_| with_text);
    if let Some(Ok(text)) = &layer
        && let Some(least) = least_share(&plan, text)
    {
        let mut page = drawn.raster(ink::size(drawn.size())).await?;
        if plan.is_scan {
            page = page.positive().await;
        }
        let words = text.page.layout.clone().scaled(page.size());
        if off_thread(move || ink::share_under(&words, &page)).await < least {
            layer = Some(Err(ReadError::Layer(LayerFault::Partial)));
        }
    }
    Ok(DocumentPage {
        image,
        text: layer.map(|layer| PageText::Layer(layer, provenance)),
    })
}

/// How much of the page's writing its layer must account for. Without an image, strokes that are not text are a
/// drawing, unless they are letters turned to outlines and the only text is a stamp.
fn least_share(plan: &Plan, text: &PdfText) -> Option<f64> {
    match plan.has_images {
        true => Some(0.5),
        false => (text.page.layout.lines().count() <= STAMP_LINES).then_some(0.2),
    }
}
