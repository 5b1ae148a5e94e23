use super::{clean_exif, number, within};

const COMMENT: u8 = 0xFE;
/// JFIF's header, without a thumbnail.
const JFIF_BYTES: usize = 14;

pub(super) fn clean(file: &mut [u8]) -> Option<()> {
    let (mut at, mut is_in_scan) = (2, false);
    loop {
        let skipped = file.get(at..)?.iter().position(|&byte| byte == 0xFF)?;
        if !is_in_scan {
            file[at..at + skipped].fill(0);
        }
        at += skipped;
        match *file.get(at + 1)? {
            0xFF => at += 1,
            // A stuffed byte, or a marker without a body.
            0x00 | 0x01 | 0xD0..=0xD8 => at += 2,
            // Cameras append further pictures, each with metadata of its own.
            0xD9 => {
                file[at + 2..].fill(0);
                return Some(());
            }
            marker => {
                let end = at + 2 + number(file, at + 2, 2)?.max(2);
                if !clean_segment(marker, within(file, at + 4..end)) {
                    file[at + 1] = COMMENT;
                }
                (at, is_in_scan) = (end, marker == 0xDA);
            }
        }
    }
}

/// `false` if nothing of it is left.
fn clean_segment(marker: u8, body: &mut [u8]) -> bool {
    match marker {
        0xE0 if body.starts_with(b"JFIF\0") => within(body, JFIF_BYTES..usize::MAX).fill(0),
        0xE1 if body.starts_with(b"Exif\0") => clean_exif(body),
        0xE2 if body.starts_with(b"ICC_PROFILE\0") => {}
        // It says how the colours are coded.
        0xEE if body.starts_with(b"Adobe") => within(body, 12..usize::MAX).fill(0),
        0xE0..=0xEF | COMMENT => {
            body.fill(0);
            return false;
        }
        _ => {}
    }
    true
}
