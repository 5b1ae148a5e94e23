//! The calls to Poppler, each in a confined child.

use std::{fs::File, os::unix::fs::FileExt};

use scribe_document::formats::{Provenance, read_pdf_text};
use scribe_domain::limits::ITEM_IMAGES;

use super::{DocumentPage, NAME, PageText, Spool};
use crate::{Confined, ImageError, Limits, ProgramError};

const MEMORY: u64 = 2 << 30;
const DOTS_PER_POINT: f64 = 300.0 / 72.0;
/// Many scanners call a pixel a point, which at 300 dpi would make a letter the size of a door.
const LONGEST_SIDE: f64 = 6000.0;

/// A page's width and height as it is shown, in points.
pub type Paper = (f64, f64);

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
    let encrypted = || {
        ImageError::Document(
            "the PDF is encrypted; save a copy without its password, as `qpdf --decrypt` does"
                .into(),
        )
    };
    let Some(info) = run(
        spool,
        limits,
        "pdfinfo",
        &["-l", &(ITEM_IMAGES + 1).to_string(), NAME],
    )
    .await?
    else {
        return Err(if names_encryption(spool)? {
            encrypted()
        } else {
            damaged()
        });
    };
    // The file's own metadata comes first, and can look like anything.
    let info = String::from_utf8_lossy(&info);
    let (metadata, facts) = info.rsplit_once("\nEncrypted:").ok_or_else(damaged)?;
    if facts.trim_start().starts_with("yes") {
        return Err(encrypted());
    }
    let mut papers: Vec<Paper> = Vec::new();
    for line in facts.lines() {
        match (
            &line.split_whitespace().collect::<Vec<_>>()[..],
            papers.last_mut(),
        ) {
            (["Page", _, "size:", width, "x", height, ..], _) => papers.push(
                width
                    .parse()
                    .ok()
                    .zip(height.parse().ok())
                    .ok_or_else(damaged)?,
            ),
            (["Page", _, "rot:", "90" | "270"], Some(paper)) => *paper = (paper.1, paper.0),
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

pub async fn page(
    spool: &Spool,
    index: usize,
    paper: Paper,
    provenance: Provenance,
    with_text: bool,
    limits: Limits,
) -> Result<DocumentPage, ImageError> {
    let number = (index + 1).to_string();
    let (only, long_side) = (
        ["-f", &number, "-l", &number, "-cropbox"],
        (paper.0.max(paper.1) * DOTS_PER_POINT)
            .clamp(1.0, LONGEST_SIDE)
            .round()
            .to_string(),
    );
    let render = [
        &only[..],
        &[
            "-scale-to",
            &long_side,
            "-jpeg",
            "-jpegopt",
            "quality=90",
            NAME,
        ],
    ]
    .concat();
    let image = run(spool, limits, "pdftoppm", &render)
        .await?
        .ok_or_else(damaged)?
        .into();
    let listing = match with_text {
        true => Some(
            run(
                spool,
                limits,
                "pdftotext",
                &[&only[..], &["-bbox-layout", NAME, "-"]].concat(),
            )
            .await?
            .ok_or_else(damaged)?,
        ),
        false => None,
    };
    Ok(DocumentPage {
        image,
        text: listing
            .and_then(|listing| read_pdf_text(&listing, paper).transpose())
            .map(|layer| PageText::Layer(layer, provenance)),
    })
}

/// `None` if the program refuses the file.
async fn run(
    spool: &Spool,
    limits: Limits,
    program: &str,
    arguments: &[&str],
) -> Result<Option<Vec<u8>>, ImageError> {
    match Confined::new(program, spool.0.path(), MEMORY, limits.timeout)
        .sandboxed(None)
        .args(arguments)
        .output()
        .await
    {
        Ok(output) => Ok(Some(output)),
        Err(ProgramError::Failed) => Ok(None),
        Err(ProgramError::Missing) => Err(ImageError::PopplerMissing),
        Err(ProgramError::Io(error)) => Err(error.into()),
    }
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

fn damaged() -> ImageError {
    ImageError::Document("the PDF is truncated or damaged; copy or export it again".into())
}
