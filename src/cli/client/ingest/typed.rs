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
        hands,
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
    let bytes = files::read_within(file, MIB)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(
        !is_damaged,
        "the transcript is not UTF-8 text; save it as UTF-8"
    );
    Ok(text.into_owned())
}

pub fn report(file: &Path, unplaced: &[Unplaced], console: &Console) {
    for Unplaced { number, text } in unplaced {
        console.note(format_args!(
            "warning: {}:{number}: not found on the page: {text}",
            file.display()
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_is_read_as_notepad_saves_it_or_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let saved_as = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            read(file.path()).map_err(|error| error.to_string())
        };

        assert_eq!(saved_as(b"\xEF\xBB\xBF\xC3\xA9t").unwrap(), "ét");
        assert_eq!(saved_as(b"\xFF\xFE\xE9\0t\0").unwrap(), "ét");
        assert!(saved_as(b"\xE9t").unwrap_err().contains("UTF-8"));
    }
}
