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
use scribe_domain::{Patcher, Patches};

use crate::Format;

const END: usize = usize::MAX;

/// What makes a file its clean copy. It blocks for as long as it takes to read the file once.
pub fn metadata_patches(format: Format, file: &[u8]) -> Patches {
    let mut copy = Patcher::new(file);
    // A reader that meets damage stops there, with all that came before blanked.
    let _ = match format {
        Format::Jpeg => jpeg::clean(&mut copy),
        Format::Png => chunks::clean_png(&mut copy),
        Format::WebP => chunks::clean_webp(&mut copy),
        Format::Gif => gif::clean(&mut copy),
        Format::Tiff => tiff::clean(&mut copy, 0..file.len(), tiff::Holds::Picture),
        Format::Jpeg2000 => boxes::clean_jpeg_2000(&mut copy),
        Format::Heic => boxes::clean_heic(&mut copy),
    };
    copy.finish()
}

pub fn without_metadata(format: Format, file: Bytes) -> Bytes {
    let patches = metadata_patches(format, &file);
    let mut file = Vec::from(file);
    patches.apply(0, &mut file);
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
fn within(file: &[u8], range: Range<usize>) -> &[u8] {
    let end = range.end.min(file.len());
    &file[range.start.min(end)..end]
}

/// An EXIF block, with or without its mark.
fn clean_exif(copy: &mut Patcher, mut block: Range<usize>) {
    if within(copy.old(), block.clone()).starts_with(b"Exif\0") {
        block.start += 6;
    }
    if tiff::clean(copy, block.clone(), tiff::Holds::Exif).is_none() {
        copy.fill(block, 0);
    }
}
