//! What leaves the workspace, and what is held back.

use std::collections::HashMap;

use scribe_domain::{Event, EventType, ImageId, JobStatus, Revision};
use serde_json::json;

use super::decision::Decision;
use crate::{command::Person, effects::Effect, refusal::Refusal};

impl Decision<'_> {
    /// A repeat changes nothing, also after the draft has moved on.
    pub fn publish(&mut self, expected: Revision) -> Result<(), Refusal> {
        if self.facts.is_held_back() {
            return Err(Refusal::Withheld);
        }
        if self.facts.published != Some(expected) {
            self.facts.require_revision(expected)?;
            self.add(Effect::Publish);
        }
        Ok(())
    }

    pub fn publish_with_item(
        &mut self,
        seen: &HashMap<ImageId, Revision>,
        approved_only: bool,
    ) -> Result<(), Refusal> {
        if !seen.is_empty() {
            self.facts.require_revision(
                *seen
                    .get(&self.facts.image.key.image)
                    .ok_or(Refusal::NotMeant)?,
            )?;
        }
        // A page that a reviewer has found fault with is published only when it is named.
        let needs_approval = approved_only || self.facts.is_returned && seen.is_empty();
        if needs_approval && !self.facts.standing.state.is_settled() && !self.facts.is_held_back() {
            return Err(Refusal::Unapproved);
        }
        self.publish(self.facts.revision)
    }

    pub fn unpublish(&mut self, person: &Person) {
        if let Some(revision) = self.facts.published {
            let data = json!({ "author": person.author });
            self.add(Effect::Withdraw);
            self.add(Effect::Emit(Event::image(
                EventType::Unpublished,
                self.facts.image.key,
                revision,
                data,
            )));
        }
    }

    pub fn withhold(&mut self, person: &Person, reason: Option<&str>) {
        if let Some(reason) = reason {
            self.add(Effect::Withholding(Some((
                reason.to_owned(),
                person.author.clone(),
            ))));
            self.hold_back(person);
            self.tell_item(person, "withheld");
        } else if self.facts.is_withheld {
            self.add(Effect::Withholding(None));
            self.tell_item(person, "released");
        }
    }

    /// The job is cancelled, so that a retry finds it once the withholding is lifted.
    pub fn hold_back(&mut self, person: &Person) {
        self.stop_job(JobStatus::Canceled, |job| !job.order.in_house);
        self.unpublish(person);
    }
}
