//! The accepted formats, and their names.

use std::fmt;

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
