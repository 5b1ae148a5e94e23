//! What search files for a line, beside its text.

use std::collections::HashSet;

use super::{AnnotationKey, Granularity, Item, Page};
use crate::{
    marks,
    search::{Alias, Hints},
};

/// Parts of the types that PAGE, ALTO, hOCR and SegmOnto give to regions and lines outside the running text.
const ASIDES: [&str; 14] = [
    "margin",
    "header",
    "footer",
    "footnote",
    "endnote",
    "pagenumber",
    "catch",
    "signaturemark",
    "caption",
    "runningtitle",
    "numbering",
    "quiremarks",
    "stamp",
    "interlinear",
];

impl Page {
    /// The regions outside the running text.
    pub(super) fn asides(&self) -> HashSet<AnnotationKey> {
        let blocks = self.all(Granularity::Block);
        let asides = blocks.filter(|block| block.kind().is_some_and(|kind| is_aside(&kind)));
        asides.map(|block| block.key).collect()
    }

    /// Gives them for any of its lines.
    pub(super) fn search_hints(&self) -> impl Fn(&Item) -> Hints {
        let asides = self.asides();
        move |line| Hints {
            is_aside: line.parent.is_some_and(|block| asides.contains(&block))
                || line.kind().is_some_and(|kind| is_aside(&kind)),
            ends_in_half: line.halves().at_end(line.text()).is_some(),
            aliases: aliases(line),
            has_mark_values: line.marks().iter().any(|it| it.values().next().is_some()),
        }
    }
}

fn is_aside(kind: &str) -> bool {
    let kind = kind.to_lowercase().replace(['-', '_', ' '], "");
    ASIDES.iter().any(|part| kind.contains(part))
}

/// Everything by which a stretch of the line is found, other than its own letters.
fn aliases(line: &Item) -> Vec<Alias> {
    let halves = line.halves();
    let halves = [halves.at_start(line.text()), halves.at_end(line.text())];
    let respelled = halves
        .into_iter()
        .flatten()
        .filter(|(_, it)| it.read != it.written);
    let respelled = respelled.map(|(range, half)| Alias {
        range,
        text: half.read.clone(),
    });
    let (marks, text) = (line.marks(), line.text());
    let replaced = marks
        .iter()
        .filter(|mark| !mark.continues)
        .filter_map(|mark| {
            Some(Alias {
                text: mark.replacement()?.to_owned(),
                range: marks::bytes(text, mark.start..mark.end),
            })
        });
    respelled.chain(replaced).collect()
}
