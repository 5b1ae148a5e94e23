//! JPEG 2000 and HEIC, which are both made of nested boxes.

use std::ops::Range;

use scribe_domain::Patcher;

use super::{END, clean_exif, number, within};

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

/// What becomes of a stretch of the file.
enum Change {
    /// It is the kind of a box, which readers will pass over.
    Free,
    Fill(u8),
    CleanExif,
}

type Changes = Vec<(Range<usize>, Change)>;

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

/// Blanks the boxes of other kinds, and whatever follows the last.
fn keep_only(all: &[Part], kinds: &[&[u8]]) -> Changes {
    let others = all.iter().filter(|part| !kinds.contains(&&part.kind[..]));
    let freed = others.flat_map(|part| {
        [
            (part.start + 4..part.start + 8, Change::Free),
            (part.body.clone(), Change::Fill(0)),
        ]
    });
    let rest = all.last().map(|last| (last.body.end..END, Change::Fill(0)));
    freed.chain(rest).collect()
}

fn make(copy: &mut Patcher, mut changes: Changes) {
    changes.sort_by_key(|(stretch, _)| stretch.start);
    for (stretch, change) in changes {
        match change {
            Change::Free => copy.write(stretch.start, b"free"),
            Change::Fill(byte) => copy.fill(stretch, byte),
            Change::CleanExif => clean_exif(copy, stretch),
        }
    }
}

pub(super) fn clean_jpeg_2000(copy: &mut Patcher) -> Option<()> {
    let file = copy.old();
    let (mut changes, codestream) = if file.starts_with(CODESTREAM) {
        (Changes::new(), Some(0))
    } else {
        let top = parts(file, 0..file.len());
        let codestream = find(&top, b"jp2c").map(|body| body.start);
        (keep_only(&top, &JPEG_2000_KEPT), codestream)
    };
    let outcome = codestream.and_then(|start| add_comments(file, start + 2, &mut changes));
    make(copy, changes);
    outcome
}

/// Those of the main header, which ends where the first tile starts.
fn add_comments(file: &[u8], mut at: usize, changes: &mut Changes) -> Option<()> {
    while number(file, at, 2)? != 0xFF90 {
        let end = at + 2 + number(file, at + 2, 2)?;
        if number(file, at, 2)? == 0xFF64 && at + 6 < end {
            changes.push((at + 6..end, Change::Fill(b' ')));
        }
        at = end;
    }
    Some(())
}

pub(super) fn clean_heic(copy: &mut Patcher) -> Option<()> {
    let file = copy.old();
    let top = parts(file, 0..file.len());
    let mut changes = keep_only(&top, &HEIC_KEPT);
    let outcome = add_items(file, &top, &mut changes);
    make(copy, changes);
    outcome
}

/// A HEIC's metadata are items, like its pictures: `iinf` says of which kind each is, and `iloc` where it lies.
fn add_items(file: &[u8], top: &[Part], changes: &mut Changes) -> Option<()> {
    let meta = find(top, b"meta")?;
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
        let Some(&is_exif) = described.get(&item) else {
            continue;
        };
        let bytes = within(file, stretch.clone());
        allowance = allowance.checked_sub(bytes.len())?;
        changes.push(match number(bytes, 0, 4) {
            Some(..=6) if is_exif => (stretch.start + 4..stretch.end, Change::CleanExif),
            _ => (stretch, Change::Fill(0)),
        });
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
