//! The text layer of one page of a PDF, as `pdftotext -bbox-layout` lists it.

use super::{
    OcrPage,
    error::{Fault, Position, ReadError},
    xml::{self, Element},
};
use crate::{
    geometry::{FileSpace, Point, Rect, Size},
    layout::{Layout, Line, Region, Shape, Word},
    text,
};

/// Whole points would be too coarse for small print.
const UNITS_PER_POINT: f64 = 10.0;

/// `points` is the size of the page as it is shown. `None` means that it has no text.
pub fn read_pdf_text(listing: &[u8], points: (f64, f64)) -> Result<Option<OcrPage>, ReadError> {
    let listing = xml::decode(listing)?;
    let document =
        xml::parse(&listing).map_err(|Fault { offset, problem }| ReadError::Invalid {
            at: Position::of(&listing, offset),
            problem,
        })?;
    let size = Size::new(units(points.0).max(1), units(points.1).max(1));
    let region = |block: &Element<'_>| {
        Region::new(
            "text",
            shape(block, size),
            block
                .all("line")
                .filter_map(|element| line(element, size))
                .collect(),
        )
    };
    let blocks = document
        .descendants()
        .filter(|element| element.name == "block");
    let regions: Vec<_> = blocks
        .map(region)
        .filter(|region| !region.lines.is_empty())
        .collect();
    Ok((!regions.is_empty()).then_some(OcrPage {
        layout: Layout { size, regions },
        size_unknown: false,
        image: None,
    }))
}

/// Words and their letters are listed as they stand, from the left, whichever way they are read.
fn line(element: &Element<'_>, size: Size<FileSpace>) -> Option<Line<FileSpace>> {
    let word = |word: &Element<'_>| Word {
        shape: shape(word, size),
        text: text::visual_order(word.text().trim()),
        confidence: None,
    };
    let mut words: Vec<_> = element
        .all("word")
        .map(word)
        .filter(|word| !word.text.is_empty())
        .collect();
    if 2 * words
        .iter()
        .filter(|word| text::is_right_to_left(&word.text))
        .count()
        > words.len()
    {
        words.reverse();
        words
            .chunk_by_mut(|one, next| {
                !text::is_right_to_left(&one.text) && !text::is_right_to_left(&next.text)
            })
            .for_each(<[_]>::reverse);
    }
    let text = text::join(words.iter().map(|word| word.text.as_str()));
    (!text.is_empty()).then(|| Line {
        words,
        ..Line::new(shape(element, size), text)
    })
}

fn shape(element: &Element<'_>, size: Size<FileSpace>) -> Shape<FileSpace> {
    let [left, top, right, bottom] = ["xMin", "yMin", "xMax", "yMax"]
        .map(|edge| units(element.number(edge).unwrap_or_default()));
    Rect::between(Point::new(left, top), Point::new(right, bottom))
        .clamped(size)
        .into()
}

fn units(points: f64) -> u32 {
    (points * UNITS_PER_POINT).round() as u32
}
