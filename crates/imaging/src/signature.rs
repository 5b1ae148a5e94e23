//! Which format a file is, by its first bytes. Names and declared media types are never trusted.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{Format, ImageError};

pub(crate) fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(1024).read_to_end(&mut head)?;
    Ok(head)
}

impl Format {
    /// The first 64 bytes of a file are enough.
    pub fn sniff(bytes: &[u8]) -> Result<Self, ImageError> {
        let at = |offset: usize, mark: &[u8]| {
            bytes
                .get(offset..)
                .is_some_and(|rest| rest.starts_with(mark))
        };
        let starts = |marks: &[&[u8]]| marks.iter().any(|mark| at(0, mark));
        let branded = |brands: &[&[u8]]| at(4, b"ftyp") && brands.iter().any(|brand| at(8, brand));
        match () {
            () if bytes.is_empty() => Err(ImageError::Empty),
            () if at(0, b"\xFF\xD8\xFF") => Ok(Self::Jpeg),
            () if at(0, b"\x89PNG\r\n\x1A\n") => Ok(Self::Png),
            () if starts(&[b"GIF87a", b"GIF89a"]) => Ok(Self::Gif),
            () if at(0, b"RIFF") && at(8, b"WEBP") => Ok(Self::WebP),
            () if starts(&[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]) => Ok(Self::Tiff),
            () if starts(&[b"\0\0\0\x0CjP  \r\n\x87\n", b"\xFF\x4F\xFF\x51"]) => Ok(Self::Jpeg2000),
            () if branded(&[b"heic", b"heix", b"heim", b"heis", b"mif1"]) => Ok(Self::Heic),
            () if branded(&[b"avif", b"avis"]) => Err(ImageError::OtherFormat("an AVIF")),
            () if at(0, b"%PDF") => Err(ImageError::OtherFormat("a PDF")),
            () if at(0, b"PK\x03\x04") => Err(ImageError::OtherFormat("a ZIP archive")),
            () if bytes.trim_ascii_start().starts_with(b"<") => {
                Err(ImageError::OtherFormat("HTML, SVG or other XML"))
            }
            () => Err(ImageError::Unrecognised),
        }
    }
}
