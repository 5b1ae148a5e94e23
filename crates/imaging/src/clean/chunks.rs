//! PNG and WebP.

use scribe_domain::Patcher;

use super::{END, clean_exif, number, within};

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

pub(super) fn clean_png(copy: &mut Patcher) -> Option<()> {
    let (file, mut at) = (copy.old(), 8);
    loop {
        let body = at + 8..at + 8 + number(file, at, 4)?;
        let (kind, end) = (file.get(at + 4..at + 8)?, body.end);
        if kind == b"IEND" {
            copy.fill(end + 4..END, 0);
            return Some(());
        } else if !PNG_KEPT.contains(&kind) {
            if kind == b"eXIf" {
                clean_exif(copy, body);
            } else {
                copy.write(at + 4, PNG_BLANK);
                copy.fill(body, 0);
            }
            let mut sum = crc32fast::Hasher::new();
            for piece in copy.so_far().pieces(at + 4, file.get(at + 4..end)?) {
                sum.update(&piece);
            }
            copy.write(end, &sum.finalize().to_be_bytes());
        }
        at = end + 4;
    }
}

pub(super) fn clean_webp(copy: &mut Patcher) -> Option<()> {
    let file = within(copy.old(), 0..webp_chunk_end(copy.old(), 0)?);
    let mut at = 12;
    while let Some(end) = webp_chunk_end(file, at) {
        let body = at + 8..end.min(file.len());
        match &file[at..at + 4] {
            b"VP8X" if !body.is_empty() => {
                copy.write(body.start, &[file[body.start] & !WEBP_HAS_XMP]);
            }
            b"EXIF" => clean_exif(copy, body),
            kind if WEBP_KEPT.contains(&kind) => {}
            _ => {
                copy.write(at, b"JUNK");
                copy.fill(body, 0);
            }
        }
        at = end.next_multiple_of(2);
    }
    copy.fill(at.min(file.len())..END, 0);
    Some(())
}

/// The whole file is a chunk too.
fn webp_chunk_end(file: &[u8], start: usize) -> Option<usize> {
    Some(start + 8 + u32::from_le_bytes(*file.get(start + 4..)?.first_chunk()?) as usize)
}
