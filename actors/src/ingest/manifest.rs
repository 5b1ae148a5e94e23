//! An item from a IIIF manifest. Everything is fetched first, and then committed in one transaction.

use futures::{StreamExt, TryStreamExt, stream};
use scribe_document::{
    formats::ReadError,
    manifest::{self, Canvas, Manifest, Version},
    presentation::CanvasDescription,
};
use scribe_domain::{
    ContextSnapshot, ItemId, OperationKind, SourceType,
    limits::{MANIFEST_BYTES, MIB, OCR_FILE_BYTES},
};
use scribe_remote::fetch::{ByteBudget, Download, FetchError};
use scribe_rules::FirstText;
use scribe_store::{
    images::{NewImage, Source},
    items::{self, NewItem},
    ledger::Hold,
};
use serde::{Deserialize, Serialize};

use super::label::label;
use crate::{
    Actors, Error, Result,
    arrival::{Intake, Ocr, take_places},
    blocking,
    keys::HeldKey,
};

const OCR_FILES_AT_ONCE: usize = 4;
/// About OCR files. The rest are counted.
const NAMED_WARNINGS: usize = 20;

pub struct Import {
    pub intake: Intake,
    pub url: String,
    /// Empty for the manifest's label.
    pub name: String,
    pub ignore_existing_ocr: bool,
    pub skip_unusable_canvases: bool,
}

/// Stored, for a repeat of the request.
#[derive(Serialize, Deserialize)]
pub struct Imported {
    pub item: ItemId,
    pub warnings: Vec<String>,
    pub pages_with_ocr: u32,
}

struct Fetched {
    manifest: Manifest,
    /// Compressed.
    provenance: Option<Vec<u8>>,
    /// For each Canvas that links to a file: that file, or why it is not used.
    ocr: Vec<Option<Result<Ocr, String>>>,
}

impl Actors {
    pub async fn import_manifest(&self, import: Import) -> Result<Imported> {
        let Import {
            intake,
            url,
            name,
            ignore_existing_ocr,
            skip_unusable_canvases,
        } = &import;
        let context = self
            .choose_context(intake.workspace, intake.context, &intake.about())
            .await;
        let request = (
            intake.identity(),
            url,
            name,
            ignore_existing_ocr,
            skip_unusable_canvases,
        );
        let hold = Hold {
            items: 1,
            ..Hold::default()
        };
        let key = intake.key(OperationKind::ImportManifest, &request, hold);
        // A completed import replays even if its context has been deleted since.
        self.once(key, |key| async {
            let context = context?;
            let _admission = key.lease.guard( self.admit(intake.workspace)).await?;
            let limit = self.settings.iiif.import_timeout;
            let in_time = async {
                tokio::time::timeout(limit, self.fetch_manifest(&import)).await.map_err(|_| {
                    Error::TooSlow(format!("the manifest and its OCR took more than {limit:?} (iiif.import_timeout)"))
                })?
            };
            let fetched = key.lease.guard( in_time).await?;
            self.commit_manifest(key, &import, &context, fetched).await
        })
        .await
    }

    async fn fetch_manifest(&self, import: &Import) -> Result<Fetched> {
        let budget = ByteBudget::new(self.settings.iiif.max_manifest_import_bytes);
        let accept = r#"application/ld+json;profile="http://iiif.io/api/presentation/3/context.json", application/ld+json;q=0.9, application/json;q=0.9, */*;q=0.1"#;
        let download = Download {
            limit: MANIFEST_BYTES,
            accept,
            budget: Some(&budget),
        };
        let bytes = self
            .fetcher
            .get(&import.url, download)
            .await
            .map_err(|error| self.fetch_failed(error))?
            .bytes;

        let (actors, skip_unusable_canvases) = (self.clone(), import.skip_unusable_canvases);
        let read = blocking(move || -> Result<_> {
            let (max_canvases, policy) = (
                actors.settings.iiif.max_manifest_canvases,
                actors.fetcher.policy(),
            );
            let manifest = Manifest::read(
                &bytes,
                manifest::Options {
                    max_canvases,
                    skip_unusable_canvases,
                    policy,
                },
            )?;
            let provenance =
                (manifest.version == Version::Three).then(|| items::compress_manifest(&bytes));
            Ok((manifest, provenance.transpose()?))
        });
        let (mut manifest, provenance) = read.await??;
        self.measure_placeholders(&mut manifest).await;

        let files: Vec<_> = manifest
            .canvases
            .iter()
            .map(|canvas| self.fetch_ocr(import, canvas, &budget))
            .collect();
        let ocr = stream::iter(files)
            .buffered(OCR_FILES_AT_ONCE)
            .try_collect()
            .await?;
        Ok(Fetched {
            manifest,
            provenance,
            ocr,
        })
    }

    /// One file that is missing or damaged costs only that page its text. A limit of the import ends the import.
    async fn fetch_ocr(
        &self,
        import: &Import,
        canvas: &Canvas,
        budget: &ByteBudget,
    ) -> Result<Option<Result<Ocr, String>>> {
        let Some(link) = canvas.ocr.as_ref().filter(|_| !import.ignore_existing_ocr) else {
            return Ok(None);
        };
        let accept = "text/vnd.hocr+html, application/xml, text/xml, */*;q=0.1";
        let bytes = match self
            .fetcher
            .get(
                &link.url,
                Download {
                    limit: OCR_FILE_BYTES,
                    accept,
                    budget: Some(budget),
                },
            )
            .await
        {
            Ok(fetched) => fetched.bytes,
            Err(error @ (FetchError::OverBudget | FetchError::TooSlow)) => {
                return Err(self.fetch_failed(error));
            }
            Err(error) => return Ok(Some(Err(error.to_string()))),
        };
        match self.read_ocr(bytes).await? {
            Ok(mut ocr) => {
                ocr.text.image = canvas.image.size();
                Ok(Some(Ok(ocr)))
            }
            Err(error @ ReadError::TooManyAnnotations { .. }) if !import.skip_unusable_canvases => {
                Err(Error::Invalid(format!(
                    "the OCR file of Canvas {} cannot be used: {error}",
                    canvas.position
                )))
            }
            Err(error) => Ok(Some(Err(error.to_string()))),
        }
    }

    fn fetch_failed(&self, error: FetchError) -> Error {
        match error {
            FetchError::OverBudget => Error::TooLarge(format!(
                "the manifest and its OCR are more than {:.1} MiB together; raise iiif.max_manifest_import_bytes, \
                 or ignore the existing OCR",
                self.settings.iiif.max_manifest_import_bytes as f64 / MIB as f64
            )),
            error => error.into(),
        }
    }

    async fn commit_manifest(
        &self,
        key: HeldKey,
        import: &Import,
        context: &ContextSnapshot,
        Fetched {
            manifest,
            provenance,
            ocr,
        }: Fetched,
    ) -> Result<Imported> {
        let Manifest {
            description,
            canvases,
            mut warnings,
            ..
        } = manifest;
        let name = label(&import.name).or_else(|| label(&description.label.text()?));
        let new = NewItem {
            source_url: import.url.trim().to_owned(),
            description: Some(to_json(&description)),
            source_manifest: provenance,
            ..import.intake.item(
                SourceType::Manifest,
                name.unwrap_or_else(|| "Untitled".to_owned()),
            )
        };
        let mut tx = key.begin(&self.store).await?;
        let item = items::create(&mut tx, &new).await?;
        take_places(&mut tx, item, canvases.len()).await?;

        let (mut pages_with_ocr, mut about_ocr) = (0, Vec::new());
        for ((canvas, ocr), position) in canvases.into_iter().zip(ocr).zip(1..) {
            let place = canvas.position;
            let text = match ocr {
                Some(Ok(ocr)) => {
                    pages_with_ocr += 1;
                    about_ocr.extend(
                        ocr.warnings
                            .iter()
                            .map(|warning| format!("the OCR file of Canvas {place}: {warning}")),
                    );
                    FirstText::Imported(ocr.text)
                }
                Some(Err(cause)) => {
                    warnings
                        .push(format!("the OCR file of Canvas {place} is not used, so a job reads the page: {cause}"));
                    FirstText::Job(self.order(context.clone()))
                }
                None => FirstText::Job(self.order(context.clone())),
            };
            self.add_page(
                &mut tx,
                item,
                image_of(canvas, position),
                text,
                None,
                &import.intake.by,
            )
            .await
            .map_err(|error| match error {
                Error::Invalid(cause) => Error::Invalid(format!("Canvas {place}: {cause}")),
                error => error,
            })?;
        }
        let unnamed = about_ocr.len().saturating_sub(NAMED_WARNINGS);
        warnings.extend(about_ocr.into_iter().take(NAMED_WARNINGS));
        warnings.extend(
            (unnamed > 0).then(|| format!("{unnamed} more repairs were made to OCR files")),
        );
        // A warning may quote a label, and Postgres cannot store NUL.
        let warnings = warnings
            .iter()
            .map(|warning| warning.replace(char::is_control, " "))
            .collect();

        let done = Imported {
            item,
            warnings,
            pages_with_ocr,
        };
        key.commit(tx, item, None, &done).await?;
        Ok(done)
    }
}

fn image_of(canvas: Canvas, position: i32) -> NewImage {
    NewImage {
        position,
        given_label: None,
        label: canvas
            .label
            .text()
            .and_then(|text| label(&text))
            .unwrap_or_default(),
        canvas_uri: Some(canvas.id.clone()),
        size: canvas.size,
        source: Source::Remote(canvas.image.display_url()),
        description: Some(to_json(&CanvasDescription::from(canvas))),
        master: None,
    }
}

fn to_json(description: &impl Serialize) -> String {
    serde_json::to_string(description).expect("every key is a string")
}
