//! A baseline holds one model's output and nothing else. A model is not asked for lines that people wrote, so there
//! they are empty, still marked as a person's, and left out of every comparison.

use super::{Granularity, Page, Writer, annotation::Item};

impl Page {
    /// The regions and lines, with no text.
    pub fn unread(&self) -> Self {
        let emptied = |item: &Item| match item.granularity? {
            Granularity::Block => Some(item.clone()),
            Granularity::Line => {
                let person = item.written_by().filter(|&writer| writer == Writer::Person);
                Some(
                    item.edit()
                        .marks(&[])
                        .without_notes()
                        .text("")
                        .confidence(None)
                        .written_by(person)
                        .finish(),
                )
            }
            _ => None,
        };
        self.with_items(self.items.iter().filter_map(emptied))
    }

    pub fn has_lines_by(&self, writer: Writer) -> bool {
        self.all(Granularity::Line)
            .any(|line| line.written_by() == Some(writer))
    }

    /// Without the lines that the model of `baseline` was not asked for.
    pub(crate) fn asked_of(&self, baseline: &Self) -> Self {
        if !baseline.has_lines_by(Writer::Person) {
            return self.clone();
        }
        let is_unasked = |key| {
            baseline
                .line(key)
                .is_some_and(|line| line.written_by() == Some(Writer::Person))
        };
        let asked = self
            .items
            .iter()
            .filter(|item| !is_unasked(item.key) && !item.parent.is_some_and(is_unasked));
        self.with_items(asked.cloned())
    }
}
