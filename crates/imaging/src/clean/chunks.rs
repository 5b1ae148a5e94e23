//! PNG and WebP.

use super::{clean_exif, number, within};

const PNG_KEPT: [&[u8]; 14] = [
    b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP",
    b"sBIT", b"bKGD", b"pHYs", b"CgBI",
];
/// By the case of its letters, a private chunk that readers pass over.
const PNG_BLANK: &[u8] = b"blNk";
const WEBP_KEPT: [&[u8]; 7] = [
    b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"ANIM", b"ANMF",
];
const WEBP_HAS_XMP: u8 = 0b100;

pub(super) fn clean_png(file: &mut [u8]) -> Option<()> {
    let mut at = 8;
    loop {
        let end = at + 8 + number(file, at, 4)?;
        let (kind, body) = within(file, at + 4..end).split_at_mut_checked(4)?;
        if kind == b"IEND" {
            within(file, end + 4..usize::MAX).fill(0);
            return Some(());
        } else if !PNG_KEPT.contains(&&*kind) {
            if kind == b"eXIf" {
                clean_exif(body);
            } else {
                kind.copy_from_slice(PNG_BLANK);
                body.fill(0);
            }
            let sum = crc32fast::hash(file.get(at + 4..end)?);
            file.get_mut(end..end + 4)?
                .copy_from_slice(&sum.to_be_bytes());
        }
        at = end + 4;
    }
}

pub(super) fn clean_webp(file: &mut [u8]) -> Option<()> {
    let length =
        |file: &[u8], at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let (mut at, file_end) = (12, 8 + length(file, 4)?);
    within(file, file_end..usize::MAX).fill(0);
    while at < file_end {
        let end = at + 8 + length(file, at + 4)?;
        let (head, body) = within(file, at..end).split_at_mut_checked(8)?;
        match &head[..4] {
            b"VP8X" => *body.first_mut()? &= !WEBP_HAS_XMP,
            b"EXIF" => clean_exif(body),
            kind if WEBP_KEPT.contains(&kind) => {}
            _ => {
                head[..4].copy_from_slice(b"JUNK");
                body.fill(0);
            }
        }
        at = end.next_multiple_of(2);
    }
    Some(())
}
