//! Typed transcripts, which have no boxes. They are aligned on this machine, and sent as if they were OCR files.

use std::path::Path;

use anyhow::Context;
use scribe_document::formats::{Format, Source};
use scribe_domain::limits::{DOCUMENT_BYTES, MIB};
use scribe_engines::{Aligned, Picture, Stop, Unplaced};
use scribe_imaging::{Imaging, Raster, Scratch};

use crate::{
    cli::{
        client::{
            console::Console,
            files::{self, PageFiles},
        },
        hands, text_file,
    },
    settings::WeightsLocation,
};

/// Gives each page that has a transcript and no OCR file one, in the folder that is answered.
/// A page whose transcript does not fit is a failure, and is left to be transcribed.
pub(super) async fn align_all(
    pages: impl Iterator<Item = &mut PageFiles>,
    model: Option<&Path>,
    console: &Console,
) -> anyhow::Result<Scratch> {
    let base = hands::base(&WeightsLocation::from_environment().folder(None)?, None)?;
    let hand = model.map(|file| hands::open(file, &base)).transpose()?;
    let align = |page: &Raster, transcript: &str| {
        let (picture, stop) = (Picture::new(page.size(), page.samples()), Stop::default());
        let read = match &hand {
            Some((_, hand)) => hand.page(picture, &stop)?,
            None => base.print().page(picture, &stop)?,
        };
        scribe_engines::align(read, transcript)
    };

    let imaging = Imaging::default();
    let bare = pages.filter(|page| page.ocr.is_none());
    let typed: Vec<_> = bare
        .filter_map(|page| Some((page.transcript.clone()?, page)))
        .collect();
    let folder = Scratch::new().context("cannot make a temporary folder")?;
    let bar = console.count_bar("Aligning", typed.len());
    for (index, (file, page)) in typed.into_iter().enumerate() {
        let aligned = async {
            let transcript = read(&file)?;
            let image = files::read(&page.image, DOCUMENT_BYTES as usize).await?;
            let raster = imaging.decode(image).await?;
            anyhow::Ok(tokio::task::block_in_place(|| align(&raster, &transcript))?)
        };
        match aligned.await {
            Ok(Aligned { layout, unplaced }) => {
                report(&file, &unplaced, console);
                // The same files give the same bytes, so a later run sees no change.
                let source = Source {
                    image: "",
                    modified: "1970-01-01T00:00:00Z",
                };
                let ocr = folder.path().join(format!("{index}.page.xml"));
                std::fs::write(&ocr, Format::Page.write(&layout, source))?;
                page.ocr = Some(ocr);
            }
            Err(error) => console.fail(file.display(), error),
        }
        bar.inc(1);
    }
    Ok(folder)
}

pub fn read(file: &Path) -> anyhow::Result<String> {
    text_file::decode(&files::read_within(file, MIB)?)
}

pub fn report(file: &Path, unplaced: &[Unplaced], console: &Console) {
    for Unplaced { number, text } in unplaced {
        console.note(format_args!(
            "warning: {}:{number}: not found on the page: {text}",
            file.display()
        ));
    }
}
