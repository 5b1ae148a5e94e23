//! Which of a job's lines are finished, and telling that to the store and to those who watch.

use std::collections::HashSet;

use scribe_document::page::{self, AnnotationKey, Page, PageLine, Writer};
use scribe_domain::{Event, EventType, Failure};
use scribe_rules::{Claim, Segments};
use scribe_store::{Limit, contexts::checkpoints, jobs::attempts};
use serde_json::json;

use super::{
    checkpoint::{self, Finished, Plan},
    failure::AttemptFailure,
};
use crate::{Error, Result, Services, blocking};

pub(super) struct Progress<'a> {
    services: &'a Services,
    claim: &'a Claim,
    plan: Plan,
    plan_is_saved: bool,
    /// What this attempt has to read, in reading order.
    waiting: Vec<PageLine>,
    /// How many of those have been announced as started.
    started: usize,
    /// With those of earlier attempts, which are the first `resumed`. The first `reported` are in the store.
    finished: Vec<Finished>,
    resumed: usize,
    reported: usize,
    segments: Segments,
}

impl<'a> Progress<'a> {
    pub fn new(services: &'a Services, claim: &'a Claim, plan: Plan) -> Self {
        Self {
            plan_is_saved: false,
            ..Self::resumed(services, claim, plan, Vec::new())
        }
    }

    pub fn resumed(
        services: &'a Services,
        claim: &'a Claim,
        plan: Plan,
        finished: Vec<Finished>,
    ) -> Self {
        let mut waiting = plan.page.lines();
        waiting.retain(|line| line.written_by != Some(Writer::Person));
        let total = waiting.len();
        let known: HashSet<_> = finished.iter().map(|(key, _)| *key).collect();
        waiting.retain(|line| {
            !known.contains(&line.key) && (!plan.text_is_read || line.text.is_empty())
        });
        let failed = finished
            .iter()
            .filter(|(_, outcome)| outcome.is_err())
            .count();
        let [total, completed, failed] =
            [total, total - waiting.len() - failed, failed].map(|count| count as i32);
        let (segments, resumed) = (
            Segments {
                total,
                completed,
                failed,
            },
            finished.len(),
        );
        Self {
            services,
            claim,
            plan,
            plan_is_saved: true,
            waiting,
            started: 0,
            finished,
            resumed,
            reported: resumed,
            segments,
        }
    }

    pub fn waiting(&self) -> &[PageLine] {
        &self.waiting
    }

    /// `at` is the line's place in [`Self::waiting`].
    pub fn finish(&mut self, at: usize, outcome: Result<page::Reading, Failure>) {
        *(if outcome.is_ok() {
            &mut self.segments.completed
        } else {
            &mut self.segments.failed
        }) += 1;
        self.finished.push((self.waiting[at].key, outcome));
    }

    /// Writes what is new in one transaction, behind the attempt's fence. `in_flight` lines are being read now.
    pub async fn report(&mut self, in_flight: usize) -> Result<()> {
        let news = &self.finished[self.reported..];
        let started = (self.finished.len() - self.resumed + in_flight)
            .clamp(self.started, self.waiting.len());
        if news.is_empty() && started == self.started && self.plan_is_saved {
            return Ok(());
        }
        let unread = page::Reading::default();
        let line = |key, reading| {
            self.plan
                .page
                .stored_line_with(key, reading)
                .map(|json| (key, json))
        };
        let begun: Vec<_> = self.waiting[self.started..started]
            .iter()
            .filter_map(|it| line(it.key, &unread))
            .collect();
        let read: Vec<_> = news
            .iter()
            .filter_map(|(key, outcome)| line(*key, outcome.as_ref().ok()?))
            .collect();
        let current = self.waiting[..started]
            .last()
            .filter(|_| in_flight > 0)
            .and_then(|it| line(it.key, &unread));

        let mut tx = self
            .services
            .store
            .transaction(self.claim.image.workspace)
            .await?;
        let [current, last] =
            [current.as_ref(), read.last()].map(|line| line.map(|(_, json)| json.as_str()));
        if !attempts::report(&mut tx, self.claim, self.segments, current, last).await? {
            return Err(Error::LeaseLost);
        }
        if !self.plan_is_saved {
            checkpoints::clear(&mut tx, self.claim.image).await?;
            checkpoints::add(
                &mut tx,
                self.claim.image,
                self.claim.job,
                &self.plan.to_checkpoint(),
            )
            .await?;
        }
        // A line whose failure may pass is left for the next attempt.
        let settled: Vec<_> = news
            .iter()
            .filter(|(_, it)| !it.as_ref().is_err_and(|it| it.is_transient()))
            .collect();
        if !settled.is_empty() {
            checkpoint::save_lines(&mut tx, self.claim, &settled).await?;
        }
        for (kind, lines) in [
            (EventType::TaskStarted, begun),
            (EventType::TaskCompleted, read),
        ] {
            lines
                .into_iter()
                .for_each(|(key, json)| tx.emit(self.event(kind, key, json)));
        }
        tx.commit(Limit::None).await?;
        (self.plan_is_saved, self.started, self.reported) = (true, started, self.finished.len());
        Ok(())
    }

    fn event(&self, kind: EventType, line: AnnotationKey, json: String) -> Event {
        let data = json!({
            "jobId": self.claim.job,
            "attemptNumber": self.claim.attempt,
            "annotationId": line,
            "annotationJson": json,
            "totalSegments": self.segments.total,
            "completedSegments": self.segments.completed,
            "failedSegments": self.segments.failed,
        });
        Event::image(kind, self.claim.image, self.claim.input_revision, data)
    }

    /// Whether the job should complete with what it has. Lines that are all blank are a result, not a failure.
    pub fn verdict(&self) -> Result<(), AttemptFailure> {
        let failures = || {
            self.finished
                .iter()
                .filter_map(|(_, outcome)| outcome.as_ref().err().copied())
        };
        let worth_retrying =
            failures().find(|it| it.is_transient() && self.claim.attempt < self.claim.max_attempts);
        let nothing_read =
            failures().find(|&it| it != Failure::BlankAnswer && self.segments.completed == 0);
        worth_retrying
            .or(nothing_read)
            .map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// The plan's page with what was read, and the model's output alone.
    pub async fn into_pages(self) -> Result<(Page, Page, Segments)> {
        let Self {
            plan,
            finished,
            segments,
            ..
        } = self;
        let readings: Vec<_> = finished
            .into_iter()
            .filter_map(|(key, outcome)| Some((key, outcome.ok()?)))
            .collect();
        blocking(move || {
            let result = plan.page.with_readings(readings.clone())?;
            let own = if plan.text_is_read {
                result.clone()
            } else {
                plan.page.unread().with_readings(readings)?
            };
            Ok((result, own, segments))
        })
        .await?
    }
}
