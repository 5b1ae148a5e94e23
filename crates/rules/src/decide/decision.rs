//! The steps that rules are made of.

use scribe_document::page::Page;
use scribe_domain::{Author, Event, EventType, JobStatus, Revision, RevisionCause};
use serde_json::{Value, json};

use crate::{
    command::Person,
    effects::{Effect, Effects, NewRevision},
    facts::{PageFacts, Text},
    job::{JobOrder, LatestJob, Mandate, NewJob, Task},
    refusal::Refusal,
};

/// The effects so far of one command.
pub(super) struct Decision<'a> {
    pub facts: &'a PageFacts,
    pub effects: Effects,
}

impl<'a> Decision<'a> {
    pub fn about(facts: &'a PageFacts) -> Self {
        Self {
            facts,
            effects: Effects::none(facts),
        }
    }

    pub fn text_at(&self, expected: Revision) -> Result<&'a Text, Refusal> {
        self.facts.require_revision(expected)?;
        self.facts.text()
    }

    /// The page's revision, counting one that this decision makes.
    pub fn revision(&self) -> Revision {
        self.effects
            .revision
            .as_ref()
            .map_or(self.facts.revision, |new| new.number)
    }

    pub fn add(&mut self, effect: Effect) {
        self.effects.others.push(effect);
    }

    pub fn revise(
        &mut self,
        page: Page,
        cause: RevisionCause,
        author: Option<&Author>,
    ) -> &mut NewRevision {
        let (number, author) = (self.facts.revision.next(), author.cloned());
        self.effects.revision.insert(NewRevision {
            number,
            page,
            cause,
            author,
            correction_distance: None,
        })
    }

    /// A person's revision, which open editors hear of.
    pub fn revise_as(
        &mut self,
        person: &Person,
        page: Page,
        cause: RevisionCause,
    ) -> &mut NewRevision {
        let data = json!({ "author": person.author });
        self.add(Effect::Emit(Event::image(
            EventType::Saved,
            self.facts.image.key,
            self.facts.revision.next(),
            data,
        )));
        self.revise(page, cause, Some(&person.author))
    }

    pub fn emit(&mut self, kind: EventType, data: Value) {
        self.add(Effect::Emit(Event::image(
            kind,
            self.facts.image.key,
            self.revision(),
            data,
        )));
    }

    /// `what` is one of the words in docs/programmer/events.md.
    pub fn tell_item(&mut self, person: &Person, what: &str) {
        let key = self.facts.image.key;
        self.add(Effect::Emit(Event::item_changed(
            key.item,
            what,
            Some(key.image),
            &person.author,
        )));
    }

    /// Stops the active job, if there is one and it is `unwanted`.
    pub fn stop_job(&mut self, status: JobStatus, unwanted: impl FnOnce(&LatestJob) -> bool) {
        if let Some(job) = self.facts.active_job().filter(|job| unwanted(job)) {
            self.add(Effect::StopJob(job.id, status));
        }
    }

    /// Queues a job in place of the active one, unless that one does the same.
    pub fn start_job(&mut self, job: NewJob) -> Result<(), Refusal> {
        self.facts.may_be_read(job.order.in_house)?;
        let reaches = |mandate| self.effects.standing.yields_to(mandate).is_ok();
        let does_the_same = self.facts.active_job().is_some_and(|active| {
            (&active.order.context, active.input_revision)
                == (&job.order.context, job.input_revision)
                && (active.task == Task::Replace) == (job.task == Task::Replace)
                && reaches(active.mandate) == reaches(job.mandate)
        });
        if !does_the_same {
            self.stop_job(JobStatus::Superseded, |_| true);
            self.add(Effect::StartJob(job));
        }
        Ok(())
    }

    /// A job that starts from the page as this decision leaves it.
    pub fn job(&self, order: &JobOrder, task: Task, mandate: Mandate) -> NewJob {
        NewJob {
            order: order.clone(),
            task,
            mandate,
            input_revision: self.revision(),
            checkpoint: None,
        }
    }
}
