//! How a job reads a page: find the lines unless the page has them, transcribe those that are left.
//!
//! Each step that is paid for is checkpointed, so a later attempt does only the rest.

mod checkpoint;
mod failure;
mod progress;
mod reader;
pub(crate) mod scan;

use std::time::Duration;

use checkpoint::Plan;
pub(crate) use failure::{AttemptFailure, Blame};
use futures::StreamExt;
use progress::Progress;
pub(crate) use reader::{Reader, scaled, stops_the_page};
use scribe_document::page::Page;
use scribe_domain::{Failure, JobId, RunId, WorkspaceId};
use scribe_imaging::Scan;
use scribe_rules::{Claim, Image, JobResult, Task};
use scribe_store::{
    images,
    jobs::outages::{provider, segmenter},
    ledger, pages,
};
use tokio::time::{MissedTickBehavior, interval};
use uuid::Uuid;

use crate::{Error, Services};

/// Finished lines are written in groups, this often. A crash pays again for no more than this much work.
const REPORT_PERIOD: Duration = Duration::from_millis(250);

/// The same in every attempt, so that the audits of all of them name the run that they led to.
pub(crate) fn run_of(workspace: WorkspaceId, job: JobId) -> RunId {
    RunId(Uuid::from_u64_pair(workspace.into(), job.into()))
}

pub(crate) async fn read(services: &Services, claim: &Claim) -> Result<JobResult, AttemptFailure> {
    let db = services.store.pool();
    // The commit would be refused, so no model is paid.
    if ledger::balance(db, claim.image.workspace)
        .await?
        .used
        .database_bytes
        >= services.store.quotas().workspace.database_bytes
    {
        return Err(Failure::NoRoom.into());
    }
    let image = images::get(db, claim.image.workspace, claim.image.image)
        .await?
        .ok_or(Error::NotFound("image"))?;
    let input = pages::history::page_at(db, &services.site, &image, claim.input_revision).await?;
    let input = input.ok_or(Error::NotFound("revision"))?;
    let run = run_of(claim.image.workspace, claim.job);
    let reader = Reader::new(services, &image, &claim.context, None, Some(run)).await?;
    let mut attempt = Attempt {
        services,
        claim,
        image: &image,
        reader: &reader,
        scan: None,
    };
    let progress = attempt.run(&input).await;
    reader.record_audits().await;
    let (result, own, segments) = progress?.into_pages().await?;
    Ok(JobResult {
        input,
        result,
        baseline: reader.baseline(run, own),
        segments,
    })
}

struct Attempt<'a> {
    services: &'a Services,
    claim: &'a Claim,
    image: &'a Image,
    reader: &'a Reader<'a>,
    /// Loaded when it is first needed, which may be never.
    scan: Option<Scan>,
}

impl<'a> Attempt<'a> {
    async fn run(&mut self, input: &Page) -> Result<Progress<'a>, AttemptFailure> {
        let (services, claim) = (self.services, self.claim);
        let mut progress = match checkpoint::load(services, claim, input).await? {
            Some((plan, finished)) => Progress::resumed(services, claim, plan, finished),
            None if claim.task != Task::Read => {
                let found = self.reader.segment(&self.scan_to_segment().await?).await;
                let layout = found
                    .map_err(|error| AttemptFailure::of_call(error, segmenter(&claim.context)))?;
                // A layout that no page can hold would be the same at every attempt.
                let plan = self
                    .reader
                    .plan(layout)
                    .await
                    .map_err(|_| Failure::BadAnswer)?;
                Progress::new(services, claim, plan)
            }
            None => Progress::new(
                services,
                claim,
                Plan {
                    page: input.clone(),
                    text_is_read: false,
                },
            ),
        };
        if !progress.waiting().is_empty() {
            let outcome = self.transcribe(&mut progress).await;
            progress.report(0).await?;
            outcome?;
        }
        progress.verdict().map(|()| progress)
    }

    async fn transcribe(&mut self, progress: &mut Progress<'_>) -> Result<(), AttemptFailure> {
        let scan = self.scan().await?;
        let (context, lines) = (&self.claim.context, progress.waiting().to_vec());
        let at_once = self.services.registry.lines_at_once(&context.models);
        let shapes = self.reader.shapes(&scan, &lines);
        let mut outcomes = self.reader.transcribe(&scan, &shapes);
        let mut reports = interval(REPORT_PERIOD);
        reports.set_missed_tick_behavior(MissedTickBehavior::Delay);
        progress.report(at_once).await?;
        loop {
            tokio::select! {
                outcome = outcomes.next() => match outcome {
                    None => return Ok(()),
                    Some((_, Err(error))) if stops_the_page(error) => return Err(AttemptFailure::of_call(error, provider(context))),
                    Some((at, outcome)) => progress.finish(at, outcome.map_err(|error| error.failure)),
                },
                _ = reports.tick() => {
                    progress.report(at_once).await?;
                    self.reader.record_audits().await;
                }
            }
        }
    }

    async fn scan_to_segment(&mut self) -> Result<Scan, AttemptFailure> {
        match self.reader.unmeasured_scan().await {
            Ok(Some(scan)) => Ok(scan),
            Ok(None) => self.scan().await,
            Err(error) => Err(error.of_attempt(&self.image.source)),
        }
    }

    async fn scan(&mut self) -> Result<Scan, AttemptFailure> {
        if let Some(scan) = &self.scan {
            return Ok(scan.clone());
        }
        let scan = self
            .reader
            .scan()
            .await
            .map_err(|error| error.of_attempt(&self.image.source))?;
        Ok(self.scan.insert(scan).clone())
    }
}
