//! A job's last transaction: its result merged into the newest revision, the baseline, and the end of the attempt.

use scribe_document::page::{Page, Writer};
use scribe_domain::{Advice, RevisionCause, RunId};
use scribe_store::{
    Limit,
    contexts::checkpoints,
    images::Image,
    jobs::{
        Task,
        attempts::{self, Claim, Ending, Segments},
    },
    pages,
};

use super::record_run;
use crate::{Actors, Error, Result, blocking};

/// Below this confidence, a line is more often wrong than right.
const DOUBTFUL: f32 = 0.6;

/// A job's result, not yet merged with what people did meanwhile.
pub(crate) struct Reading {
    pub(super) image: Image,
    pub(super) run: RunId,
    pub(super) input: Page,
    pub(super) result: Page,
    pub(super) segments: Segments,
}

pub(crate) async fn commit(actors: &Actors, claim: &Claim, reading: Reading) -> Result<()> {
    let Reading {
        image,
        run,
        input,
        result,
        segments,
    } = reading;
    let mut tx = actors.store.transaction(image.key.workspace).await?;
    let newest = pages::lock(&mut tx, &actors.site, &image)
        .await?
        .ok_or(Error::NotFound("image"))?;
    let (baseline, task, started_from) = (result.clone(), claim.task, claim.input_revision);
    let merged = blocking(move || -> Result<_> {
        let page = match task {
            Task::Read | Task::Find => newest.page.merge_job(&input, &result)?,
            Task::Replace => (newest.revision == started_from)
                .then(|| newest.page.with_ocr_of(&result))
                .transpose()?,
        };
        let Some(page) = page else { return Ok(None) };
        Ok(Some((newest.prepare(&page)?, advice(&result))))
    });

    let ending = match merged.await?? {
        None => Ending::Superseded,
        Some((next, advice)) => {
            let cause = if task == Task::Replace {
                RevisionCause::Reprocess
            } else {
                RevisionCause::Job
            };
            let written = pages::commit(&mut tx, next, cause, None).await?;
            let revision = written.ok_or(Error::NotFound("image"))?.revision;
            record_run(actors, &mut tx, &image, run, &baseline, &claim.context).await?;
            Ending::Completed {
                revision,
                segments,
                advice,
            }
        }
    };
    if !attempts::end(&mut tx, claim, ending).await? {
        return Err(Error::lease_lost());
    }
    checkpoints::clear(&mut tx, image.key).await?;
    Ok(tx.commit(Limit::None).await?)
}

fn advice(result: &Page) -> Option<Advice> {
    let mut read = result.lines();
    read.retain(|line| line.written_by != Some(Writer::Person) && !line.text.is_empty());
    let doubtful = read
        .iter()
        .filter(|line| line.confidence.is_some_and(|it| it < DOUBTFUL))
        .count();
    match read.len() {
        0 => Some(Advice::NoTextFound),
        lines => (2 * doubtful > lines).then_some(Advice::MostlyDoubtful),
    }
}
