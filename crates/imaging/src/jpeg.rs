//! Changes to a JPEG's header, which leave its pixels as they are coded.

use bytes::Bytes;
use scribe_document::geometry::Rotation;

const JFIF: &[u8] = b"\xFF\xE0\0\x10JFIF\0";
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

/// With an EXIF block that says nothing but how it is turned, and how many pixels it has in an inch.
pub(crate) fn placed(file: &[u8], turn: Rotation, per_inch: f64) -> Bytes {
    let (mut segments, rest) = segments(file);
    segments.retain(|segment| segment[1] != EXIF);
    let mut out = b"\xFF\xD8".to_vec();
    if segments
        .first()
        .is_some_and(|first| first.starts_with(JFIF))
    {
        let (jfif, density) = (
            segments.remove(0),
            (per_inch.round() as u16).max(1).to_be_bytes(),
        );
        out.extend([&jfif[..11], &[1], &density, &density, &jfif[16..]].concat());
    }
    let orientation = ORIENTATIONS[usize::from(turn.quarters())].to_be_bytes();
    let thousandths = ((per_inch * 1000.0).round() as u32).to_be_bytes();
    let exif: [&[u8]; 12] = [
        b"\xFF\xE1\0\x56Exif\0\0MM\0*\0\0\0\x08\0\x04",
        b"\x01\x12\0\x03\0\0\0\x01",
        &orientation,
        b"\0\0",
        // The two resolutions, whose fractions follow the directory, and their unit.
        b"\x01\x1A\0\x05\0\0\0\x01\0\0\0\x3E",
        b"\x01\x1B\0\x05\0\0\0\x01\0\0\0\x46",
        b"\x01\x28\0\x03\0\0\0\x01\0\x02\0\0",
        b"\0\0\0\0",
        &thousandths,
        &1000u32.to_be_bytes(),
        &thousandths,
        &1000u32.to_be_bytes(),
    ];
    [&out, &exif.concat(), &segments.concat(), rest]
        .concat()
        .into()
}
