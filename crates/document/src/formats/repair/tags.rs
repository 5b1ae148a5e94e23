//! The tags of a file that a page cannot hold.

use super::{Repairs, kind};
use crate::marks::{self, Mark};

/// A file chooses its tags' names, so only this many are named in warnings.
const MAX_NAMED_TAGS: usize = 20;

impl Repairs {
    pub fn dropped_tag(&mut self, name: &str, cause: &str) {
        let name = kind(name).unwrap_or_default();
        if self.dropped_tags.len() < MAX_NAMED_TAGS {
            self.dropped_tags.insert(name.clone());
        }
        let message = match self.dropped_tags.contains(&name) {
            true => format!("the tag `{name}` was left out, as {cause}"),
            false => "a tag of yet another name was left out".into(),
        };
        self.warnings.add(message, self.finished_pages + 1);
    }

    /// Those that a page can hold, moved from the text that the file has to the one that is kept.
    pub(super) fn marks(&mut self, mut marks: Vec<Mark>, given: &str, kept: &str) -> Vec<Mark> {
        let length = given.chars().count();
        marks.retain(|mark| {
            let checked = mark.check(length);
            checked
                .map_err(|cause| self.dropped_tag(mark.kind.as_ref(), &cause))
                .is_ok()
        });
        let is_crowded = marks.len() > marks::MAX_MARKS;
        marks.truncate(marks::MAX_MARKS);
        let mut marks = marks::follow(&marks::sorted(marks), given, kept);
        if is_crowded || marks::check(&marks, kept).is_err() {
            self.warn_of_crowded_line();
            let mut ends = Vec::new();
            marks.retain(|mark| {
                ends.retain(|&end| end > mark.start);
                let has_room = ends.len() < marks::MAX_DEPTH;
                ends.extend(has_room.then_some(mark.end));
                has_room
            });
        }
        marks
    }

    pub fn warn_of_crowded_line(&mut self) {
        self.warn("a line had more tags than one can hold, so some were left out");
    }
}
