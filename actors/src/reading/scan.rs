//! The pixels of an image, from the blob store or from its source.

use bytes::Bytes;
use scribe_document::{
    geometry::Rotation,
    manifest::{self, ImageInfo},
};
use scribe_domain::{
    Failure,
    limits::{IMAGE_BYTES, MIB},
};
use scribe_imaging::{Format, ImageError, Raster, without_metadata};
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
const INFO: Download = Download {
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
    let bytes = match &image.source {
        Source::Upload(name) => services
            .store
            .blobs()
            .read(name, Part::Source)
            .await
            .map_err(ScanError::Store)?,
        Source::Remote(url) => fetch(services, url, image.description.as_deref())
            .await
            .map_err(ScanError::Fetch)?,
    };
    Ok(services
        .imaging
        .decode(bytes)
        .await
        .map_err(ScanError::Image)?
        .turned(image.turn)
        .await)
}

impl Services {
    /// An upright JPEG of the whole Canvas, without metadata.
    pub async fn display_copy(&self, image: &Image) -> Result<Bytes, Error> {
        let jpeg = match &image.source {
            Source::Upload(name) if image.turn == Rotation::NONE => {
                self.store.blobs().read(name, Part::Display).await?
            }
            Source::Upload(name) => {
                self.imaging
                    .turn(
                        self.store.blobs().read(name, Part::Display).await?,
                        image.turn,
                    )
                    .await?
            }
            Source::Remote(url) => {
                self.imaging
                    .ingest(fetch(self, url, image.description.as_deref()).await?)
                    .await?
                    .display
            }
        };
        blocking(move || without_metadata(Format::Jpeg, jpeg)).await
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
