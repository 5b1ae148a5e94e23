//! Changes to a JPEG's header, which leave its pixels as they are coded.

use bytes::Bytes;
use scribe_document::geometry::Rotation;

const EXIF: u8 = 0xE1;
const START_OF_SCAN: u8 = 0xDA;
/// The EXIF orientations that turn by 0, 1, 2 and 3 quarters.
const ORIENTATIONS: [u16; 4] = [1, 6, 3, 8];

/// `None` for an orientation that mirrors.
pub(crate) fn turn_of(orientation: u32) -> Option<Rotation> {
    let quarters = ORIENTATIONS
        .iter()
        .position(|&it| u32::from(it) == orientation);
    match quarters {
        Some(quarters) => Some(Rotation::new(quarters as i64)),
        None => (!(2..=8).contains(&orientation)).then_some(Rotation::NONE),
    }
}

/// The segments before the pixels, each with its marker and length, and the rest of the file.
fn segments(file: &[u8]) -> (Vec<&[u8]>, &[u8]) {
    let (mut segments, mut rest) = (Vec::new(), file.get(2..).unwrap_or_default());
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != START_OF_SCAN
        && let Some((segment, after)) =
            rest.split_at_checked(2 + usize::from(u16::from_be_bytes([high, low])))
    {
        segments.push(segment);
        rest = after;
    }
    (segments, rest)
}

/// Without EXIF, whose orientation some readers of PDF would apply and others not.
pub(crate) fn without_exif(file: &[u8]) -> Bytes {
    let (mut segments, rest) = segments(file);
    segments.retain(|segment| segment[1] != EXIF);
    [b"\xFF\xD8", &segments.concat()[..], rest].concat().into()
}
