use std::path::PathBuf;

use anyhow::{Context, bail};
use scribe_document::manifest::{DEFAULT_MAX_CANVASES, Manifest, ManifestError, Options};
use scribe_domain::{limits::DEFAULT_ANNOTATIONS, network::UrlPolicy};
use scribe_imaging::Imaging;
use serde_json::{Value, json};
use url::Url;

use super::{
    input::{self, Transcription},
    print,
};

/// Show, as JSON, what an import would read from a manifest, an OCR file or an image
#[derive(Debug, clap::Args)]
pub struct Inspect {
    /// The file to read; nothing that it links is fetched
    file: PathBuf,
    /// Leave out Canvases that cannot be imported, instead of refusing the manifest
    #[arg(long)]
    skip_unusable_canvases: bool,
    /// The most Canvases in a manifest
    #[arg(long, value_name = "N", env = "SCRIBE_IIIF__MAX_MANIFEST_CANVASES", default_value_t = DEFAULT_MAX_CANVASES)]
    max_manifest_canvases: usize,
    /// The most regions, lines and words on a page
    #[arg(long, value_name = "N", env = "SCRIBE_IIIF__MAX_ANNOTATIONS", default_value_t = DEFAULT_ANNOTATIONS)]
    max_annotations: usize,
    /// Private origins that a manifest may point to
    #[arg(
        long,
        value_name = "URL",
        env = "SCRIBE_FETCH__ALLOW_ORIGINS",
        value_delimiter = ','
    )]
    allow_origins: Vec<Url>,
}

impl Inspect {
    pub async fn run(self) -> anyhow::Result<()> {
        let report = self
            .report()
            .await
            .with_context(|| self.file.display().to_string())?;
        print(format!("{report:#}\n"))
    }

    async fn report(&self) -> anyhow::Result<Value> {
        let bytes = input::load(&self.file)?;
        if input::is_image(&bytes) {
            // An import refuses an image with several pages, and so does the probe.
            let size = Imaging::default().probe(bytes.into()).await?.size;
            return Ok(
                json!({ "kind": "image", "width": size.width, "height": size.height, "pages": 1 }),
            );
        }
        if input::is_json(&bytes) && !input::is_annotation_page(&bytes) {
            return Ok(self.manifest(&bytes)?);
        }
        let Some(Transcription {
            kind,
            pages,
            warnings,
        }) = Transcription::read(&bytes, self.max_annotations)?
        else {
            bail!(
                "the file is not a IIIF manifest, an OCR file (hOCR, ALTO or PAGE) or an image that Scribe reads"
            );
        };
        let lines = || {
            pages
                .iter()
                .flat_map(|page| page.layout.lines())
                .filter(|line| !line.text.is_empty())
        };
        Ok(json!({
            "kind": kind,
            "pages": pages.len(),
            "lines": lines().count(),
            "words": lines().map(|line| line.words.len()).sum::<usize>(),
            "warnings": warnings,
        }))
    }

    fn manifest(&self, bytes: &[u8]) -> Result<Value, ManifestError> {
        let options = Options {
            max_canvases: self.max_manifest_canvases,
            skip_unusable_canvases: self.skip_unusable_canvases,
            policy: &UrlPolicy::new(self.allow_origins.clone(), None),
        };
        let Manifest {
            version,
            canvases,
            warnings,
            ..
        } = Manifest::read(bytes, options)?;
        Ok(json!({
            "kind": "manifest",
            "version": version as u8,
            "canvases": canvases.len(),
            "first_image_url": canvases.first().map(|canvas| &canvas.image.url),
            "warnings": warnings,
        }))
    }
}
