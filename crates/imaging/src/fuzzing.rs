//! The way in for `fuzz/` to the readers that run in this process.

use bytes::Bytes;
use scribe_document::geometry::Rotation;

use crate::{Format, jpeg, metadata_patches, png, tiff};

/// Panics if one of them does, or if a page that was taken out of a TIFF does not come out of its copy the same.
pub fn read_headers(file: &[u8]) {
    let file = Bytes::copy_from_slice(file);
    if let Ok(format) = Format::sniff(&file) {
        metadata_patches(format, &file);
    }
    png::is_bilevel(&file);
    png::flate_stream(&file);
    jpeg::without_exif(&jpeg::placed(&file, Rotation::NONE, 300.0));
    tiff::group4_stream(&file);
    for page in tiff::pages(&file).unwrap_or_default().into_iter().take(3) {
        tiff::Samples::of(&file, page);
        if let Some(alone) = tiff::page_alone(&file, page) {
            assert!(tiff::page_alone(&alone, 0).is_none_or(|again| again == alone));
        }
    }
}
