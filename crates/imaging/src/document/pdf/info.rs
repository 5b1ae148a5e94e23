//! What a PDF says of itself and of its pages.

use std::{fs::File, os::unix::fs::FileExt};

use scribe_document::formats::Provenance;
use scribe_domain::limits::ITEM_IMAGES;

use super::poppler::{Poppler, damaged};
use crate::{ImageError, Limits, document::Spool};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paper {
    /// The width and height as the page is shown.
    pub(super) points: (f64, f64),
    pub(super) is_sideways: bool,
}

/// Readers accept anything before the header, and some files have it.
pub fn is_pdf(head: &[u8]) -> bool {
    head.trim_ascii_start()
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(head.trim_ascii_start())
        .starts_with(b"%PDF-")
}

/// The pages, and what the programs that made the file say of its text.
pub async fn inspect(
    spool: &Spool,
    limits: Limits,
) -> Result<(Vec<Paper>, Provenance), ImageError> {
    let (poppler, last) = (Poppler::new(spool, limits)?, (ITEM_IMAGES + 1).to_string());
    let info = match poppler.run("pdfinfo", &["-l", &last], &[]).await {
        Err(ImageError::Document(_)) if names_encryption(spool)? => {
            return Err(ImageError::Document(
                "the PDF is encrypted, and needs a password to open; save a copy without it, as `qpdf --decrypt` does"
                    .into(),
            ));
        }
        info => info?,
    };
    // The file's own metadata comes first, and can look like anything.
    let info = String::from_utf8_lossy(&info);
    let (metadata, facts) = info.rsplit_once("\nEncrypted:").ok_or_else(damaged)?;
    let mut papers: Vec<Paper> = Vec::new();
    for line in facts.lines() {
        match (
            &line.split_whitespace().collect::<Vec<_>>()[..],
            papers.last_mut(),
        ) {
            (["Page", _, "size:", width, "x", height, ..], _) => papers.push(Paper {
                points: width
                    .parse()
                    .ok()
                    .zip(height.parse().ok())
                    .ok_or_else(damaged)?,
                is_sideways: false,
            }),
            (["Page", _, "rot:", "90" | "270"], Some(paper)) => {
                (paper.points, paper.is_sideways) = ((paper.points.1, paper.points.0), true);
            }
            _ => {}
        }
    }
    let software = metadata
        .lines()
        .filter(|line| line.starts_with("Creator:") || line.starts_with("Producer:"));
    Ok((
        papers,
        Provenance::of_software(&software.collect::<Vec<_>>().join(" ")),
    ))
}

/// A trailer is at the end of the file or, in one that is made for the web, at its start.
fn names_encryption(spool: &Spool) -> std::io::Result<bool> {
    let (file, mut window) = (File::open(spool.path())?, vec![0; 1 << 20]);
    for offset in [
        0,
        file.metadata()?.len().saturating_sub(window.len() as u64),
    ] {
        let count = file.read_at(&mut window, offset)?;
        if window[..count].windows(8).any(|name| name == b"/Encrypt") {
            return Ok(true);
        }
    }
    Ok(false)
}
