//! Tells a TIFF's pages from its thumbnails and pyramid levels, which libvips counts alike. Only directories are read.

use std::{collections::HashSet, os::unix::fs::FileExt};

use crate::{Format, ImageError};

const MAX_DIRECTORIES: usize = 10_000;
const MAX_ENTRIES: u64 = 1000;
/// The longest side of a thumbnail that does not say that it is one.
const THUMBNAIL_SIDE: u64 = 512;

#[derive(Clone, Copy, Default)]
struct Directory {
    width: u64,
    height: u64,
    tiled: bool,
    /// The file says that this is a reduced copy or a mask.
    auxiliary: bool,
    /// The file says that this is one page of several.
    paged: bool,
}

impl Directory {
    /// Many writers leave their reduced copies unmarked. Where a second page is as likely, it is taken for one.
    fn is_copy_of(self, main: Self) -> bool {
        let (long, main_long) = (self.width.max(self.height), main.width.max(main.height));
        let scale = long as f64 / main_long as f64;
        let near =
            |side: u64, main_side: u64| (side as f64 - main_side as f64 * scale).abs() <= 2.0;
        let same_shape = near(self.width, main.width) && near(self.height, main.height);
        let level = self.tiled && scale <= 0.51;
        let thumbnail = long <= THUMBNAIL_SIDE && scale <= 0.25 && !self.paged;
        self.auxiliary || (same_shape && (level || thumbnail))
    }
}

/// The index of the directory that holds the file's one page.
pub(crate) fn only_page(bytes: &impl ReadAt) -> Result<usize, ImageError> {
    let damaged = || ImageError::Damaged(Format::Tiff);
    let directories = all_directories(bytes)?;
    let rank = |directory: &Directory| {
        (
            !directory.auxiliary,
            directory.width.saturating_mul(directory.height),
        )
    };
    let (index, &main) = directories
        .iter()
        .enumerate()
        .rev()
        .max_by_key(|(_, it)| rank(it))
        .ok_or_else(damaged)?;
    let others = directories
        .iter()
        .enumerate()
        .filter(|&(other, it)| other != index && !it.is_copy_of(main))
        .count();
    if others == 0 {
        Ok(index)
    } else {
        Err(ImageError::SeveralPages {
            format: Format::Tiff,
            pages: others + 1,
        })
    }
}

/// The index of each directory that holds a page.
pub(crate) fn pages(bytes: &impl ReadAt) -> Result<Vec<usize>, ImageError> {
    if let Ok(only) = only_page(bytes) {
        return Ok(vec![only]);
    }
    let directories = all_directories(bytes)?;
    let mut pages: Vec<usize> = Vec::new();
    for (index, directory) in directories.iter().enumerate() {
        if !directory.auxiliary
            && pages
                .last()
                .is_none_or(|&page| !directory.is_copy_of(directories[page]))
        {
            pages.push(index);
        }
    }
    Ok(pages)
}

fn all_directories(bytes: &impl ReadAt) -> Result<Vec<Directory>, ImageError> {
    let directories = File::new(bytes)
        .directories()
        .ok_or(ImageError::Damaged(Format::Tiff))?;
    if directories.len() > MAX_DIRECTORIES {
        return Err(ImageError::Document(format!(
            "the TIFF file holds more than {MAX_DIRECTORIES} images, reduced copies included; split it"
        )));
    }
    Ok(directories)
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

struct File<'a> {
    bytes: &'a dyn ReadAt,
    little_endian: bool,
    /// The size of an offset: 4 bytes, or 8 in a BigTIFF.
    word: u64,
}

impl<'a> File<'a> {
    fn new(bytes: &'a dyn ReadAt) -> Self {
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

    /// `None` if the chain leaves the file: what was cut off may have been further pages.
    fn directories(&self) -> Option<Vec<Directory>> {
        let count_length = if self.word == 8 { 8 } else { 2 };
        let entry_length = 4 + 2 * self.word;
        let (mut directories, mut seen) = (Vec::new(), HashSet::new());
        let mut offset = self.number(self.word, self.word)?;
        while offset != 0 && seen.insert(offset) && directories.len() <= MAX_DIRECTORIES {
            let count = self
                .number(offset, count_length)
                .filter(|&count| count <= MAX_ENTRIES)?;
            let entry = |index: u64| offset + count_length + index * entry_length;
            let mut directory = Directory::default();
            for index in 0..count {
                self.read_entry(entry(index), &mut directory)?;
            }
            directories.push(directory);
            offset = self.number(entry(count), self.word)?;
        }
        Some(directories)
    }

    fn read_entry(&self, offset: u64, directory: &mut Directory) -> Option<()> {
        let length = match self.number(offset + 2, 2)? {
            1 => 1,
            3 => 2,
            4 => 4,
            _ => self.word,
        };
        let value = self.number(offset + 4 + self.word, length)?;
        match self.number(offset, 2)? {
            // NewSubfileType: bit 0 is a reduced copy, bit 1 a page, bit 2 a mask.
            254 => {
                (directory.auxiliary, directory.paged) = (value & 0b101 != 0, value & 0b010 != 0)
            }
            // SubfileType, its forerunner.
            255 => (directory.auxiliary, directory.paged) = (value == 2, value == 3),
            256 => directory.width = value,
            257 => directory.height = value,
            322 => directory.tiled = true,
            _ => {}
        }
        Some(())
    }
}
