//! A page on its way to a model.

use bytes::Bytes;
use scribe_document::geometry::{ImageSpace, Size};

use crate::{Encoded, Format, ImageError, Imaging, Raster, raster::WORKER_BYTES};

#[derive(Clone)]
pub enum Scan {
    Decoded(Raster),
    /// Only for a reader that makes its pixels with [`Imaging::decode`], as `scribe worker` does.
    Undecoded {
        file: Encoded,
        /// With the orientation applied.
        size: Size<ImageSpace>,
    },
}

impl Scan {
    /// `None` if the file is too large to send. A worker may be sent a page several times, so also for a format that
    /// is slow to decode.
    pub fn undecoded(bytes: Bytes, size: Size<ImageSpace>) -> Option<Self> {
        as_it_is(bytes).map(|file| Self::Undecoded { file, size })
    }

    pub fn size(&self) -> Size<ImageSpace> {
        match self {
            Self::Decoded(raster) => raster.size(),
            Self::Undecoded { size, .. } => *size,
        }
    }

    /// The whole page for a worker.
    pub async fn encode(&self) -> Encoded {
        match self {
            Self::Decoded(raster) => raster.encode().await,
            Self::Undecoded { file, .. } => file.clone(),
        }
    }
}

impl Imaging {
    /// Reads only the header of a file that can stay [`Scan::undecoded`].
    pub async fn pass_on(&self, bytes: Bytes) -> Result<Scan, ImageError> {
        let Some(file) = as_it_is(bytes.clone()) else {
            return self.decode(bytes).await.map(Scan::Decoded);
        };
        let size = self.frame(bytes).await?.upright;
        Ok(Scan::Undecoded { file, size })
    }
}

fn as_it_is(bytes: Bytes) -> Option<Encoded> {
    let format = Format::sniff(&bytes).ok()?;
    let is_quick = matches!(format, Format::Jpeg | Format::Png | Format::Tiff);
    (is_quick && bytes.len() <= WORKER_BYTES).then(|| Encoded {
        bytes,
        media_type: format.media_type(),
    })
}
