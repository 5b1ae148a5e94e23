//! Probes, normalises and crops images.
//!
//! libvips decodes every image, in a child process with limits, after the signature has matched an accepted format.
//! Rust code reads only the upright 8-bit copy that it makes. To accept another format, add it to [`Format`]
//! and [`Format::sniff`].

mod clean;
mod confined;
mod document;
mod error;
mod format;
#[doc(hidden)]
pub mod fuzzing;
mod jpeg;
mod negative;
mod png;
mod raster;
mod resolution;
#[cfg(target_os = "linux")]
mod sandbox;
mod scan;
mod scratch;
mod signature;
mod tiff;
mod vips;

use std::{path::Path, sync::Arc, time::Duration};

use bytes::Bytes;
use image::{ImageDecoder, codecs::jpeg::JpegDecoder};
use scribe_document::{
    frame::Frame,
    geometry::{CanvasSpace, ImageSpace, Rect, Rotation, Size},
    pdf::Jpeg,
};
use tokio::sync::Semaphore;

use crate::vips::Source;
pub use crate::{
    clean::{metadata_patches, without_metadata},
    confined::{Confined, ProgramError},
    document::{Document, DocumentPage, PageText, Spool, is_document},
    error::ImageError,
    format::Format,
    raster::{Encoded, Raster},
    scan::Scan,
    scratch::Scratch,
    vips::{Coding, Embeddable},
};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub max_pixels: u64,
    /// For all the work on one image, not counting the wait for a turn.
    pub timeout: Duration,
    /// How many images are decoded at once.
    pub concurrency: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let concurrency = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            max_pixels: 250_000_000,
            timeout: Duration::from_secs(120),
            concurrency,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub frame: Frame,
    pub format: Format,
    /// With the orientation applied.
    pub size: Size<ImageSpace>,
}

#[derive(Clone, Debug)]
pub struct Ingested {
    pub frame: Frame,
    pub format: Format,
    /// With the orientation applied.
    pub size: Size<ImageSpace>,
    pub display: Bytes,
    pub thumb: Bytes,
    /// How many bytes of previews are worth storing beside the source.
    room: usize,
}

impl Ingested {
    /// The bytes to store for a preview. None at all for one that is made on request: the previews of a 1-bit scan
    /// would be many times its size.
    pub fn stored(&self, preview: Preview) -> Bytes {
        let (bytes, needed) = match preview {
            Preview::Thumb => (&self.thumb, self.thumb.len()),
            Preview::Display => (&self.display, self.thumb.len() + self.display.len()),
        };
        if needed <= self.room {
            bytes.clone()
        } else {
            Bytes::new()
        }
    }
}

/// The two upright JPEG copies of an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preview {
    Display,
    Thumb,
}

impl Preview {
    pub const ALL: [Self; 2] = [Self::Display, Self::Thumb];

    /// Such as `display.jpg` and `thumb-90.jpg`.
    pub fn file_name(self, turn: Rotation) -> String {
        let name = match self {
            Self::Display => "display",
            Self::Thumb => "thumb",
        };
        if turn == Rotation::NONE {
            format!("{name}.jpg")
        } else {
            format!("{name}-{}.jpg", turn.degrees())
        }
    }

    /// The exact size of this copy of an image. An image is never enlarged.
    pub fn size(self, image: Size<ImageSpace>) -> Size<ImageSpace> {
        let limit = match self {
            Self::Display => 6000.0,
            Self::Thumb => 400.0,
        };
        let scale = f64::min(1.0, limit / f64::from(image.width.max(image.height)));
        let side = |length: u32| ((f64::from(length) * scale).round() as u32).max(1);
        Size::new(side(image.width), side(image.height))
    }
}

/// Clones share one bound on concurrency. Dropping a call kills its child process.
#[derive(Clone, Debug)]
pub struct Imaging {
    limits: Limits,
    turns: Arc<Semaphore>,
}

impl Default for Imaging {
    fn default() -> Self {
        Self::new(Limits::default())
    }
}

impl Imaging {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            turns: Arc::new(Semaphore::new(limits.concurrency.max(1))),
        }
    }

    /// Fails if libvips is not installed, so that a service can say so when it starts.
    pub async fn check(&self) -> Result<(), ImageError> {
        vips::check().await
    }

    /// Accepts and refuses exactly what [`Self::ingest`] does.
    pub async fn probe(&self, bytes: Bytes) -> Result<Probe, ImageError> {
        let Ingested {
            frame,
            format,
            size,
            ..
        } = self.ingest(bytes).await?;
        Ok(Probe {
            frame,
            format,
            size,
        })
    }

    /// Reads only the header.
    pub async fn frame(&self, bytes: Bytes) -> Result<Frame, ImageError> {
        self.with_source(bytes, async |source| Ok(source.frame()))
            .await
    }

    /// Decodes the whole image, which proves that a job can, and makes its previews.
    pub async fn ingest(&self, bytes: Bytes) -> Result<Ingested, ImageError> {
        let length = bytes.len();
        self.with_source(bytes, async |source| {
            let (display, thumb) = source.previews().await?;
            Ok(Ingested {
                frame: source.frame(),
                format: source.format,
                size: source.size(),
                display,
                thumb,
                room: if source.is_bilevel() {
                    length
                } else {
                    usize::MAX
                },
            })
        })
        .await
    }

    /// A JPEG of a master file of any size, with the master's own upright size.
    pub async fn jpeg_of(&self, master: &Path) -> Result<(Bytes, Size<ImageSpace>), ImageError> {
        self.in_turn(async {
            let source = Source::link(master, None, self.limits).await?;
            Ok((source.jpeg().await?, source.size()))
        })
        .await
    }

    /// The pixels to read text from. A negative comes out as its positive.
    pub async fn decode(&self, bytes: Bytes) -> Result<Raster, ImageError> {
        self.with_source(bytes, async |source| {
            Ok(source.raster(source.size()).await?.positive().await)
        })
        .await
    }

    /// A scan for a PDF, on a Canvas that is turned by `turn`. Its stored `display` copy saves making one.
    pub async fn embeddable(
        &self,
        source: Bytes,
        display: Option<Bytes>,
        turn: Rotation,
    ) -> Result<Embeddable, ImageError> {
        self.with_source(source, async |source| {
            source.embeddable(display, turn).await
        })
        .await
    }

    pub async fn turn(&self, preview: Bytes, turn: Rotation) -> Result<Bytes, ImageError> {
        self.with_source(preview, async |source| source.turned(turn).await)
            .await
    }

    /// A small JPEG of a part of a Canvas, from its display copy.
    pub async fn cut(
        &self,
        display: Bytes,
        canvas: Size<CanvasSpace>,
        part: Rect<CanvasSpace>,
    ) -> Result<Bytes, ImageError> {
        self.with_source(display, async |source| source.cut(canvas, part).await)
            .await
    }

    async fn with_source<T, F: Future<Output = Result<T, ImageError>>>(
        &self,
        bytes: Bytes,
        work: impl FnOnce(Source) -> F,
    ) -> Result<T, ImageError> {
        let format = Format::sniff(&bytes)?;
        self.in_turn(async { work(Source::open(bytes, format, self.limits).await?).await })
            .await
    }

    async fn in_turn<T>(
        &self,
        work: impl Future<Output = Result<T, ImageError>>,
    ) -> Result<T, ImageError> {
        let _turn = self
            .turns
            .acquire()
            .await
            .expect("the semaphore is never closed");
        tokio::time::timeout(self.limits.timeout, work)
            .await
            .map_err(|_| ImageError::TooSlow(self.limits.timeout))?
    }
}

/// The header of a display copy, as a PDF needs it.
pub fn describe_jpeg(bytes: &[u8]) -> Result<Jpeg<'_>, ImageError> {
    let header = JpegDecoder::new(std::io::Cursor::new(bytes))
        .map_err(|_| ImageError::Damaged(Format::Jpeg))?;
    let (width, height) = header.dimensions();
    Ok(Jpeg {
        bytes,
        width,
        height,
        is_grey: !header.color_type().has_color(),
    })
}
