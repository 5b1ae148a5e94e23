use super::within;

const EXTENSION: u8 = 0x21;
const PICTURE: u8 = 0x2C;
const TRANSPARENCY: u8 = 0xF9;
const COMMENT: u8 = 0xFE;

pub(super) fn clean(file: &mut [u8]) -> Option<()> {
    let mut at = 13 + palette_bytes(*file.get(10)?);
    loop {
        match *file.get(at)? {
            PICTURE => at = after_blocks(file, at + 11 + palette_bytes(*file.get(at + 9)?))?,
            EXTENSION => {
                let (kind, end) = (*file.get(at + 1)?, after_blocks(file, at + 2)?);
                if kind != TRANSPARENCY && !file[at + 2..].starts_with(b"\x0BICCRGBG1") {
                    file[at + 1] = COMMENT;
                    blank_blocks(&mut file[at + 2..end - 1]);
                }
                at = end;
            }
            _ => {
                within(file, at + 1..usize::MAX).fill(0);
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
fn blank_blocks(mut blocks: &mut [u8]) {
    blocks.fill(0);
    while blocks.len() > 1 {
        // A byte that was left over would be an empty block.
        let length = if blocks.len() == 257 {
            255
        } else {
            blocks.len().min(256)
        };
        blocks[0] = (length - 1) as u8;
        blocks = &mut blocks[length..];
    }
}
