//! All that the rules know of a page.

use scribe_document::{geometry::Rotation, page::Page};
use scribe_domain::{PageState, Revision, TextOrigin};

use crate::{
    image::Image,
    job::{LatestJob, Mandate},
    refusal::Refusal,
};

#[derive(Clone, Debug)]
pub struct PageFacts {
    pub image: Image,
    /// 0 while the page arrives.
    pub revision: Revision,
    pub standing: Standing,
    /// By itself.
    pub is_withheld: bool,
    pub item_is_withheld: bool,
    /// It has a reviewer's note, which stays until it is approved.
    pub is_returned: bool,
    pub published: Option<Revision>,
    pub ground_truth: Option<Revision>,
    pub job: Option<LatestJob>,
    /// Only a command about this one page has it.
    pub text: Option<Text>,
}

/// How far a page has come, and whose its text is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub state: PageState,
    pub origin: TextOrigin,
    /// Whether a person has saved it in Scribe since its text was last replaced.
    pub corrected: bool,
    /// The same, or set its state, or marked it as ground truth.
    pub worked_on: bool,
    /// Of the last OCR file that it was given.
    pub ocr_sha256: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Text {
    /// Each line says who wrote it.
    pub page: Page,
    /// The lines of the current baseline.
    pub baseline: Option<Page>,
}

impl Standing {
    pub const NEW: Self = Self {
        state: PageState::Untranscribed,
        origin: TextOrigin::Scribe,
        corrected: false,
        worked_on: false,
        ocr_sha256: None,
    };

    /// Whether `mandate` is enough to replace the page's text.
    pub(crate) fn yields_to(&self, mandate: Mandate) -> Result<(), Refusal> {
        if mandate < Mandate::Edited && (self.worked_on || self.origin == TextOrigin::ImportedWork)
        {
            Err(Refusal::Edited)
        } else if mandate < Mandate::Page && self.origin == TextOrigin::ImportedUnknown {
            Err(Refusal::MayBeEdited)
        } else {
            Ok(())
        }
    }
}

/// The public checks are for asking before expensive work. The command that follows makes them again.
impl PageFacts {
    pub fn require_revision(&self, expected: Revision) -> Result<(), Refusal> {
        Refusal::unless_current(expected, self.revision)
    }

    pub fn may_be_read(&self, in_house: bool) -> Result<(), Refusal> {
        if self.is_held_back() && !in_house {
            Err(Refusal::WithheldFromModel)
        } else {
            Ok(())
        }
    }

    pub fn may_get_a_file(
        &self,
        expected: Revision,
        turn: Option<Rotation>,
    ) -> Result<(), Refusal> {
        if self.image.canvas_uri.is_some() {
            return Err(Refusal::Impossible(
                "this Canvas belongs to an imported manifest, and so does its image",
            ));
        }
        if turn.is_none() && self.image.turn != Rotation::NONE {
            return Err(Refusal::Impossible(
                "this page has been turned; say with keep_turn or quarter_turns whether the new file needs the same turn",
            ));
        }
        self.require_revision(expected)
    }

    pub fn active_job(&self) -> Option<&LatestJob> {
        self.job.as_ref().filter(|job| job.status.is_active())
    }

    /// Withheld by itself, or with its item.
    pub(crate) fn is_held_back(&self) -> bool {
        self.is_withheld || self.item_is_withheld
    }

    pub(crate) fn text(&self) -> Result<&Text, Refusal> {
        self.text.as_ref().ok_or(Refusal::Impossible(
            "this can only be asked of one page at a time",
        ))
    }
}
