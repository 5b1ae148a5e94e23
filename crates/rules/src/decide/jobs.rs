//! What models may do to a page: decided when a job is queued, and again when it commits.

use std::collections::HashMap;

use scribe_document::page::{Overwrite, Page, Writer};
use scribe_domain::{
    Advice, ContextId, EventType, JobId, JobStatus, PageState, Revision, RevisionCause, TextOrigin,
};
use serde_json::json;

use super::decision::Decision;
use crate::{
    command::{FoundLines, JobResult, Person},
    effects::Effect,
    facts::Standing,
    job::{Claim, Ending, JobOrder, LatestJob, Mandate, NewJob, Task},
    refusal::Refusal,
};

/// Below this confidence, a line is more often wrong than right.
const DOUBTFUL: f32 = 0.6;

impl Decision<'_> {
    pub fn transcribe(&mut self, order: &JobOrder) -> Result<(), Refusal> {
        if self.facts.standing.state.is_vouched_for() {
            return Err(Refusal::VouchedFor);
        }
        let task = if self.facts.text()?.page.has_lines() {
            Task::Read
        } else {
            Task::Find
        };
        self.start_job(self.job(order, task, Mandate::Page))
    }

    pub fn reprocess(
        &mut self,
        person: &Person,
        expected: Revision,
        lines: &FoundLines,
        order: &JobOrder,
    ) -> Result<(), Refusal> {
        let page = self
            .text_at(expected)?
            .page
            .with_ocr_of(&lines.baseline.page)?;
        let state = self.facts.standing.state;
        if state.is_vouched_for() && state != lines.state_seen {
            return Err(Refusal::VouchedFor);
        }
        let annotations = page.annotation_count();
        self.revise(page, RevisionCause::Reprocess, Some(&person.author));
        self.become_a_draft();
        self.add(Effect::Baseline(lines.baseline.clone()));
        self.start_job(NewJob {
            checkpoint: lines.checkpoint.clone(),
            ..self.job(order, Task::Read, Mandate::Page)
        })?;
        self.emit(
            EventType::Reprocessed,
            json!({ "annotationCount": annotations, "canonicalRevision": self.revision() }),
        );
        Ok(())
    }

    pub fn read_again(&mut self, order: &JobOrder, mandate: Mandate) -> Result<(), Refusal> {
        self.facts.standing.yields_to(mandate)?;
        self.start_job(self.job(order, Task::Replace, mandate))
    }

    pub fn retry(&mut self, orders: &HashMap<ContextId, JobOrder>) -> Result<(), Refusal> {
        let ended =
            |job: &&LatestJob| matches!(job.status, JobStatus::Failed | JobStatus::Canceled);
        let job = self
            .facts
            .job
            .as_ref()
            .filter(ended)
            .ok_or(Refusal::NotMeant)?;
        let order = orders.get(&job.order.context.id).ok_or(Refusal::NotMeant)?;
        let input_revision = self.start_again(job)?;
        self.start_job(NewJob {
            input_revision,
            ..self.job(order, job.task, Mandate::Drafts)
        })
    }

    pub fn resume(&mut self, attempts: i32) -> Result<(), Refusal> {
        let job = self
            .facts
            .job
            .as_ref()
            .filter(|job| job.status == JobStatus::Failed)
            .ok_or(Refusal::NotMeant)?;
        let input_revision = self.start_again(job)?;
        self.facts.may_be_read(job.order.in_house)?;
        self.add(Effect::ResumeJob {
            job: job.id,
            attempts,
            input_revision,
        });
        Ok(())
    }

    /// The revision from which an ended job may be tried again. Whatever it was first allowed to replace, nobody has
    /// looked at the page this time, so it gets only the mandate for drafts.
    fn start_again(&self, job: &LatestJob) -> Result<Revision, Refusal> {
        let standing = &self.facts.standing;
        match (job.task, standing.yields_to(Mandate::Drafts)) {
            (Task::Replace, verdict) => verdict.map(|()| self.facts.revision),
            _ if standing.state.is_vouched_for() => Err(Refusal::Edited),
            (_, Err(refusal))
                if matches!(
                    standing.origin,
                    TextOrigin::ImportedUnknown | TextOrigin::ImportedWork
                ) =>
            {
                Err(refusal)
            }
            // The page has been given a file's lines since, and needs no others.
            (Task::Find, _)
                if standing.origin == TextOrigin::ImportedDraft
                    && job.input_revision != self.facts.revision =>
            {
                Err(Refusal::NotMeant)
            }
            // From where it began, so that lines which people have deleted since stay away.
            _ => Ok(job.input_revision),
        }
    }

    pub fn cancel_job(&mut self, id: JobId) {
        self.stop_job(JobStatus::Canceled, |job| job.id == id);
    }

    pub fn commit_job(&mut self, claim: &Claim, job: &JobResult) -> Result<(), Refusal> {
        let (standing, newest) = (&self.facts.standing, &self.facts.text()?.page);
        let may_replace = standing.yields_to(claim.mandate).is_ok();
        let page = match claim.task {
            Task::Replace if may_replace && self.facts.revision == claim.input_revision => {
                Some(newest.with_ocr_of(&job.result)?)
            }
            Task::Read | Task::Find if !standing.state.is_vouched_for() => {
                let overwrite = if may_replace {
                    Overwrite::Drafts
                } else {
                    Overwrite::OnlyEmpty
                };
                newest.merge_job(&job.input, &job.result, overwrite)?
            }
            _ => None,
        };
        let ending = match page {
            None => Ending::Superseded,
            Some(page) => {
                if claim.task == Task::Replace {
                    self.revise(page, RevisionCause::Reprocess, None);
                    self.become_a_draft();
                } else {
                    if may_replace
                        && standing.origin != TextOrigin::ImportedWork
                        && !page.has_lines_by(Writer::Import)
                    {
                        self.effects.standing.origin = TextOrigin::Scribe;
                    }
                    if standing.state == PageState::Untranscribed {
                        self.effects.standing.state = PageState::MachineDraft;
                    }
                    self.revise(page, RevisionCause::Job, None);
                }
                self.add(Effect::Baseline(job.baseline.clone()));
                Ending::Completed {
                    revision: self.revision(),
                    segments: job.segments,
                    advice: advice(&job.baseline.page),
                }
            }
        };
        self.add(Effect::EndAttempt(Box::new(claim.clone()), ending));
        Ok(())
    }

    /// The digest stays, so that the file which the page came with does not count as changed.
    fn become_a_draft(&mut self) {
        let ocr_sha256 = self.effects.standing.ocr_sha256.take();
        self.effects.standing = Standing {
            state: PageState::MachineDraft,
            ocr_sha256,
            ..Standing::NEW
        };
    }
}

fn advice(baseline: &Page) -> Option<Advice> {
    let mut read = baseline.lines();
    read.retain(|line| !line.text.is_empty());
    let doubtful = read
        .iter()
        .filter(|line| line.confidence.is_some_and(|it| it < DOUBTFUL))
        .count();
    match read.len() {
        0 => Some(Advice::NoTextFound),
        lines => (2 * doubtful > lines).then_some(Advice::MostlyDoubtful),
    }
}
