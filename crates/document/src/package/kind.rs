//! What a file is to a package.

use std::io::{self, Read};

use encoding_rs::UTF_8;
use quick_xml::{Reader, events::Event};
use scribe_domain::limits::METS_BYTES;

use crate::{
    file_names::has_extension,
    formats::{
        Format,
        mets::{self, Mets, MetsError},
    },
};

const HEAD_BYTES: u64 = 64 << 10;
const HOCR_CLASSES: [&str; 3] = ["ocr_page", "ocr_line", "ocrx_word"];

#[derive(Debug)]
pub enum Kind {
    Image,
    /// Too large to be sent as it is, so a smaller copy beside it is preferred.
    LargeImage,
    /// It may have several pages.
    Document,
    Ocr(Format),
    /// Text without boxes.
    Transcript,
    Mets(Result<Mets, MetsError>),
    Other,
}

impl Kind {
    /// For a file that is no scan. A catalogue record may have the name of an OCR file, so the contents decide. A
    /// damaged file counts as OCR, so that its refusal is heard.
    pub fn of_text(name: &str, mut file: impl Read) -> io::Result<Self> {
        if has_extension(name, &["txt"]) {
            return Ok(Self::Transcript);
        } else if !has_extension(name, &["xml", "hocr", "html", "xhtml", "mets"]) {
            return Ok(Self::Other);
        }
        let mut bytes = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let head = UTF_8.decode(&bytes).0.into_owned();
        let is_hocr =
            has_extension(name, &["hocr"]) || HOCR_CLASSES.iter().any(|class| head.contains(class));
        Ok(match root_of(&head).as_deref() {
            Some("PcGts") => Self::Ocr(Format::Page),
            Some("alto") => Self::Ocr(Format::Alto),
            Some("mets") => {
                file.take(METS_BYTES as u64).read_to_end(&mut bytes)?;
                Self::Mets(mets::read(&bytes))
            }
            _ if is_hocr => Self::Ocr(Format::Hocr),
            None if head
                .trim_start()
                .chars()
                .next()
                .is_none_or(|first| first == '<') =>
            {
                Self::Ocr(Format::Hocr)
            }
            _ => Self::Other,
        })
    }

    pub(super) fn is_scan(&self) -> bool {
        matches!(self, Self::Image | Self::LargeImage | Self::Document)
    }
}

fn root_of(head: &str) -> Option<String> {
    let mut reader = Reader::from_str(head);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return tag.name().0.rsplit(':').next().map(str::to_owned);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}
