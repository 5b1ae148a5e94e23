use std::{io, time::Duration};

use scribe_domain::{Failure, limits};

use crate::Format;

const ACCEPTED: &str = "use JPEG, PNG, GIF, WebP, TIFF, JPEG 2000 or HEIC";

/// The messages are fit for users: none quotes the file, or what libvips said about it.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    #[error("the file is empty")]
    Empty,
    #[error("the file is not an image that Scribe reads; {ACCEPTED}")]
    Unrecognised,
    #[error("the file is {0}, not an image that Scribe reads; {ACCEPTED}")]
    OtherFormat(&'static str),
    #[error("the file is larger than {} MiB; save it with compression, or at a lower resolution", limits::IMAGE_BYTES / limits::MIB)]
    TooManyBytes,
    #[error("the image is {width} × {height} pixels, over the limit of {} megapixels; scale it down", *limit as f64 / 1e6)]
    TooManyPixels { width: u32, height: u32, limit: u64 },
    #[error(
        "the {format} file holds {pages} pages; send it as a document, or save each page as a file of its own"
    )]
    SeveralPages { format: Format, pages: usize },
    #[error(
        "the {0} file is truncated or damaged, or uses a feature that libvips cannot read; copy or export it again"
    )]
    Damaged(Format),
    #[error("the image was not decoded within {0:?}; try again, or save it at a lower resolution")]
    TooSlow(Duration),
    #[error(
        "libvips is not installed; on Debian or Ubuntu, run `sudo apt-get install libvips-tools`"
    )]
    VipsMissing,
    #[error(
        "Poppler is not installed; on Debian or Ubuntu, run `sudo apt-get install poppler-utils`"
    )]
    PopplerMissing,
    /// What is wrong with a file of several pages.
    #[error("{0}")]
    Document(String),
    #[error("the image decoder could not run: {0}")]
    Io(#[from] io::Error),
}

impl ImageError {
    /// Whether the fault is the file's, so that no retry can help.
    pub fn is_bad_input(&self) -> bool {
        !matches!(
            self,
            Self::TooSlow(_) | Self::VipsMissing | Self::PopplerMissing | Self::Io(_)
        )
    }

    pub fn failure(&self) -> Failure {
        if self.is_bad_input() {
            Failure::UnreadableImage
        } else {
            Failure::Internal
        }
    }
}
