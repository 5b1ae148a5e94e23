//! An item of one image, sent or fetched, with its OCR or with a job.

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use scribe_document::{
    frame::Frame,
    geometry::{CanvasSpace, Size},
};
use scribe_domain::{ImageId, JobId, OperationKind, RunId, SourceType, limits::IMAGE_BYTES};
use scribe_imaging::{Format, Ingested};
use scribe_rules::FirstText;
use scribe_store::{
    images::{NewImage, Source},
    items::{self, NewItem},
    ledger::Hold,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::label::label;
use crate::{
    Actors, Error, Result,
    arrival::{Added, Digested, Intake, fit, take_places},
    keys::HeldKey,
    reading::{run_of, scan},
    workspace::Admission,
};

pub struct Single {
    pub intake: Intake,
    pub image: Given,
    /// Empty for the last part of the image's address.
    pub filename: String,
    /// Without it, a job reads the image.
    pub ocr: Option<Bytes>,
}

pub enum Given {
    Url(String),
    Bytes(Bytes),
}

/// Stored, for a repeat of the request.
#[derive(Serialize, Deserialize)]
pub struct Processed {
    pub image: ImageId,
    pub job: Option<JobId>,
    pub run: RunId,
    pub warnings: Vec<String>,
}

enum Origin {
    Url(String),
    Sent(Digested),
}

enum Picture {
    Reference(String),
    Copy(Digested, Ingested),
}

struct Prepared {
    item: NewItem,
    size: Size<CanvasSpace>,
    text: FirstText,
    warnings: Vec<String>,
    _admission: Admission,
}

impl Actors {
    pub async fn process_single(
        &self,
        Single {
            intake,
            image,
            filename,
            ocr,
        }: Single,
    ) -> Result<Processed> {
        let (origin, identity, upload_bytes) = match image {
            Given::Url(url) => (Origin::Url(url.trim().to_owned()), url, IMAGE_BYTES),
            Given::Bytes(bytes) => {
                let sent = Digested::of(bytes).await?;
                (Origin::Sent(sent.clone()), sent.sha256, sent.bytes.len())
            }
        };
        let (kind, ocr_sha256) = match &ocr {
            Some(ocr) => (
                OperationKind::ProcessHocr,
                Some(Digested::of(ocr.clone()).await?.sha256),
            ),
            None => (OperationKind::ProcessImageUrl, None),
        };
        let hold = Hold {
            upload_bytes: upload_bytes as i64,
            items: 1,
            images: 1,
        };
        let key = intake.key(
            kind,
            &(intake.identity(), identity, &filename, ocr_sha256),
            hold,
        );
        self.once(key, |key| async move {
            let (picture, prepared) = key
                .lease
                .guard(self.prepare(&intake, origin, &filename, ocr))
                .await?;
            let commit = |source| self.commit_single(&key, &intake, prepared, source);
            match picture {
                Picture::Reference(url) => commit(Source::Remote(url)).await,
                Picture::Copy(bytes, image) => {
                    let quota = key.lease.reservation();
                    self.with_upload(intake.workspace, quota, bytes, image, |name| {
                        commit(Source::Upload(name))
                    })
                    .await
                }
            }
        })
        .await
    }

    async fn prepare(
        &self,
        intake: &Intake,
        origin: Origin,
        filename: &str,
        ocr: Option<Bytes>,
    ) -> Result<(Picture, Prepared)> {
        let admission = self.admit(intake.workspace).await?;
        let (mut text, mut warnings, source_type) = match ocr {
            Some(bytes) => self.read_ocr(bytes).await?.map(|ocr| {
                (
                    FirstText::Imported(ocr.text),
                    ocr.warnings,
                    SourceType::Hocr,
                )
            })?,
            None => {
                let context = self
                    .choose_context(intake.workspace, intake.context, &intake.about())
                    .await?;
                (
                    FirstText::Job(self.order(context)),
                    Vec::new(),
                    SourceType::Url,
                )
            }
        };
        let source_url = if let Origin::Url(url) = &origin {
            url.clone()
        } else {
            String::new()
        };
        let (picture, frame) = self.picture(origin).await?;
        warnings.extend(fit(&mut text, frame));
        let name = label(filename)
            .or_else(|| name_in(&source_url))
            .unwrap_or_else(|| "Untitled".to_owned());
        let item = NewItem {
            source_url,
            ..intake.item(source_type, name)
        };
        Ok((
            picture,
            Prepared {
                item,
                size: frame.upright.cast(),
                text,
                warnings,
                _admission: admission,
            },
        ))
    }

    /// An image stays where it is if a browser on one of Scribe's pages can show it from there.
    async fn picture(&self, origin: Origin) -> Result<(Picture, Frame)> {
        let source = match origin {
            Origin::Sent(source) => source,
            Origin::Url(url) => {
                let fetched = self.fetcher.get(&url, scan::IMAGE).await?;
                let is_plain = |url: &Url| url.scheme() == "http";
                let is_mixed = !is_plain(&self.public_url)
                    && (is_plain(&fetched.url) || url.parse().is_ok_and(|url| is_plain(&url)));
                if !is_mixed && Format::sniff(&fetched.bytes)?.shown_by_browsers() {
                    return Ok((
                        Picture::Reference(url),
                        self.imaging.probe(fetched.bytes).await?.frame,
                    ));
                }
                Digested::of(fetched.bytes).await?
            }
        };
        let image = self.imaging.ingest(source.bytes.clone()).await?;
        let frame = image.frame;
        Ok((Picture::Copy(source, image), frame))
    }

    async fn commit_single(
        &self,
        key: &HeldKey,
        intake: &Intake,
        prepared: Prepared,
        source: Source,
    ) -> Result<Processed> {
        let Prepared {
            item: new,
            size,
            text,
            warnings,
            _admission,
        } = prepared;
        let imported = if let FirstText::Imported(text) = &text {
            Some(text.run)
        } else {
            None
        };
        let mut tx = key.begin(&self.store).await?;
        let item = items::create(&mut tx, &new).await?;
        let image = NewImage::new(
            take_places(&mut tx, item, 1).await? + 1,
            new.name,
            size,
            source,
        );
        let Added { image, job } = self
            .add_page(&mut tx, item, image, text, None, &intake.by)
            .await?;
        // Its baseline, or the one that its job will make.
        let run = imported
            .or(job.map(|job| run_of(intake.workspace, job)))
            .ok_or(Error::Crashed)?;
        let done = Processed {
            image,
            job,
            run,
            warnings,
        };
        key.commit(tx, item, Some(image), &done).await?;
        Ok(done)
    }
}

/// The file's name, or for an Image API request the image's identifier.
fn name_in(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let parts: Vec<_> = url
        .path_segments()?
        .filter(|part| !part.is_empty())
        .collect();
    let name = match parts[..] {
        [.., identifier, _, _, "0", quality] if quality.starts_with("default.") => identifier,
        [.., last] => last,
        [] => url.host_str()?,
    };
    label(&percent_decode_str(name).decode_utf8_lossy())
}
