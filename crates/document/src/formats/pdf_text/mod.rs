//! The text layer of one page of a PDF, as `pdftotext -bbox-layout` lists it.

mod arabic;
mod bidi;
mod cuts;
mod faults;
mod grid;
mod letters;
mod level;
mod listing;
mod rows;
mod tables;
#[cfg(test)]
mod tests;

use listing::{Block, Piece, Run};

use super::{OcrPage, error::ReadError};
use crate::{
    geometry::{FileSpace, Rotation, Size},
    layout::{Layout, Line, Region, Word},
    text,
};

#[derive(Clone, Debug, PartialEq)]
pub struct PdfText {
    pub page: OcrPage,
    /// What may be wrong with it, and cannot be mended.
    pub warning: Option<&'static str>,
}

/// `points` is the size of the page as it is shown. `None` means that it has no text.
pub fn read_pdf_text(listing: &[u8], points: (f64, f64)) -> Result<Option<PdfText>, ReadError> {
    let size = listing::size(points);
    let mut blocks = listing::read(listing, size)?;
    if blocks.is_empty() {
        return Ok(None);
    }
    let mut turn = level::turn(&blocks);
    if bidi::mend_upside_down(&mut blocks) {
        turn = turn + Rotation::new(2);
    }
    let direction = bidi::to_logical_order(&mut blocks);
    let warning = arabic::mend_ligatures(&mut blocks);
    if let Some(fault) = faults::find(&blocks) {
        return Err(ReadError::Layer(fault));
    }
    let level = level::Level {
        size,
        turn,
        direction,
    };
    let regions = tables::arrange(blocks, level);
    Ok(Some(PdfText {
        page: page(regions, size),
        warning,
    }))
}

fn page(blocks: Vec<Block>, size: Size<FileSpace>) -> OcrPage {
    let regions = blocks.into_iter().map(region).collect();
    let mut layout = Layout { size, regions };
    layout.settle();
    OcrPage {
        layout,
        size_unknown: false,
        image: None,
    }
}

fn region(block: Block) -> Region<FileSpace> {
    let kind = if block.cells.is_empty() {
        "text"
    } else {
        "table"
    };
    let (bounds, mut cells) = (block.bounds(), block.cells.into_iter());
    let lines = block.runs.into_iter().map(|run| Line {
        cell: cells.next(),
        ..line(run)
    });
    let region = Region::new(kind, bounds.into(), lines.collect());
    Region {
        table: grid::of(&region),
        ..region
    }
}

fn line(run: Run) -> Line<FileSpace> {
    let word = |piece: Piece| Word {
        shape: piece.bounds.into(),
        text: piece.text,
        confidence: None,
    };
    let text = text::join(run.pieces.iter().map(|piece| piece.text.as_str()));
    Line {
        words: run.pieces.into_iter().map(word).collect(),
        ..Line::new(run.bounds.into(), run.direction.imposed_on(&text))
    }
}
