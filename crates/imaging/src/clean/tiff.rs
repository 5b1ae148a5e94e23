//! TIFF, which is also what an EXIF block is. Editors leave old values lying between the others, so every byte goes that
//! nothing of the picture points to.

use std::{collections::HashMap, ops::Range};

use scribe_domain::Patcher;

use super::within;
use crate::{
    Format,
    tiff::file::{Entry, File, MAX_DIRECTORIES},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Picture,
    /// Whose second directory is a thumbnail.
    Exif,
}

/// The tags of offsets, each with that of their lengths: strips, tiles, and the old kind of JPEG.
const PIXELS: [(u64, u64); 3] = [(273, 279), (324, 325), (513, 514)];
/// Those of further directories: reduced copies, and EXIF's own.
const DIRECTORIES: [u64; 2] = [330, 34665];

/// Whether a tag is needed to show the picture.
fn is_kept(tag: u64) -> bool {
    matches!(
        tag,
        254..=266 | 273 | 274 | 277..=284 | 290..=293 | 296 | 297 | 301 | 317..=325 | 330 | 332 | 334 | 336 | 338..=342 | 347
            | 512..=515 | 529..=532 | 34665 | 34675 | 36864 | 37121 | 40960..=40963 | 42240
    )
}

struct Walk<'a> {
    file: File<'a>,
    length: u64,
    holds: Holds,
    /// Directories that overlap could ask for work without end. Sound ones hold less than the file.
    allowance: u64,
    kept: Vec<Range<u64>>,
}

/// As much of one as is kept.
struct Directory {
    entries: Vec<Entry>,
    next: u64,
}

/// `None`, with nothing changed, if `block` is no TIFF.
pub(super) fn clean(copy: &mut Patcher, block: Range<usize>, holds: Holds) -> Option<()> {
    let bytes = within(copy.old(), block.clone());
    Format::sniff(bytes).ok().filter(|&it| it == Format::Tiff)?;
    let (file, length) = (File::new(&bytes), bytes.len() as u64);
    let mut waiting = vec![file.first_directory()?];
    let mut walk = Walk {
        kept: Vec::from_iter(Some(0..2 * file.word)),
        file,
        length,
        holds,
        allowance: length,
    };
    // Whether each could be read.
    let mut seen = HashMap::new();
    while let Some(at) = waiting.pop() {
        if at != 0 && seen.len() < MAX_DIRECTORIES && !seen.contains_key(&at) {
            let further = walk.visit(at);
            seen.insert(at, further.is_some());
            waiting.extend(further.unwrap_or_default());
        }
    }

    let place = |offset: u64| block.start + offset.min(length) as usize;
    walk.kept.sort_by_key(|range| range.start);
    let mut end = 0;
    for range in &walk.kept {
        copy.fill(place(end)..place(range.start), 0);
        if seen.remove(&range.start) == Some(true) {
            let listing = walk.listing(bytes, range.start).unwrap_or_default();
            let room = place(length) - place(range.start);
            copy.write(place(range.start), within(&listing, 0..room));
        }
        end = end.max(range.end);
    }
    copy.fill(place(end)..place(length), 0);
    Some(())
}

impl Walk<'_> {
    /// Notes what a directory keeps, and answers where further directories are.
    fn visit(&mut self, at: u64) -> Option<Vec<u64>> {
        let file = &self.file;
        self.allowance = self.allowance.checked_sub(file.count(at)?)?;
        let Directory { entries, next } = self.directory(at)?;

        let mut values = |tag| {
            let entry = entries.iter().find(|entry| entry.tag == tag)?;
            self.allowance = self.allowance.checked_sub(entry.count)?;
            Some(Vec::from_iter(file.numbers(entry)))
        };
        let mut further = Vec::from_iter(DIRECTORIES.into_iter().filter_map(&mut values).flatten());
        further.push(next);
        for (offsets, lengths) in PIXELS.into_iter().filter(|_| self.holds == Holds::Picture) {
            // Some writers give no lengths, or give 0. Their pixels then run to the end.
            let lengths = values(lengths).unwrap_or_default().into_iter();
            let offsets = values(offsets).unwrap_or_default().into_iter();
            let stretches = offsets.zip(lengths.chain(std::iter::repeat(0)));
            let stretches = stretches.filter(|&(start, _)| start > 0);
            self.kept
                .extend(stretches.map(|(start, length)| match length {
                    0 => start..u64::MAX,
                    _ => start..start.saturating_add(length),
                }));
        }
        let outside = entries.iter().filter(|entry| !file.is_inline(entry));
        self.kept
            .extend(outside.map(|entry| entry.values..entry.values + entry.bytes()));
        self.kept
            .push(at..file.place(at, entries.len() as u64) + file.word);
        Some(further)
    }

    fn directory(&self, at: u64) -> Option<Directory> {
        let (file, count) = (&self.file, self.file.count(at)?);
        let whole = (0..count).take_while(|index| file.place(at, index + 1) <= self.length);
        let entries = whole.filter_map(|index| file.entry(file.place(at, index)));
        let is_whole = |entry: &Entry| entry.values.saturating_add(entry.bytes()) <= self.length;
        let next = file.number(file.place(at, count), file.word);
        Some(Directory {
            entries: entries
                .filter(|it| is_kept(it.tag) && is_whole(it))
                .collect(),
            next: next.filter(|_| self.holds == Holds::Picture).unwrap_or(0),
        })
    }

    /// A directory anew, with only the entries that are kept.
    fn listing(&self, bytes: &[u8], at: u64) -> Option<Vec<u8>> {
        let (file, Directory { entries, next }) = (&self.file, self.directory(at)?);
        let mut listing = file.digits(entries.len() as u64, file.count_bytes());
        for entry in entries {
            listing.extend(&bytes[entry.place as usize..][..file.entry_bytes() as usize]);
        }
        listing.extend(file.digits(next, file.word));
        Some(listing)
    }
}
