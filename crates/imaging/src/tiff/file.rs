//! The directories of a TIFF, and their tags.

use std::{collections::HashSet, os::unix::fs::FileExt};

pub(super) const MAX_DIRECTORIES: usize = 10_000;
const MAX_ENTRIES: u64 = 1000;
/// Of one tag. A strip for each row of the longest image is fewer.
const MAX_NUMBERS: u64 = 1 << 20;

pub(super) mod tag {
    pub const NEW_SUBFILE_TYPE: u64 = 254;
    pub const SUBFILE_TYPE: u64 = 255;
    pub const WIDTH: u64 = 256;
    pub const HEIGHT: u64 = 257;
    pub const BITS: u64 = 258;
    pub const COMPRESSION: u64 = 259;
    pub const PHOTOMETRIC: u64 = 262;
    pub const FILL_ORDER: u64 = 266;
    pub const STRIP_OFFSETS: u64 = 273;
    pub const STRIP_LENGTHS: u64 = 279;
    pub const MAX_SAMPLE_VALUE: u64 = 281;
    pub const TILE_WIDTH: u64 = 322;
    pub const TILE_OFFSETS: u64 = 324;
    pub const TILE_LENGTHS: u64 = 325;
    pub const EXTRA_SAMPLES: u64 = 338;
}

/// A file in memory, or one too large for that.
pub(crate) trait ReadAt {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Option<()>;
}

impl ReadAt for bytes::Bytes {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Option<()> {
        buffer.copy_from_slice(
            self.get(usize::try_from(offset).ok()?..)?
                .get(..buffer.len())?,
        );
        Some(())
    }
}

impl ReadAt for std::fs::File {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Option<()> {
        self.read_exact_at(buffer, offset).ok()
    }
}

pub(super) struct File<'a> {
    pub bytes: &'a dyn ReadAt,
    pub little_endian: bool,
    /// The size of an offset: 4 bytes, or 8 in a BigTIFF.
    word: u64,
}

pub(super) struct Entry {
    pub tag: u64,
    pub kind: u64,
    pub count: u64,
    /// Where its values start.
    pub values: u64,
}

impl Entry {
    pub fn value_bytes(&self) -> u64 {
        match self.kind {
            1 | 2 | 6 | 7 => 1,
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            _ => 8,
        }
    }
}

/// One directory.
pub(super) struct Tags<'a> {
    file: &'a File<'a>,
    pub entries: Vec<Entry>,
}

impl<'a> File<'a> {
    pub fn new(bytes: &'a dyn ReadAt) -> Self {
        let mut mark = [0; 4];
        bytes.fill(0, &mut mark);
        let big = [b"II+\0", b"MM\0+"].contains(&&mark);
        Self {
            bytes,
            little_endian: mark.starts_with(b"II"),
            word: if big { 8 } else { 4 },
        }
    }

    fn number(&self, offset: u64, length: u64) -> Option<u64> {
        let digits = &mut [0; 8][..length as usize];
        self.bytes.fill(offset, digits)?;
        let digits = digits.iter();
        let shift_in = |number: u64, &digit: &u8| number << 8 | u64::from(digit);
        Some(if self.little_endian {
            digits.rev().fold(0, shift_in)
        } else {
            digits.fold(0, shift_in)
        })
    }

    /// Where each entry of a directory is, and last where the offset of the next directory is.
    fn places(&self, directory: u64) -> Option<impl DoubleEndedIterator<Item = u64> + use<>> {
        let (count_length, entry_length) = (if self.word == 8 { 8 } else { 2 }, 4 + 2 * self.word);
        let count = self
            .number(directory, count_length)
            .filter(|&count| count <= MAX_ENTRIES)?;
        Some((0..=count).map(move |index| directory + count_length + index * entry_length))
    }

    /// Their offsets. `None` if the chain leaves the file: what was cut off may have been further pages.
    pub fn directories(&self) -> Option<Vec<u64>> {
        let (mut directories, mut seen) = (Vec::new(), HashSet::new());
        let mut offset = self.number(self.word, self.word)?;
        while offset != 0 && seen.insert(offset) && directories.len() <= MAX_DIRECTORIES {
            directories.push(offset);
            offset = self.number(self.places(offset)?.next_back()?, self.word)?;
        }
        Some(directories)
    }

    pub fn tags(&self, directory: u64) -> Option<Tags<'_>> {
        let mut places = self.places(directory)?;
        places.next_back();
        let entries = places.map(|at| self.entry(at)).collect::<Option<_>>()?;
        Some(Tags {
            file: self,
            entries,
        })
    }

    /// Of the directory with this index.
    pub fn page(&self, index: usize) -> Option<Tags<'_>> {
        self.tags(*self.directories()?.get(index)?)
    }

    fn entry(&self, at: u64) -> Option<Entry> {
        let mut entry = Entry {
            tag: self.number(at, 2)?,
            kind: self.number(at + 2, 2)?,
            count: self.number(at + 4, self.word)?,
            values: at + 4 + self.word,
        };
        if entry.count.saturating_mul(entry.value_bytes()) > self.word {
            entry.values = self.number(entry.values, self.word)?;
        }
        Some(entry)
    }
}

impl Tags<'_> {
    /// The values of a tag of whole numbers, as far as the file has them.
    pub fn numbers(&self, tag: u64) -> impl Iterator<Item = u64> {
        let entry = self.entries.iter().find(|entry| entry.tag == tag);
        entry.into_iter().flat_map(move |entry| {
            (0..entry.count.min(MAX_NUMBERS)).map_while(move |index| {
                let at = entry.values.checked_add(index * entry.value_bytes())?;
                self.file.number(at, entry.value_bytes())
            })
        })
    }

    pub fn first(&self, tag: u64) -> Option<u64> {
        self.numbers(tag).next()
    }
}
