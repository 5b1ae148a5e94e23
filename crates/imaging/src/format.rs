//! Which format a file is, by its first bytes. Names and declared media types are never trusted.

use std::fmt;

use crate::ImageError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Jpeg,
    Png,
    Gif,
    WebP,
    Tiff,
    Jpeg2000,
    Heic,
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

    /// The format that a file's extension claims, in either case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "jpg" | "jpeg" | "jpe" | "jfif" => Some(Self::Jpeg),
            "png" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            "webp" => Some(Self::WebP),
            "tif" | "tiff" | "ptif" => Some(Self::Tiff),
            "jp2" | "j2k" | "jpf" | "jpx" => Some(Self::Jpeg2000),
            "heic" | "heif" => Some(Self::Heic),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Jpeg => "jpg",
            Self::Png => "png",
            Self::Gif => "gif",
            Self::WebP => "webp",
            Self::Tiff => "tif",
            Self::Jpeg2000 => "jp2",
            Self::Heic => "heic",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jpeg => "image/jpeg",
            Self::Png => "image/png",
            Self::Gif => "image/gif",
            Self::WebP => "image/webp",
            Self::Tiff => "image/tiff",
            Self::Jpeg2000 => "image/jp2",
            Self::Heic => "image/heic",
        }
    }

    pub fn shown_by_browsers(self) -> bool {
        matches!(self, Self::Jpeg | Self::Png | Self::Gif | Self::WebP)
    }

    pub(crate) fn loader(self) -> &'static str {
        match self {
            Self::Jpeg => "jpegload",
            Self::Png => "pngload",
            Self::Gif => "gifload",
            Self::WebP => "webpload",
            Self::Tiff => "tiffload",
            Self::Jpeg2000 => "jp2kload",
            Self::Heic => "heifload",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Jpeg => "JPEG",
            Self::Png => "PNG",
            Self::Gif => "GIF",
            Self::WebP => "WebP",
            Self::Tiff => "TIFF",
            Self::Jpeg2000 => "JPEG 2000",
            Self::Heic => "HEIC",
        })
    }
}
