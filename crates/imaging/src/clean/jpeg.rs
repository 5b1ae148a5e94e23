use std::ops::Range;

use scribe_domain::Patcher;

use super::{END, clean_exif, number, within};

const COMMENT: u8 = 0xFE;
/// JFIF's header, without a thumbnail.
const JFIF_BYTES: usize = 14;

pub(super) fn clean(copy: &mut Patcher) -> Option<()> {
    let (file, mut at, mut is_in_scan) = (copy.old(), 2, false);
    loop {
        let skipped = file.get(at..)?.iter().position(|&byte| byte == 0xFF)?;
        if !is_in_scan {
            copy.fill(at..at + skipped, 0);
        }
        at += skipped;
        match *file.get(at + 1)? {
            0xFF => at += 1,
            // A stuffed byte, or a marker without a body.
            0x00 | 0x01 | 0xD0..=0xD8 => at += 2,
            // Cameras append further pictures, each with metadata of its own.
            0xD9 => {
                copy.fill(at + 2..END, 0);
                return Some(());
            }
            marker => {
                let end = at + 2 + number(file, at + 2, 2)?.max(2);
                clean_segment(copy, marker, at + 4..end);
                (at, is_in_scan) = (end, marker == 0xDA);
            }
        }
    }
}

fn clean_segment(copy: &mut Patcher, marker: u8, body: Range<usize>) {
    let text = within(copy.old(), body.clone());
    match marker {
        0xE0 if text.starts_with(b"JFIF\0") => copy.fill(body.start + JFIF_BYTES..body.end, 0),
        0xE1 if text.starts_with(b"Exif\0") => clean_exif(copy, body),
        0xE2 if text.starts_with(b"ICC_PROFILE\0") => {}
        // It says how the colours are coded.
        0xEE if text.starts_with(b"Adobe") => copy.fill(body.start + 12..body.end, 0),
        0xE0..=0xEF | COMMENT => {
            // The marker stands before the two bytes of the length.
            copy.write(body.start - 3, &[COMMENT]);
            copy.fill(body, 0);
        }
        _ => {}
    }
}
