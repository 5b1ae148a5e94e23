//! Tells a TIFF's pages from its thumbnails and pyramid levels, which libvips counts alike. No pixel is decoded here.

pub(crate) mod file;
mod page;
mod samples;

use file::{File, MAX_DIRECTORIES, ReadAt, tag};
pub(crate) use page::{group4_stream, page_alone};
pub(crate) use samples::Samples;

use crate::{Format, ImageError};

/// The longest side of a thumbnail that does not say that it is one.
const THUMBNAIL_SIDE: u64 = 512;

#[derive(Clone, Copy)]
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
    fn read(file: &File<'_>, offset: u64) -> Option<Self> {
        let tags = file.tags(offset)?;
        let (auxiliary, paged) = match tags.first(tag::SUBFILE_TYPE) {
            Some(kind) => (kind == 2, kind == 3),
            // Bit 0 is a reduced copy, bit 1 a page, bit 2 a mask.
            None => tags
                .first(tag::NEW_SUBFILE_TYPE)
                .map_or((false, false), |bits| {
                    (bits & 0b101 != 0, bits & 0b010 != 0)
                }),
        };
        Some(Self {
            width: tags.first(tag::WIDTH).unwrap_or(0),
            height: tags.first(tag::HEIGHT).unwrap_or(0),
            tiled: tags.first(tag::TILE_WIDTH).is_some(),
            auxiliary,
            paged,
        })
    }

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
    let (file, damaged) = (File::new(bytes), || ImageError::Damaged(Format::Tiff));
    let offsets = file.directories().ok_or_else(damaged)?;
    if offsets.len() > MAX_DIRECTORIES {
        return Err(ImageError::Document(format!(
            "the TIFF file holds more than {MAX_DIRECTORIES} images, reduced copies included; split it"
        )));
    }
    let read = |offset| Directory::read(&file, offset).ok_or_else(damaged);
    offsets.into_iter().map(read).collect()
}
