//! How a job reads a page: find the lines unless the page has them, transcribe those that are left, commit.
//!
//! Each step that is paid for is checkpointed, so a later attempt does only the rest.

mod checkpoint;
mod commit;
mod progress;
mod reader;
pub(crate) mod scan;

use std::time::Duration;

pub(crate) use checkpoint::Plan;
pub(crate) use commit::{Reading, commit};
use futures::StreamExt;
use progress::Progress;
pub(crate) use reader::{Reader, record_run, stops_the_page};
use scribe_document::page::Page;
use scribe_domain::{ContextSnapshot, Failure, JobId, RunId, WorkspaceId};
use scribe_imaging::Raster;
use scribe_remote::providers::CallError;
use scribe_store::{
    images::{self, Image, Source},
    jobs::{Task, attempts::Claim},
    pages,
};
use tokio::time::{MissedTickBehavior, interval};
use uuid::Uuid;

use crate::{Actors, Error, jobs::AttemptFailure};

/// Finished lines are written in groups, this often. A crash pays again for no more than this much work.
const REPORT_PERIOD: Duration = Duration::from_millis(250);

/// The outside services that a job depends on, as a waiting job shows them.
pub(crate) fn needs(context: &ContextSnapshot, source: &Source) -> Vec<String> {
    [segmenter(context), provider(context)]
        .into_iter()
        .chain(scan::host(source))
        .collect()
}

fn segmenter(context: &ContextSnapshot) -> String {
    format!("segmenter {}", context.models.segmentation_model)
}

fn provider(context: &ContextSnapshot) -> String {
    format!("provider {}", context.models.transcription_provider)
}

fn setback(error: CallError, service: String) -> AttemptFailure {
    AttemptFailure {
        failure: error.failure,
        service: error.outage.then_some(service),
        retry_after: error.retry_after,
    }
}

/// The same in every attempt, so that the audits of all of them name the run that they led to.
pub(crate) fn run_of(workspace: WorkspaceId, job: JobId) -> RunId {
    RunId(Uuid::from_u64_pair(workspace.into(), job.into()))
}

pub(crate) async fn read(actors: &Actors, claim: &Claim) -> Result<Reading, AttemptFailure> {
    let db = actors.store.pool();
    let image = images::get(db, claim.image.workspace, claim.image.image)
        .await?
        .ok_or(Error::NotFound("image"))?;
    let input = pages::history::page_at(db, &actors.site, &image, claim.input_revision).await?;
    let input = input.ok_or(Error::NotFound("revision"))?;
    let run = run_of(claim.image.workspace, claim.job);
    let reader = Reader::new(actors, &image, &claim.context, None, Some(run)).await?;
    let mut attempt = Attempt {
        actors,
        claim,
        image: &image,
        reader: &reader,
        raster: None,
    };
    let progress = attempt.run(&input).await;
    reader.record_audits().await;
    Ok(progress?.into_reading(image.clone(), run, input).await?)
}

struct Attempt<'a> {
    actors: &'a Actors,
    claim: &'a Claim,
    image: &'a Image,
    reader: &'a Reader<'a>,
    /// Loaded when it is first needed, which may be never.
    raster: Option<Raster>,
}

impl<'a> Attempt<'a> {
    async fn run(&mut self, input: &Page) -> Result<Progress<'a>, AttemptFailure> {
        let (actors, claim) = (self.actors, self.claim);
        let mut progress = match checkpoint::load(actors, claim, input).await? {
            Some((plan, finished)) => Progress::resumed(actors, claim, plan, finished),
            None if claim.task != Task::Read => {
                let found = self.reader.segment(&self.raster().await?).await;
                let layout = found.map_err(|error| setback(error, segmenter(&claim.context)))?;
                // A layout that no page can hold would be the same at every attempt.
                let plan = self
                    .reader
                    .plan(layout)
                    .await
                    .map_err(|_| Failure::BadAnswer)?;
                Progress::new(actors, claim, plan)
            }
            None => Progress::new(
                actors,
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
        let raster = self.raster().await?;
        let (context, lines) = (&self.claim.context, progress.waiting().to_vec());
        let at_once = self.actors.registry.lines_at_once(&context.models);
        let shapes = self.reader.shapes(&raster, &lines);
        let mut outcomes = self.reader.transcribe(&raster, &shapes);
        let mut reports = interval(REPORT_PERIOD);
        reports.set_missed_tick_behavior(MissedTickBehavior::Delay);
        progress.report(at_once).await?;
        loop {
            tokio::select! {
                outcome = outcomes.next() => match outcome {
                    None => return Ok(()),
                    Some((_, Err(error))) if stops_the_page(error) => return Err(setback(error, provider(context))),
                    Some((at, outcome)) => progress.finish(at, outcome.map_err(|error| error.failure)),
                },
                _ = reports.tick() => {
                    progress.report(at_once).await?;
                    self.reader.record_audits().await;
                }
            }
        }
    }

    async fn raster(&mut self) -> Result<Raster, AttemptFailure> {
        if let Some(raster) = &self.raster {
            return Ok(raster.clone());
        }
        let raster = scan::load(self.actors, self.image)
            .await
            .map_err(|error| error.setback(&self.image.source))?;
        Ok(self.raster.insert(raster).clone())
    }
}
