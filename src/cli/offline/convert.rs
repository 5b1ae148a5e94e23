use std::{io::IsTerminal, num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, ensure};
use chrono::{DateTime, SecondsFormat, Utc};
use scribe_document::{
    formats::{self, Format, OcrPage, Rows, Source, tei},
    frame::Frame,
    page::{Page, Site},
    sheet::TableFormat,
};
use scribe_domain::{ImageId, ItemRecord, limits::MAX_ANNOTATIONS};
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
    /// Drop what is marked as deleted, expand abbreviations and correct errors (text, csv and xlsx)
    #[arg(long)]
    reading_text: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    Text,
    Hocr,
    Alto,
    Page,
    Iiif,
    Tei,
    Csv,
    Xlsx,
}

impl Convert {
    pub async fn run(self) -> anyhow::Result<()> {
        ensure!(
            !self.reading_text || matches!(self.to, Target::Text | Target::Csv | Target::Xlsx),
            "--reading-text goes with text, csv and xlsx"
        );
        ensure!(
            self.to != Target::Xlsx || !std::io::stdout().is_terminal(),
            "a workbook is no text; redirect it to a file"
        );
        let mut frame = None;
        if let Some(image) = &self.image {
            let read = async {
                let bytes = input::load(image)?.into();
                anyhow::Ok(Imaging::default().frame(bytes).await?)
            };
            frame = Some(read.await.with_context(|| image.display().to_string())?);
        }
        let converted = self.pages(frame).and_then(|pages| self.converted(pages));
        print(converted.with_context(|| self.file.display().to_string())?)
    }

    /// Those that are asked for.
    fn pages(&self, image: Option<Frame>) -> anyhow::Result<Vec<OcrPage>> {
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
        if let Some(number) = self.page.map(NonZeroUsize::get) {
            let count = pages.len();
            ensure!(
                number <= count,
                "there is no page {number}; the file has {count}"
            );
            pages = vec![pages.swap_remove(number - 1)];
        }
        let prepared = |mut page: OcrPage| {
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
            if self.reading_text {
                page.layout = page.layout.into_reading_text();
            }
            page
        };
        Ok(pages.into_iter().map(prepared).collect())
    }

    fn converted(&self, pages: Vec<OcrPage>) -> anyhow::Result<Vec<u8>> {
        let text = match self.to {
            Target::Csv => return self.rows(&pages, TableFormat::Csv),
            Target::Xlsx => return self.rows(&pages, TableFormat::Xlsx),
            Target::Text => {
                let texts = pages.iter().map(|page| formats::plain_text(&page.layout));
                texts.collect::<Vec<_>>().join("\u{C}\n")
            }
            Target::Tei => self.tei(&pages),
            Target::Hocr => self.ocr_file(only(pages)?, Format::Hocr)?,
            Target::Alto => self.ocr_file(only(pages)?, Format::Alto)?,
            Target::Page => self.ocr_file(only(pages)?, Format::Page)?,
            Target::Iiif => self.annotation_page(only(pages)?)?,
        };
        Ok(text.into_bytes())
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.page.map_or(1, NonZeroUsize::get)..
    }

    fn rows(&self, pages: &[OcrPage], format: TableFormat) -> anyhow::Result<Vec<u8>> {
        let mut rows = Rows::default();
        for (number, page) in self.numbers().zip(pages) {
            rows.add(&number.to_string(), &page.layout)?;
        }
        if rows.is_empty() {
            eprintln!("warning: the file has no table with rows and columns, so there are no rows");
        }
        Ok(rows.write(format)?)
    }

    fn tei(&self, pages: &[OcrPage]) -> String {
        let labels: Vec<_> = self
            .numbers()
            .zip(pages)
            .map(|(number, _)| number.to_string())
            .collect();
        let tei_pages = self.numbers().zip(pages.iter().zip(&labels));
        let tei_pages = tei_pages.map(|(number, (page, label))| tei::TeiPage {
            number,
            label,
            image: page.image.as_deref().unwrap_or_default(),
            layout: &page.layout,
        });
        let title = self.file.file_stem().unwrap_or_default().to_string_lossy();
        tei::write(&title, &ItemRecord::default(), &Vec::from_iter(tei_pages))
    }

    fn ocr_file(&self, page: OcrPage, format: Format) -> anyhow::Result<String> {
        if page.size_unknown {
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

fn only(mut pages: Vec<OcrPage>) -> anyhow::Result<OcrPage> {
    let count = pages.len();
    ensure!(
        count == 1,
        "the file has {count} pages; choose one with --page"
    );
    Ok(pages.swap_remove(0))
}
