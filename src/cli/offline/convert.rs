use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, bail};
use chrono::{DateTime, SecondsFormat, Utc};
use scribe_document::{
    formats::{self, Format, OcrPage, Source},
    frame::Frame,
    page::{Page, Site},
};
use scribe_domain::{ImageId, limits::MAX_ANNOTATIONS};
use scribe_imaging::Imaging;
use url::Url;

use super::{
    input::{self, Transcription},
    print,
};

/// Convert hOCR, ALTO, PAGE or a IIIF AnnotationPage to another format, on standard output
#[derive(Debug, clap::Args)]
pub struct Convert {
    /// The file to read; its format is told from its content
    file: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Target,
    /// Which page of a file with several, counting from 1
    #[arg(long, value_name = "N")]
    page: Option<NonZeroUsize>,
    /// The Canvas that the annotations of `--to iiif` target
    #[arg(long, value_name = "URI")]
    canvas: Option<Url>,
    /// Fit the boxes to this image, upright and in its pixels
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    Text,
    Hocr,
    Alto,
    Page,
    Iiif,
}

impl Convert {
    pub async fn run(self) -> anyhow::Result<()> {
        let mut frame = None;
        if let Some(image) = &self.image {
            let read = async {
                let bytes = input::load(image)?.into();
                anyhow::Ok(Imaging::default().frame(bytes).await?)
            };
            frame = Some(read.await.with_context(|| image.display().to_string())?);
        }
        print(
            &self
                .converted(frame)
                .with_context(|| self.file.display().to_string())?,
        )
    }

    fn converted(&self, image: Option<Frame>) -> anyhow::Result<String> {
        // Nothing is stored, so only the readers' own limits apply.
        let read = Transcription::read(&input::load(&self.file)?, usize::MAX)?;
        let Transcription {
            mut pages,
            warnings,
            ..
        } = read.context("the file is not hOCR, ALTO, PAGE XML or a IIIF AnnotationPage")?;
        warnings
            .iter()
            .for_each(|warning| eprintln!("warning: {warning}"));
        let mut page = match (self.page.map(NonZeroUsize::get), pages.len()) {
            (Some(number), count) if number > count => {
                bail!("there is no page {number}; the file has {count}")
            }
            (Some(number), _) => pages.swap_remove(number - 1),
            (None, 1) => pages.swap_remove(0),
            (None, _) if self.to == Target::Text => {
                let texts: Vec<_> = pages
                    .iter()
                    .map(|page| formats::plain_text(&page.layout))
                    .collect();
                return Ok(texts.join("\u{C}\n"));
            }
            (None, count) => bail!("the file has {count} pages; choose one with --page"),
        };
        if let Some(image) = image {
            if let Some(misfit) = page.fit(image) {
                eprintln!("warning: {misfit}");
            }
            page = OcrPage {
                image: page.image.clone(),
                layout: page.on_image(image.upright).scaled(image.upright.cast()),
                size_unknown: false,
            };
        }
        let format = match self.to {
            Target::Text => Format::Text,
            Target::Hocr => Format::Hocr,
            Target::Alto => Format::Alto,
            Target::Page => Format::Page,
            Target::Iiif => return self.annotation_page(page),
        };
        if page.size_unknown && format != Format::Text {
            eprintln!("warning: the page size that is written is only the extent of the text");
        }
        let modified = DateTime::<Utc>::from(self.file.metadata()?.modified()?);
        let modified = &modified.to_rfc3339_opts(SecondsFormat::Secs, true);
        Ok(format.write(
            &page.layout,
            Source {
                image: page.image.as_deref().unwrap_or_default(),
                modified,
            },
        ))
    }

    /// The ids are placeholders, which a service replaces when the page is saved to it.
    fn annotation_page(&self, page: OcrPage) -> anyhow::Result<String> {
        let site = Site::new("https://scribe.invalid").with_max_annotations(MAX_ANNOTATIONS);
        let canvas = site.canvas(
            ImageId(1),
            self.canvas.as_ref().map(Url::as_str),
            page.layout.size.cast(),
        );
        Ok(Page::from_import(&canvas, page.layout)?.to_json() + "\n")
    }
}
