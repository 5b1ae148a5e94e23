//! What the file says of itself, as PDF/A wants it.

use moxcms::ColorProfile;
use pdf_writer::{
    Name, Ref, TextStr,
    types::{Direction, OutputIntentSubtype},
    writers::{Catalog, DocumentInfo, PageLabel},
};
use xmp_writer::{LangId, XmpWriter};

use super::{
    file::File,
    language,
    outline::{self, Leaf, one_line},
};
use crate::manifest::{Description, ViewingDirection};

const PRODUCER: &str = "Scribe";

/// All of it must be fit for the public.
pub struct About<'a> {
    pub title: &'a str,
    /// As someone typed it.
    pub language: &'a str,
    /// Of an imported manifest.
    pub description: &'a Description,
}

impl About<'_> {
    /// Answers the catalog and the information dictionary.
    pub(super) fn write(&self, file: &mut File, tree: Ref, leaves: &[Leaf]) -> (Ref, Ref) {
        let (title, language) = (one_line(self.title), language::tag(self.language));
        let mut xmp = XmpWriter::new();
        xmp.title([(None, &*title)])
            .producer(PRODUCER)
            .pdfa_part(2)
            .pdfa_conformance("U");
        if let Some(tag) = &language {
            xmp.language([LangId(tag)]);
        }
        let metadata = file.add(|chunk, id| drop(chunk.metadata(id, xmp.finish(None).as_bytes())));
        let info = file.add(|chunk, id| {
            let mut info = chunk.indirect(id).start::<DocumentInfo<'_>>();
            info.title(TextStr(&title)).producer(TextStr(PRODUCER));
        });
        let srgb = ColorProfile::new_srgb()
            .encode()
            .expect("the library's own profile is sound");
        let srgb = file.add_packed(&srgb, |stream| _ = stream.pair(Name(b"N"), 3));
        let outline = outline::write(file, leaves, &self.description.structures);

        let catalog = file.add(|chunk, id| {
            let mut catalog = chunk.indirect(id).start::<Catalog<'_>>();
            catalog.pages(tree).metadata(metadata);
            if let Some(outline) = outline {
                catalog.outlines(outline);
            }
            if let Some(tag) = &language {
                catalog.lang(TextStr(tag));
            }
            let direction = match self.description.viewing_direction {
                Some(ViewingDirection::RightToLeft) => Direction::R2L,
                _ => Direction::L2R,
            };
            catalog
                .viewer_preferences()
                .display_doc_title(true)
                .direction(direction);
            (catalog.output_intents().push())
                .subtype(OutputIntentSubtype::PDFA)
                .output_condition_identifier(TextStr("sRGB"))
                .dest_output_profile(srgb);
            let mut labels = catalog.insert(Name(b"PageLabels")).dict();
            let mut labels = labels.insert(Name(b"Nums")).array();
            for (index, leaf) in (0..).zip(leaves) {
                labels
                    .item(index)
                    .push()
                    .start::<PageLabel<'_>>()
                    .prefix(TextStr(&leaf.label));
            }
        });
        (catalog, info)
    }
}
