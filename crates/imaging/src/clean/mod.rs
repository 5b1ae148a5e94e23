//! Blanks what a file says beside its picture: EXIF, XMP, IPTC, comments, thumbnails, and whatever follows its end.
//!
//! Each format lists what stays, so what is unknown goes. No byte moves: the pixels, the orientation and the colour profile
//! stay exactly as they were, and a clean copy is its original with a few stretches overwritten.

mod boxes;
mod chunks;
mod gif;
mod jpeg;
mod tiff;

use std::ops::Range;

use bytes::Bytes;

use crate::Format;

/// It blocks for as long as it takes to read the file once.
pub fn blank_metadata(format: Format, file: &mut [u8]) {
    // A reader that meets damage stops there, with all that came before blanked.
    let _ = match format {
        Format::Jpeg => jpeg::clean(file),
        Format::Png => chunks::clean_png(file),
        Format::WebP => chunks::clean_webp(file),
        Format::Gif => gif::clean(file),
        Format::Tiff => tiff::clean(file, tiff::Holds::Picture),
        Format::Jpeg2000 => boxes::clean_jpeg_2000(file),
        Format::Heic => boxes::clean_heic(file),
    };
}

pub fn without_metadata(format: Format, file: Bytes) -> Bytes {
    let mut file = Vec::from(file);
    blank_metadata(format, &mut file);
    file.into()
}

/// With the highest byte first.
fn number(file: &[u8], at: usize, length: usize) -> Option<usize> {
    let digits = file.get(at..at.checked_add(length)?)?;
    Some(
        digits
            .iter()
            .fold(0, |sum, &digit| sum << 8 | usize::from(digit)),
    )
}

/// As far as the file reaches.
fn within(file: &mut [u8], range: Range<usize>) -> &mut [u8] {
    let end = range.end.min(file.len());
    &mut file[range.start.min(end)..end]
}

/// An EXIF block, with or without its mark.
fn clean_exif(block: &mut [u8]) {
    let start = if block.starts_with(b"Exif\0") { 6 } else { 0 };
    let block = within(block, start..usize::MAX);
    if tiff::clean(block, tiff::Holds::Exif).is_none() {
        block.fill(0);
    }
}
