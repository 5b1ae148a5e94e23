//! JPEG 2000 and HEIC, which are both made of nested boxes.

use std::ops::Range;

use super::{clean_exif, number, within};

const JPEG_2000_KEPT: [&[u8]; 7] = [
    b"jP  ", b"ftyp", b"rreq", b"jp2h", b"jpch", b"jplh", b"jp2c",
];
const HEIC_KEPT: [&[u8]; 3] = [b"ftyp", b"meta", b"mdat"];
const CODESTREAM: &[u8] = b"\xFF\x4F\xFF\x51";

struct Part {
    kind: [u8; 4],
    start: usize,
    body: Range<usize>,
}

fn parts(file: &[u8], within: Range<usize>) -> Vec<Part> {
    let mut at = within.start;
    let next = move || {
        let (head, length) = match number(file, at, 4).filter(|_| at < within.end)? {
            0 => (8, within.end - at),
            1 => (16, number(file, at + 8, 8)?),
            length => (8, length),
        };
        let (start, kind) = (at, *file.get(at + 4..)?.first_chunk()?);
        at = at.checked_add(length).filter(|_| length >= head)?;
        Some(Part {
            kind,
            start,
            body: start + head..at.min(within.end),
        })
    };
    std::iter::from_fn(next).collect()
}

fn find<'a>(parts: &'a [Part], kind: &[u8]) -> Option<&'a Range<usize>> {
    parts
        .iter()
        .find(|part| part.kind == kind)
        .map(|part| &part.body)
}

/// Answers all the boxes.
fn keep_only(file: &mut [u8], kinds: &[&[u8]]) -> Vec<Part> {
    let all = parts(file, 0..file.len());
    for part in all.iter().filter(|part| !kinds.contains(&&part.kind[..])) {
        file[part.start + 4..][..4].copy_from_slice(b"free");
        within(file, part.body.clone()).fill(0);
    }
    within(
        file,
        all.last().map_or(usize::MAX, |last| last.body.end)..usize::MAX,
    )
    .fill(0);
    all
}

pub(super) fn clean_jpeg_2000(file: &mut [u8]) -> Option<()> {
    let mut at = 2 + if file.starts_with(CODESTREAM) {
        0
    } else {
        find(&keep_only(file, &JPEG_2000_KEPT), b"jp2c")?.start
    };
    // The comments of the main header, which ends where the first tile starts.
    while number(file, at, 2)? != 0xFF90 {
        let end = at + 2 + number(file, at + 2, 2)?;
        if number(file, at, 2)? == 0xFF64 {
            within(file, at + 6..end).fill(b' ');
        }
        at = end;
    }
    Some(())
}

/// Its metadata are items, like its pictures: `iinf` says of which kind each is, and `iloc` where it lies.
pub(super) fn clean_heic(file: &mut [u8]) -> Option<()> {
    let top = keep_only(file, &HEIC_KEPT);
    let meta = find(&top, b"meta")?;
    let meta = parts(file, meta.start + 4..meta.end);
    let list = find(&meta, b"iinf")?;
    let entries = list.start + if *file.get(list.start)? == 0 { 6 } else { 8 };
    let mut described = std::collections::HashMap::new();
    for Part { body, .. } in parts(file, entries..list.end) {
        let id_bytes = if *file.get(body.start)? == 3 { 4 } else { 2 };
        let kind: [u8; 4] = *file.get(body.start + 6 + id_bytes..)?.first_chunk()?;
        if [b"Exif", b"mime", b"uri "].contains(&&kind) {
            described.insert(number(file, body.start + 4, id_bytes)?, &kind == b"Exif");
        }
    }
    let own_data = find(&meta, b"idat").map_or(0, |data| data.start);
    let mut allowance = file.len();
    for (item, stretch) in locations(file, find(&meta, b"iloc")?.start, own_data)? {
        let (Some(&is_exif), stretch) = (described.get(&item), within(file, stretch)) else {
            continue;
        };
        allowance = allowance.checked_sub(stretch.len())?;
        match number(stretch, 0, 4).filter(|&skipped| is_exif && skipped <= 6) {
            Some(_) => clean_exif(&mut stretch[4..]),
            None => stretch.fill(0),
        }
    }
    Some(())
}

fn locations(file: &[u8], mut at: usize, own_data: usize) -> Option<Vec<(usize, Range<usize>)>> {
    let mut take = |length: usize| {
        at += length;
        number(file, at - length, length)
    };
    let (version, sizes) = (take(4)? >> 24, take(2)?);
    let [offset_bytes, length_bytes, base_bytes, index_bytes] =
        [12, 8, 4, 0].map(|shift| sizes >> shift & 15);
    let (id_bytes, mut found) = (if version < 2 { 2 } else { 4 }, Vec::new());
    for _ in 0..take(id_bytes)? {
        let item = take(id_bytes)?;
        let is_own = version > 0 && take(2)? & 15 == 1;
        take(2)?;
        let base = take(base_bytes)?.checked_add(if is_own { own_data } else { 0 })?;
        for _ in 0..take(2).filter(|_| length_bytes > 0)? {
            take(if version > 0 { index_bytes } else { 0 })?;
            let start = base.checked_add(take(offset_bytes)?)?;
            found.push((item, start..start.checked_add(take(length_bytes)?)?));
        }
    }
    Some(found)
}
