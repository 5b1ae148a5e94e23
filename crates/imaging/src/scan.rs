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
    /// Reads only the header, unless the file is too large to send. A worker may be sent a page several times, so a
    /// format that is slow to decode is decoded here too.
    pub async fn pass_on(&self, bytes: Bytes) -> Result<Scan, ImageError> {
        let format = Format::sniff(&bytes)?;
        let is_quick = matches!(format, Format::Jpeg | Format::Png | Format::Tiff);
        if !is_quick || bytes.len() > WORKER_BYTES {
            return self.decode(bytes).await.map(Scan::Decoded);
        }
        let size = self.with_source(bytes.clone(), async |source| Ok(source.size()));
        Ok(Scan::Undecoded {
            size: size.await?,
            file: Encoded {
                bytes,
                media_type: format.media_type(),
            },
        })
    }
}
