//! What a file says of who made its text. In doubt it says nothing, since a machine's text is replaced unasked.

use super::{Format, OcrPage, xml::Element};
use crate::marks::{Kind, Mark};

/// How the names of programs that only recognise text begin.
const ENGINES: [&str; 17] = [
    "abbyy",
    "calamari",
    "cuneiform",
    "doctr",
    "easyocr",
    "finereader",
    "gcv2hocr",
    "kraken",
    "loghi",
    "ocrmypdf",
    "ocrop",
    "omnipage",
    "openocr",
    "paddleocr",
    "rapidocr",
    "tesser",
    "textract",
];
/// And of those in which people correct it, which may keep the engine's name in the file.
const EDITORS: [&str; 6] = [
    "aletheia",
    "escriptorium",
    "larex",
    "scribe",
    "transkribus",
    "trp",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::VariantArray)]
pub enum Provenance {
    #[default]
    Unstated,
    /// An engine made it, or nobody has worked on it.
    Machine,
    /// People have begun to correct it.
    InProgress,
    /// They are done, and nobody has checked it.
    Done,
    Checked,
}

impl Provenance {
    pub fn is_peoples(self) -> bool {
        matches!(self, Self::InProgress | Self::Done | Self::Checked)
    }

    /// From the names of all the programs that a file says it has been through.
    pub fn of_software(names: &str) -> Self {
        let names = names.to_lowercase();
        let names_one_of = |programs: &[&str]| {
            let mut words = names.split(|sign: char| !sign.is_alphanumeric());
            words.any(|word| programs.iter().any(|program| word.starts_with(program)))
        };
        if names_one_of(&ENGINES) && !names_one_of(&EDITORS) {
            Self::Machine
        } else {
            Self::Unstated
        }
    }

    /// Only people strike a word out or expand it, whatever status their program gave the page. Names in ALTO are
    /// mostly a machine's.
    pub(super) fn given_marks(self, format: Format, pages: &[OcrPage]) -> Self {
        let is_peoples = |mark: &Mark| match (format, &mark.kind) {
            (Format::Alto, Kind::Person | Kind::Place | Kind::Date | Kind::Own(_)) => false,
            (Format::Alto, _) if self == Self::Machine => false,
            (_, kind) => !kind.is_style(),
        };
        let mut lines = pages.iter().flat_map(|page| page.layout.lines());
        match !self.is_peoples() && lines.any(|line| line.marks.iter().any(is_peoples)) {
            true => Self::InProgress,
            false => self,
        }
    }

    pub(super) fn of_file(format: Format, document: &Element<'_>) -> Self {
        match format {
            Format::Hocr => of_hocr(document),
            Format::Alto => of_alto(document),
            Format::Page => document
                .child("PcGts")
                .and_then(|root| root.child("Metadata"))
                .map_or(Self::Unstated, of_page),
            Format::Text => Self::Unstated,
        }
    }
}

fn of_hocr(document: &Element<'_>) -> Provenance {
    let systems = document.descendants().filter(|element| {
        element.name == "meta"
            && element
                .attribute("name")
                .is_some_and(|name| name == "ocr-system")
    });
    let names: Vec<_> = systems
        .filter_map(|meta| meta.attribute("content"))
        .collect();
    Provenance::of_software(&names.join(" "))
}

fn of_alto(document: &Element<'_>) -> Provenance {
    // The "correction status" means manual correction, but some engines set it too.
    let is_corrected = |element: &Element<'_>| {
        element
            .attribute("CS")
            .is_some_and(|it| it == "1" || it == "true")
    };
    if document.descendants().any(is_corrected) {
        return Provenance::Unstated;
    }
    let software = document
        .descendants()
        .filter(|element| element.name == "softwareName");
    Provenance::of_software(&software.map(Element::text).collect::<Vec<_>>().join(" "))
}

fn of_page(metadata: &Element<'_>) -> Provenance {
    if let Some(status) = metadata
        .child("TranskribusMetadata")
        .and_then(|it| it.attribute("status"))
    {
        return match status.trim().to_uppercase().as_str() {
            "NEW" => Provenance::Machine,
            "IN_PROGRESS" => Provenance::InProgress,
            "DONE" => Provenance::Done,
            "FINAL" | "GT" => Provenance::Checked,
            _ => Provenance::Unstated,
        };
    }
    // Editors keep the creator's name, and set the time of the last change.
    let minute = |name| {
        metadata
            .child(name)
            .map(|time| time.text().trim().chars().take(16).collect::<String>())
    };
    if minute("LastChange").is_some_and(|changed| Some(changed) != minute("Created")) {
        return Provenance::Unstated;
    }
    let steps = metadata
        .all("MetadataItem")
        .filter_map(|step| step.attribute("value"))
        .map(String::from);
    let names: Vec<_> = metadata
        .all("Creator")
        .map(Element::text)
        .chain(steps)
        .collect();
    Provenance::of_software(&names.join(" "))
}
