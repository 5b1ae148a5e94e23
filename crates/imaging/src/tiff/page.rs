//! Takes a page out of a TIFF without decoding it, so that it keeps its pixels, depth, compression and resolution.

use bytes::Bytes;
use scribe_domain::limits::IMAGE_BYTES;

use super::file::{File, ReadAt, Tags, tag};

const GROUP_4: u64 = 4;
/// Its tables lie at offsets of their own.
const OLD_JPEG: u64 = 6;
const LONG: u64 = 4;
/// Tags that point elsewhere in the file, or tell a page's place in it.
const LEFT_BEHIND: [u64; 11] = [254, 255, 288, 289, 297, 330, 400, 513, 34665, 34853, 40965];

/// A TIFF of this directory alone. `None` if that is too large to upload, or cannot be made by copying.
pub(crate) fn page_alone(bytes: &impl ReadAt, directory: usize) -> Option<Bytes> {
    let file = File::new(bytes);
    let tags = file.page(directory)?;
    let (offsets, lengths) = match tags.first(tag::TILE_OFFSETS) {
        Some(_) => (tag::TILE_OFFSETS, tag::TILE_LENGTHS),
        None => (tag::STRIP_OFFSETS, tag::STRIP_LENGTHS),
    };
    let pieces = pieces(&tags, offsets, lengths)?;
    // Types from 13 on are directories, or belong to BigTIFF.
    let kept = Vec::from_iter(tags.entries.iter().filter(|entry| {
        (1..=12).contains(&entry.kind)
            && !LEFT_BEHIND.contains(&entry.tag)
            && ![offsets, lengths].contains(&entry.tag)
    }));
    let stretches = kept
        .iter()
        .map(|entry| entry.bytes())
        .chain(pieces.iter().map(|&(_, length)| length));
    let most = stretches.fold(64u64, |sum, length| {
        sum.saturating_add(length).saturating_add(16)
    });
    if most > IMAGE_BYTES as u64 || tags.first(tag::COMPRESSION) == Some(OLD_JPEG) {
        return None;
    }

    let number = |value, length| file.digits(value, length);
    let read = |offset: u64, length: u64| {
        let mut stretch = vec![0; length as usize];
        bytes.fill(offset, &mut stretch).map(|()| stretch)
    };
    let mut out = Vec::from(if file.little_endian {
        *b"II*\0\0\0\0\0"
    } else {
        *b"MM\0*\0\0\0\0"
    });
    let (mut starts, mut sizes) = (Vec::new(), Vec::new());
    for &(offset, length) in &pieces {
        starts.extend(number(append(&mut out, &read(offset, length)?), 4));
        sizes.extend(number(length, 4));
    }
    let count = pieces.len() as u64;
    let mut entries = vec![
        (offsets, LONG, count, starts),
        (lengths, LONG, count, sizes),
    ];
    for entry in kept {
        let values = read(entry.values, entry.bytes())?;
        entries.push((entry.tag, entry.kind, entry.count, values));
    }
    entries.sort_by_key(|&(tag, ..)| tag);

    let mut listing = number(entries.len() as u64, 2);
    for (tag, kind, count, mut values) in entries {
        if values.len() > 4 {
            values = number(append(&mut out, &values), 4);
        }
        values.resize(4, 0);
        listing.extend([number(tag, 2), number(kind, 2), number(count, 4), values].concat());
    }
    listing.extend([0; 4]);
    let start = append(&mut out, &listing);
    out[4..8].copy_from_slice(&number(start, 4));
    Some(out.into())
}

/// The pixels of a TIFF whose only image is one strip of Group 4, coded as a PDF has it by default.
pub(crate) fn group4_stream(bytes: &Bytes) -> Option<Bytes> {
    let file = File::new(bytes);
    let [directory] = file.directories()?[..] else {
        return None;
    };
    let tags = file.tags(directory)?;
    let [(offset, length)] = pieces(&tags, tag::STRIP_OFFSETS, tag::STRIP_LENGTHS)?[..] else {
        return None;
    };
    let fits = tags.first(tag::COMPRESSION) == Some(GROUP_4)
        && tags.first(tag::PHOTOMETRIC) == Some(0)
        && tags.first(tag::FILL_ORDER) != Some(2);
    let stream = bytes.get(offset as usize..)?.get(..length as usize)?;
    fits.then(|| bytes.slice_ref(stream))
}

/// The offset and length of each strip or tile. Some writers give no lengths, or give 0.
fn pieces(tags: &Tags<'_>, offsets: u64, lengths: u64) -> Option<Vec<(u64, u64)>> {
    let mut lengths = tags.numbers(lengths);
    let piece = |offset| Some((offset, lengths.next().filter(|&length| length > 0)?));
    let pieces: Vec<_> = tags.numbers(offsets).map(piece).collect::<Option<_>>()?;
    (!pieces.is_empty()).then_some(pieces)
}

/// Answers the offset, which must be even.
fn append(out: &mut Vec<u8>, stretch: &[u8]) -> u64 {
    out.resize(out.len().next_multiple_of(2), 0);
    let offset = out.len() as u64;
    out.extend(stretch);
    offset
}
