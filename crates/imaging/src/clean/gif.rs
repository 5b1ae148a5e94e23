use std::ops::Range;

use scribe_domain::Patcher;

use super::END;

const EXTENSION: u8 = 0x21;
const PICTURE: u8 = 0x2C;
const TRANSPARENCY: u8 = 0xF9;
const COMMENT: u8 = 0xFE;

pub(super) fn clean(copy: &mut Patcher) -> Option<()> {
    let file = copy.old();
    let mut at = 13 + palette_bytes(*file.get(10)?);
    loop {
        match *file.get(at)? {
            PICTURE => at = after_blocks(file, at + 11 + palette_bytes(*file.get(at + 9)?))?,
            EXTENSION => {
                let (kind, end) = (*file.get(at + 1)?, after_blocks(file, at + 2)?);
                if kind != TRANSPARENCY && !file[at + 2..].starts_with(b"\x0BICCRGBG1") {
                    copy.write(at + 1, &[COMMENT]);
                    blank_blocks(copy, at + 2..end - 1);
                }
                at = end;
            }
            _ => {
                copy.fill(at + 1..END, 0);
                return Some(());
            }
        }
    }
}

fn palette_bytes(flags: u8) -> usize {
    if flags & 0x80 == 0 {
        0
    } else {
        6 << (flags & 7)
    }
}

/// Each block starts with its length, and an empty one ends them.
fn after_blocks(file: &[u8], mut at: usize) -> Option<usize> {
    while *file.get(at)? != 0 {
        at += 1 + usize::from(file[at]);
    }
    Some(at + 1)
}

/// They are cut anew, since XMP's own letters stand where the lengths should.
fn blank_blocks(copy: &mut Patcher, mut blocks: Range<usize>) {
    while !blocks.is_empty() {
        // A byte that was left over would be an empty block.
        let length = match blocks.len() {
            257 => 255,
            left => left.min(256),
        };
        copy.write(blocks.start, &[(length - 1) as u8]);
        copy.fill(blocks.start + 1..blocks.start + length, 0);
        blocks.start += length;
    }
}
