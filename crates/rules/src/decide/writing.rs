//! What people write and vouch for.

use scribe_document::{metrics::Correction, page::Page};
use scribe_domain::{EventType, JobStatus, PageState, Revision, RevisionCause};
use serde_json::json;

use super::decision::Decision;
use crate::{command::Person, effects::Effect, job::Task, refusal::Refusal};

impl Decision<'_> {
    pub fn write(
        &mut self,
        person: &Person,
        page: Page,
        cause: RevisionCause,
    ) -> Result<(), Refusal> {
        let text = self.facts.text()?;
        if page.is_same_as(&text.page) {
            return Ok(());
        }
        let distance = text
            .baseline
            .as_ref()
            .map(|baseline| Correction::distance(baseline, &page));
        // A note to a colleague changes nothing that anyone has vouched for.
        let is_correction = !page.is_same_but_for_notes(&text.page);
        self.revise_as(person, page, cause).correction_distance = distance;
        let standing = &mut self.effects.standing;
        standing.corrected |= is_correction;
        standing.worked_on = true;
        if is_correction && standing.state != PageState::NeedsReview {
            standing.state = PageState::InProgress;
        }
        self.stop_job(JobStatus::Superseded, |job| job.task == Task::Replace);
        Ok(())
    }

    /// Someone who may not approve can clear a page as blank, but that only hands it in.
    pub fn set_state(
        &mut self,
        person: &Person,
        expected: Revision,
        asked: PageState,
        note: &str,
    ) -> Result<(), Refusal> {
        if (asked == PageState::Approved || !note.is_empty()) && !person.may_approve {
            return Err(Refusal::NotPermitted(
                "a transcriber can hand a page in, but not approve or return it",
            ));
        }
        if matches!(asked, PageState::Untranscribed | PageState::MachineDraft) {
            return Err(Refusal::Impossible(
                "only a model or an import makes a page a draft",
            ));
        }
        let page = &self.text_at(expected)?.page;
        if asked == PageState::Blank {
            let cleared = page.with_ocr_of(&Page::empty(page.canvas()))?;
            if cleared.annotation_count() < page.annotation_count() {
                self.revise_as(person, cleared, RevisionCause::Blank);
            }
        }
        let state = if asked.is_settled() && !person.may_approve {
            PageState::NeedsReview
        } else {
            asked
        };
        (self.effects.standing.state, self.effects.standing.worked_on) = (state, true);
        self.stop_job(JobStatus::Superseded, |job| {
            state.is_vouched_for() || job.task == Task::Replace
        });
        if !note.is_empty() || !self.effects.change_nothing_of(self.facts) {
            self.add(Effect::Review {
                state,
                note: note.to_owned(),
                author: person.author.clone(),
            });
            self.emit(
                EventType::PageReviewed,
                json!({ "state": state, "author": person.author }),
            );
        }
        Ok(())
    }

    pub fn mark_ground_truth(&mut self, expected: Revision, marked: bool) -> Result<(), Refusal> {
        self.facts.require_revision(expected)?;
        if marked {
            self.effects.standing.worked_on = true;
            self.stop_job(JobStatus::Superseded, |_| true);
        }
        if self.facts.ground_truth != marked.then_some(expected) {
            self.add(Effect::GroundTruth { marked });
        }
        Ok(())
    }
}
