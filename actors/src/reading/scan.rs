//! The pixels of an image, from the blob store or from its source.

use bytes::Bytes;
use scribe_document::{
    geometry::Rotation,
    manifest::{self, ImageInfo},
};
use scribe_domain::{
    Failure, UploadName,
    limits::{IMAGE_BYTES, MIB},
};
use scribe_imaging::{Embeddable, Format, ImageError, Preview, Raster, without_metadata};
use scribe_remote::fetch::{Download, FetchError, FetchFault};
use scribe_store::{
    blobs::Part,
    images::{Image, Source},
    jobs::outages,
};
use serde::Deserialize;

use super::failure::{AttemptFailure, Blame};
use crate::{Error, Services, blocking};

/// Enough for a broadsheet at 300 dpi. More costs the source and the engine time, and reads no better.
const SERVICE_PIXELS: u64 = 64_000_000;
pub(crate) const INFO: Download = Download {
    limit: MIB,
    accept: "application/ld+json, application/json",
    budget: None,
};
pub(crate) const IMAGE: Download = Download {
    limit: IMAGE_BYTES,
    accept: "image/*, */*;q=0.1",
    budget: None,
};

pub(crate) enum ScanError {
    Store(scribe_store::Error),
    Fetch(FetchError),
    Image(ImageError),
}

impl ScanError {
    pub(super) fn of_attempt(self, source: &Source) -> AttemptFailure {
        match self {
            Self::Store(error) => error.into(),
            Self::Image(error) => error.failure().into(),
            Self::Fetch(error) => {
                let service = outages::holder(source)
                    .filter(|_| error.failure() == Failure::SourceUnavailable);
                AttemptFailure {
                    failure: error.failure(),
                    blame: service.map_or(Blame::Job, Blame::Service),
                    retry_after: error.retry_after(),
                }
            }
        }
    }
}

impl From<ScanError> for Error {
    fn from(error: ScanError) -> Self {
        match error {
            ScanError::Store(error) => error.into(),
            ScanError::Fetch(error) => error.into(),
            ScanError::Image(error) => error.into(),
        }
    }
}

/// The part of an imported Canvas's description that says how to get its image.
#[derive(Deserialize)]
struct Painted {
    image: manifest::Image,
}

/// The size is that of what arrived, which need not be the Canvas's or the one that a manifest declared.
pub(crate) async fn load(services: &Services, image: &Image) -> Result<Raster, ScanError> {
    let decoded = services.imaging.decode(file(services, image).await?).await;
    Ok(decoded.map_err(ScanError::Image)?.turned(image.turn).await)
}

pub(super) async fn file(services: &Services, image: &Image) -> Result<Bytes, ScanError> {
    match &image.source {
        Source::Upload(name) => services
            .store
            .blobs()
            .read(name, Part::Source)
            .await
            .map_err(ScanError::Store),
        Source::Remote(url) => fetch(services, url, image.description.as_deref())
            .await
            .map_err(ScanError::Fetch),
    }
}

impl Services {
    /// An upright JPEG of the whole Canvas, without metadata.
    pub async fn display_copy(&self, image: &Image) -> Result<Bytes, Error> {
        match &image.source {
            Source::Upload(name) => self.preview(name, Preview::Display, image.turn).await,
            Source::Remote(url) => {
                let source = fetch(self, url, image.description.as_deref()).await?;
                let jpeg = self.imaging.ingest(source).await?.display;
                blocking(move || without_metadata(Format::Jpeg, jpeg)).await
            }
        }
    }

    /// Without metadata. It is made now if it is turned, or was not worth storing.
    pub async fn preview(
        &self,
        name: &UploadName,
        preview: Preview,
        turn: Rotation,
    ) -> Result<Bytes, Error> {
        let read = |part| self.store.blobs().read(name, part);
        let mut jpeg = match preview {
            Preview::Display => read(Part::Display).await?,
            Preview::Thumb => read(Part::Thumb).await?,
        };
        if jpeg.is_empty() {
            let made = self.imaging.ingest(read(Part::Source).await?).await?;
            jpeg = match preview {
                Preview::Display => made.display,
                Preview::Thumb => made.thumb,
            };
        }
        if turn != Rotation::NONE {
            jpeg = self.imaging.turn(jpeg, turn).await?;
        }
        blocking(move || without_metadata(Format::Jpeg, jpeg)).await
    }

    /// The whole Canvas, for a page of a PDF.
    pub async fn embeddable_scan(&self, image: &Image) -> Result<Embeddable, Error> {
        let (source, display, turn) = match &image.source {
            Source::Upload(name) => {
                let read = |part| self.store.blobs().read(name, part);
                let (source, display) = tokio::try_join!(read(Part::Source), read(Part::Display))?;
                (
                    source,
                    Some(display).filter(|it| !it.is_empty()),
                    image.turn,
                )
            }
            Source::Remote(url) => {
                let source = fetch(self, url, image.description.as_deref()).await?;
                // Nothing has decoded it yet, and a file that is cut short must not be embedded.
                let display = self.imaging.ingest(source.clone()).await?.display;
                (source, Some(display), Rotation::NONE)
            }
        };
        Ok(self.imaging.embeddable(source, display, turn).await?)
    }
}

/// Prefers the image service, since the declared URL is often a thumbnail.
async fn fetch(
    services: &Services,
    url: &str,
    description: Option<&str>,
) -> Result<Bytes, FetchError> {
    let painted = description.and_then(|json| serde_json::from_str::<Painted>(json).ok());
    if let Some(Painted {
        image:
            manifest::Image {
                service: Some(service),
                crop,
                ..
            },
    }) = painted
    {
        let largest = async {
            let info = services.fetcher.get(&service.info_url(), INFO).await?;
            let Ok(info) = ImageInfo::read(&info.bytes) else {
                return Ok(None);
            };
            services
                .fetcher
                .get(&info.url(&service, crop, SERVICE_PIXELS), IMAGE)
                .await
                .map(Some)
        };
        match largest.await {
            Ok(Some(fetched)) => return Ok(fetched.bytes),
            // A service that is down for now must not cause a thumbnail to be read in its place.
            Err(error) if matches!(error.kind(), FetchFault::Unavailable | FetchFault::TooSlow) => {
                return Err(error);
            }
            Ok(None) | Err(_) => {}
        }
    }
    Ok(services.fetcher.get(url, IMAGE).await?.bytes)
}
