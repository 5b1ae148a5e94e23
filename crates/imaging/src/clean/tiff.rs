//! TIFF, which is also what an EXIF block is. Editors leave old values lying between the others, so every byte goes that
//! nothing of the picture points to.

use std::{collections::HashSet, ops::Range};

use super::within;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Picture,
    /// Whose second directory is a thumbnail.
    Exif,
}

const MAX_DIRECTORIES: usize = 10_000;
/// The tags of offsets, each with that of their lengths: strips, tiles, and the old kind of JPEG.
const PIXELS: [(usize, usize); 3] = [(273, 279), (324, 325), (513, 514)];
/// Those of further directories: reduced copies, and EXIF's own.
const DIRECTORIES: [usize; 2] = [330, 34665];

/// Whether a tag is needed to show the picture.
fn is_kept(tag: usize) -> bool {
    matches!(
        tag,
        254..=266 | 273 | 274 | 277..=284 | 290..=293 | 296 | 297 | 301 | 317..=325 | 330 | 332 | 334 | 336 | 338..=342 | 347
            | 512..=515 | 529..=532 | 34665 | 34675 | 36864 | 37121 | 40960..=40963 | 42240
    )
}

struct Entry {
    tag: usize,
    place: Range<usize>,
    values: Range<usize>,
    value_bytes: usize,
}

struct Walk<'a> {
    file: &'a mut [u8],
    is_little_endian: bool,
    /// The size of an offset: 4 bytes, or 8 in a BigTIFF.
    word: usize,
    kept: Vec<Range<usize>>,
}

pub(super) fn clean(file: &mut [u8], holds: Holds) -> Option<()> {
    let (is_little_endian, word) = match file.get(..4)? {
        b"II*\0" => (true, 4),
        b"MM\0*" => (false, 4),
        b"II+\0" => (true, 8),
        b"MM\0+" => (false, 8),
        _ => return None,
    };
    let mut walk = Walk {
        file,
        is_little_endian,
        word,
        kept: Vec::from_iter(Some(0..2 * word)),
    };
    let (mut waiting, mut seen) = (vec![walk.number(word, word)?], HashSet::new());
    // Directories that overlap could ask for work without end. Sound ones hold less than the file.
    let mut allowance = walk.file.len();
    while let Some(at) = waiting.pop() {
        if at != 0 && seen.len() < MAX_DIRECTORIES && seen.insert(at) {
            waiting.extend(
                walk.directory(at, holds, &mut allowance)
                    .unwrap_or_default(),
            );
        }
    }
    walk.kept.sort_by_key(|range| range.start);
    let mut end = 0;
    for range in walk.kept {
        within(walk.file, end..range.start).fill(0);
        end = end.max(range.end);
    }
    within(walk.file, end..usize::MAX).fill(0);
    Some(())
}

impl Walk<'_> {
    /// Leaves only the entries that are kept, and answers where further directories are.
    fn directory(&mut self, at: usize, holds: Holds, allowance: &mut usize) -> Option<Vec<usize>> {
        let (count_bytes, entry_bytes) = (if self.word == 8 { 8 } else { 2 }, 4 + 2 * self.word);
        let count = self.number(at, count_bytes)?;
        *allowance = allowance.checked_sub(count)?;
        let first = at + count_bytes;
        let next = self
            .number(first + count * entry_bytes, self.word)
            .filter(|_| holds == Holds::Picture)
            .unwrap_or(0);
        let entries = (0..count).filter_map(|index| self.entry(first + index * entry_bytes));
        let entries = Vec::from_iter(entries.filter(|entry| is_kept(entry.tag)));

        let mut values = |tag| {
            let entry = entries.iter().find(|entry| entry.tag == tag)?;
            let places = entry.values.clone().step_by(entry.value_bytes);
            *allowance = allowance.checked_sub(places.len())?;
            Some(Vec::from_iter(
                places.filter_map(|at| self.number(at, entry.value_bytes)),
            ))
        };
        let mut further = Vec::from_iter(DIRECTORIES.into_iter().filter_map(&mut values).flatten());
        let mut pixels = Vec::new();
        for (offsets, lengths) in PIXELS.into_iter().filter(|_| holds == Holds::Picture) {
            // Some writers give no lengths, or give 0. Their pixels then run to the end.
            let lengths = values(lengths)
                .unwrap_or_default()
                .into_iter()
                .chain(std::iter::repeat(0));
            let offsets = values(offsets).unwrap_or_default().into_iter();
            let stretches = offsets.zip(lengths).filter(|&(start, _)| start > 0);
            pixels.extend(stretches.map(|(start, length)| {
                start..if length == 0 {
                    usize::MAX
                } else {
                    start.saturating_add(length)
                }
            }));
        }
        self.kept.extend(pixels);

        let mut end = first;
        for entry in entries {
            if !entry.place.contains(&entry.values.start) {
                self.kept.push(entry.values);
            }
            self.file.copy_within(entry.place, end);
            end += entry_bytes;
        }
        self.write(at, count_bytes, (end - first) / entry_bytes);
        self.write(end, self.word, next);
        self.kept.push(at..end + self.word);
        further.push(next);
        Some(further)
    }

    fn entry(&self, at: usize) -> Option<Entry> {
        let value_bytes: usize = match self.number(at + 2, 2)? {
            1 | 2 | 6 | 7 => 1,
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            _ => 8,
        };
        let bytes = value_bytes.checked_mul(self.number(at + 4, self.word)?)?;
        let inline = at + 4 + self.word;
        let offset = self.number(inline, self.word)?;
        let start = if bytes <= self.word { inline } else { offset };
        let values = start
            ..start
                .checked_add(bytes)
                .filter(|&end| end <= self.file.len())?;
        Some(Entry {
            tag: self.number(at, 2)?,
            place: at..inline + self.word,
            values,
            value_bytes,
        })
    }

    fn number(&self, at: usize, length: usize) -> Option<usize> {
        let number = super::number(self.file, at, length)?;
        Some(if self.is_little_endian {
            number.swap_bytes() >> (usize::BITS as usize - 8 * length)
        } else {
            number
        })
    }

    fn write(&mut self, at: usize, length: usize, number: usize) {
        let digits = &mut (number as u64).to_le_bytes()[..length];
        if !self.is_little_endian {
            digits.reverse();
        }
        within(self.file, at..at + length)
            .iter_mut()
            .zip(digits)
            .for_each(|(byte, digit)| *byte = *digit);
    }
}
