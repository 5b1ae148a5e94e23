//! Makes lessons of the images that have a transcription beside them.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use scribe_document::{formats, frame::Frame, geometry::ImageSpace, layout::Line};
use scribe_domain::limits::{IMAGE_BYTES, MAX_ANNOTATIONS, OCR_FILE_BYTES};
use scribe_engines::{EngineError, Lessons, Picture, Stop};
use scribe_imaging::{Imaging, Raster};
use serde::Serialize;
use tokio::task::block_in_place;

use crate::cli::client::{Console, PageFiles, counted, pages, read_within, scans::Found, typed};

#[derive(Default)]
pub struct Gathered {
    pub pages: usize,
    pub left_out: Vec<LeftOut>,
}

#[derive(Serialize)]
pub struct LeftOut {
    image: String,
    reason: String,
}

enum Transcription {
    Boxed(PathBuf),
    Typed(PathBuf),
}

/// A page that cannot be used is named and left out.
pub async fn add_all(
    lessons: &mut Lessons,
    found: Found,
    console: &Console,
) -> anyhow::Result<Gathered> {
    let (mut gathered, mut bare) = (Gathered::default(), Vec::new());
    let (pages, documents) = pages::arrange(found, true, console);
    for document in &documents {
        let reason = anyhow!("it is a document; give each page an image and a transcription");
        gathered.leave_out(&document.path, &reason, console);
    }
    let (imaging, bar) = (
        Imaging::default(),
        console.count_bar("Reading", pages.len()),
    );
    for page in bar.wrap_iter(pages.iter()) {
        let PageFiles {
            image,
            ocr,
            transcript,
            ..
        } = &page.files;
        let boxed = ocr.clone().map(Transcription::Boxed);
        let Some(transcription) = boxed.or(transcript.clone().map(Transcription::Typed)) else {
            bare.push(image);
            continue;
        };
        let added = async {
            let bytes = read_within(image, IMAGE_BYTES)?;
            let frame = imaging.frame(bytes.clone()).await?;
            let page = imaging.decode(bytes).await?;
            block_in_place(|| add(lessons, &page, frame, &transcription, console))
        };
        match added.await {
            Ok(()) => gathered.pages += 1,
            Err(error) if matches!(error.downcast_ref(), Some(EngineError::TemporaryFile(_))) => {
                return Err(error);
            }
            Err(error) => gathered.leave_out(image, &error, console),
        }
    }
    if let Some(first) = bare.first() {
        let images = counted(bare.len(), "image");
        console.note(format_args!(
            "Skipped {images} with no transcription, starting with {}",
            first.display()
        ));
    }
    Ok(gathered)
}

fn add(
    lessons: &mut Lessons,
    page: &Raster,
    frame: Frame,
    transcription: &Transcription,
    console: &Console,
) -> anyhow::Result<()> {
    let (picture, stop) = (Picture::new(page.size(), page.samples()), Stop::default());
    match transcription {
        Transcription::Boxed(file) => {
            let lines = lines_of(file, frame).with_context(|| file.display().to_string())?;
            for index in lessons.add_page(picture, &lines, &stop)? {
                let (file, text) = (file.display(), &lines[index].text);
                console.note(format_args!(
                    "warning: {file}: left out a line that is too long for its box: {text:.60}"
                ));
            }
        }
        Transcription::Typed(file) => {
            let text = typed::read(file).with_context(|| file.display().to_string())?;
            typed::report(
                file,
                &lessons.add_transcript(picture, &text, &stop)?,
                console,
            );
        }
    }
    Ok(())
}

/// Boxes that may not lie on the ink would teach the wrong letters, so such a page is refused.
fn lines_of(file: &Path, image: Frame) -> anyhow::Result<Vec<Line<ImageSpace>>> {
    let mut file = formats::read(&read_within(file, OCR_FILE_BYTES)?, MAX_ANNOTATIONS)?;
    let mut page = file.single_page()?;
    if let Some(misfit) = page.fit(image) {
        bail!(misfit);
    }
    let layout = page.on_image(image.upright);
    Ok(layout.lines().cloned().collect())
}

impl Gathered {
    fn leave_out(&mut self, image: &Path, reason: &anyhow::Error, console: &Console) {
        let (image, reason) = (image.display().to_string(), format!("{reason:#}"));
        console.note(format_args!("warning: left out {image}: {reason}"));
        self.left_out.push(LeftOut { image, reason });
    }
}
