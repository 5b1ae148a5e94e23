//! What a page says about its text: who has checked it, and which revisions have been public.

use chrono::{DateTime, Utc};
use maud::{Markup, html};
use scribe_document::presentation::Passage;
use scribe_domain::{ImageId, Revision, TextStatus};

use crate::{
    record::Record,
    wording::{day, linked},
};

/// Older ones stay readable at their addresses.
const LISTED_REVISIONS: usize = 20;

#[derive(Clone, Copy)]
pub struct Publication {
    pub revision: Revision,
    pub published_at: DateTime<Utc>,
    pub status: TextStatus,
    /// The public has been given another scan since.
    pub scan_is_replaced: bool,
}

impl Publication {
    pub(super) fn status(&self, has_no_text: bool) -> Markup {
        let (name, explanation) = match self.status {
            TextStatus::Checked if has_no_text => {
                ("Checked by people.", "There is no text on this page.")
            }
            _ if has_no_text => ("Not transcribed.", "This page has no text yet."),
            TextStatus::Checked => ("Checked by people.", ""),
            TextStatus::Corrected => (
                "Partly checked.",
                "People have worked on this text, but it has not been approved.",
            ),
            TextStatus::Draft => (
                "Machine draft.",
                "Nobody has checked this text against the scan.",
            ),
            TextStatus::Unknown => (
                "Possibly a machine draft.",
                "It is not known whether anyone has checked this text.",
            ),
        };
        html! { p class={ "status " (self.status.as_str()) } { strong { (name) } " " (explanation) } }
    }

    pub(super) fn superseded(&self, newest: Passage) -> Markup {
        html! {
            p.notice.superseded {
                "This is the text as it was published on " (day(self.published_at)) ". "
                @if self.scan_is_replaced { "The scan has been replaced since. " }
                a href=(newest) { "Read the newest revision" }
            }
        }
    }
}

pub(super) fn history(all: &[Publication], shown: &Publication, image: ImageId) -> Markup {
    html! {
        h2.rubric { @if all.len() > 1 { "Revisions" } @else { "Revision" } }
        ul {
            @for it in all.iter().take(LISTED_REVISIONS) {
                @let address = Passage { revision: Some(it.revision), ..image.into() };
                li {
                    @if it.revision == shown.revision {
                        "Revision " (it.revision)
                    } @else {
                        a href=(address) { "Revision " (it.revision) }
                    }
                    ", published " (day(it.published_at))
                }
            }
        }
    }
}

/// What must be said wherever the item is shown.
pub(super) fn terms(record: &Record) -> Markup {
    let credit = record
        .credit
        .as_ref()
        .map(|(label, value)| (label.as_str(), value.as_str()));
    html! {
        @for (label, value) in record.values("rights").map(|it| ("Rights", it)).chain(credit) {
            h2.rubric { bdi { (label) } }
            p dir="auto" { (linked(value)) }
        }
    }
}
