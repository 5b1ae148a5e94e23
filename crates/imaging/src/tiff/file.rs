//! The directories of a TIFF, and their tags.

use std::{collections::HashSet, os::unix::fs::FileExt};

pub(crate) const MAX_DIRECTORIES: usize = 10_000;
const MAX_ENTRIES: u64 = 1000;
/// Of one tag. A strip for each row of the longest image is fewer.
const MAX_NUMBERS: usize = 1 << 20;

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

impl ReadAt for &[u8] {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Option<()> {
        buffer.copy_from_slice(
            self.get(usize::try_from(offset).ok()?..)?
                .get(..buffer.len())?,
        );
        Some(())
    }
}

impl ReadAt for bytes::Bytes {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Option<()> {
        ReadAt::fill(&&self[..], offset, buffer)
    }
}

impl ReadAt for std::fs::File {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Option<()> {
        self.read_exact_at(buffer, offset).ok()
    }
}

pub(crate) struct File<'a> {
    pub bytes: &'a dyn ReadAt,
    pub little_endian: bool,
    /// The size of an offset: 4 bytes, or 8 in a BigTIFF.
    pub word: u64,
}

pub(crate) struct Entry {
    /// Where it starts.
    pub place: u64,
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

    /// Of all its values.
    pub fn bytes(&self) -> u64 {
        self.count.saturating_mul(self.value_bytes())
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

    pub fn number(&self, offset: u64, length: u64) -> Option<u64> {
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

    pub fn digits(&self, number: u64, length: u64) -> Vec<u8> {
        let mut digits = number.to_le_bytes()[..length as usize].to_vec();
        if !self.little_endian {
            digits.reverse();
        }
        digits
    }

    pub fn count_bytes(&self) -> u64 {
        if self.word == 8 { 8 } else { 2 }
    }

    pub fn entry_bytes(&self) -> u64 {
        4 + 2 * self.word
    }

    pub fn first_directory(&self) -> Option<u64> {
        self.number(self.word, self.word)
    }

    /// How many entries a directory says that it has.
    pub fn count(&self, directory: u64) -> Option<u64> {
        self.number(directory, self.count_bytes())
    }

    /// Where an entry of a directory is. After the last comes the offset of the next directory.
    pub fn place(&self, directory: u64, index: u64) -> u64 {
        directory + self.count_bytes() + index * self.entry_bytes()
    }

    fn credible_count(&self, directory: u64) -> Option<u64> {
        self.count(directory).filter(|&count| count <= MAX_ENTRIES)
    }

    /// Their offsets. `None` if the chain leaves the file: what was cut off may have been further pages.
    pub fn directories(&self) -> Option<Vec<u64>> {
        let (mut directories, mut seen) = (Vec::new(), HashSet::new());
        let mut offset = self.first_directory()?;
        while offset != 0 && seen.insert(offset) && directories.len() <= MAX_DIRECTORIES {
            directories.push(offset);
            offset = self.number(self.place(offset, self.credible_count(offset)?), self.word)?;
        }
        Some(directories)
    }

    pub(super) fn tags(&self, directory: u64) -> Option<Tags<'_>> {
        let places = (0..self.credible_count(directory)?).map(|index| self.place(directory, index));
        let entries = places.map(|at| self.entry(at)).collect::<Option<_>>()?;
        Some(Tags {
            file: self,
            entries,
        })
    }

    /// Of the directory with this index.
    pub(super) fn page(&self, index: usize) -> Option<Tags<'_>> {
        self.tags(*self.directories()?.get(index)?)
    }

    pub fn entry(&self, at: u64) -> Option<Entry> {
        let mut entry = Entry {
            place: at,
            tag: self.number(at, 2)?,
            kind: self.number(at + 2, 2)?,
            count: self.number(at + 4, self.word)?,
            values: at + 4 + self.word,
        };
        if !self.is_inline(&entry) {
            entry.values = self.number(entry.values, self.word)?;
        }
        Some(entry)
    }

    pub fn is_inline(&self, entry: &Entry) -> bool {
        entry.bytes() <= self.word
    }

    /// The values of an entry of whole numbers, as far as the file has them.
    pub fn numbers(&self, entry: &Entry) -> impl Iterator<Item = u64> {
        (0..entry.count).map_while(move |index| {
            let at = entry.values.checked_add(index * entry.value_bytes())?;
            self.number(at, entry.value_bytes())
        })
    }
}

impl Tags<'_> {
    pub fn numbers(&self, tag: u64) -> impl Iterator<Item = u64> {
        let entry = self.entries.iter().find(|entry| entry.tag == tag);
        let numbers = entry.into_iter().flat_map(|entry| self.file.numbers(entry));
        numbers.take(MAX_NUMBERS)
    }

    pub fn first(&self, tag: u64) -> Option<u64> {
        self.numbers(tag).next()
    }
}
