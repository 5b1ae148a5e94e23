//! The chunks of a 1-bit PNG.

use bytes::Bytes;

/// Each one's kind and body, as far as they are whole.
fn chunks(file: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    let mut rest = file.get(8..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (kind, after) = after.split_first_chunk()?;
        let (body, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        rest = after.get(4..)?;
        Some((kind, body))
    })
}

fn chunk<'a>(file: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    chunks(file).find_map(|(kind, body)| (kind == wanted).then_some(body))
}

/// The bit depth, the colour type, and the methods of compression, filtering and interlacing.
fn coding(file: &[u8]) -> Option<&[u8]> {
    chunk(file, b"IHDR")?.get(8..)
}

/// Whether it has one bit a pixel, for black and white.
pub(crate) fn is_bilevel(file: &[u8]) -> bool {
    let is_black_or_white = |colour: &[u8]| colour == [0; 3] || colour == [255; 3];
    matches!(coding(file), Some([1, ..]))
        && chunk(file, b"PLTE").is_none_or(|palette| palette.chunks(3).all(is_black_or_white))
}

/// The pixels of a PNG that is 1-bit grey and not interlaced, which a PDF takes as they are.
pub(crate) fn flate_stream(file: &[u8]) -> Option<Bytes> {
    let pieces = chunks(file).filter_map(|(kind, body)| (kind == b"IDAT").then_some(body));
    (coding(file)? == [1, 0, 0, 0, 0]).then(|| Vec::from_iter(pieces).concat().into())
}
