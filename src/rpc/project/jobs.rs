use futures::Stream;
use scribe_actors::{
    pages::{Mandate, Tally},
    project::{Comparison, Reprocess},
};
use scribe_domain::{Failure, JobStatus};
use scribe_proto::v1 as pb;
use scribe_store::jobs::summary;

use super::selection::unless_deleted;
use crate::rpc::{Call, Reply, fields::or_default, optional_id};

const DEFAULT_SAMPLE: u32 = 10;

pub async fn summarize(
    call: Call,
    request: pb::GetJobSummaryRequest,
) -> Reply<pb::GetJobSummaryResponse> {
    let summary = summary::of(
        &call.app.store,
        call.workspace(),
        &call.selected(request.selection).await?,
    )
    .await?;
    let with = |status| {
        summary
            .groups
            .iter()
            .filter(move |group| group.status == status)
    };
    let count = |status| with(status).map(|group| group.jobs as u32).sum();
    let failures = with(JobStatus::Failed).map(|group| pb::JobFailureCount {
        error_message: group
            .failure
            .unwrap_or(Failure::Internal)
            .message()
            .to_owned(),
        jobs: group.jobs as u32,
    });
    Ok(pb::GetJobSummaryResponse {
        pending: count(JobStatus::Pending),
        running: count(JobStatus::Running),
        completed: count(JobStatus::Completed),
        failed: count(JobStatus::Failed),
        canceled: count(JobStatus::Canceled),
        seconds_left: summary.seconds_left.map(|seconds| seconds.ceil() as u32),
        failures: failures.collect(),
        waiting_for: summary.outages,
    })
}

pub async fn cancel(call: Call, request: pb::CancelJobsRequest) -> Reply<pb::CancelJobsResponse> {
    let canceled = call
        .app
        .actors
        .cancel_jobs(call.workspace(), &call.selected(request.selection).await?)
        .await?;
    Ok(pb::CancelJobsResponse {
        canceled: canceled as u32,
    })
}

pub async fn retry(call: Call, request: pb::RetryJobsRequest) -> Reply<pb::RetryJobsResponse> {
    let (items, next_page_token) = call
        .portion("retry", request.selection, &request.page_token)
        .await?;
    let mut sum = Tally::default();
    for item in items {
        sum += unless_deleted(
            call.app
                .actors
                .retry_item(call.workspace(), item, optional_id(request.context_id))
                .await,
        )?;
    }
    Ok(pb::RetryJobsResponse {
        queued: sum.accepted,
        skipped_edited: sum.edited,
        skipped_imported: sum.imported,
        skipped_withheld: sum.withheld,
        next_page_token,
    })
}

pub async fn reprocess(
    call: Call,
    request: pb::ReprocessPagesRequest,
) -> Reply<pb::ReprocessPagesResponse> {
    let (items, next_page_token) = call
        .portion("reprocess", request.selection, &request.page_token)
        .await?;
    let reprocess = Reprocess {
        context: optional_id(request.context_id),
        mandate: if request.include_edited {
            Mandate::Edited
        } else {
            Mandate::Drafts
        },
        dry_run: request.dry_run,
        idempotency_key: Some(request.idempotency_key).filter(|key| !key.is_empty()),
    };
    let mut sum = Tally::default();
    for item in items {
        sum += unless_deleted(
            call.app
                .actors
                .reprocess_item(call.workspace(), item, &reprocess)
                .await,
        )?;
    }
    Ok(pb::ReprocessPagesResponse {
        queued: sum.accepted,
        skipped_edited: sum.edited,
        skipped_imported: sum.imported,
        skipped_withheld: sum.withheld,
        next_page_token,
    })
}

pub async fn compare(
    call: Call,
    request: pb::CompareContextsRequest,
) -> Reply<impl Stream<Item = Reply<pb::CompareContextsResponse>>> {
    let items = call.selected(request.selection).await?;
    let contexts: Vec<_> = request
        .contexts
        .iter()
        .map(|context| context.context_id.into())
        .collect();
    let size = or_default(request.sample, DEFAULT_SAMPLE);
    let mut comparison = Comparison::new(
        &call.app.actors,
        call.workspace(),
        &items,
        &contexts,
        size as usize,
    )
    .await?;
    Ok(async_stream::try_stream! {
        let mut seen = None;
        yield view(&comparison);
        while comparison.advance(&call.app.actors).await? {
            call.recheck(&mut seen).await?;
            yield view(&comparison);
        }
    })
}

fn view(comparison: &Comparison) -> pb::CompareContextsResponse {
    let scores = comparison
        .contexts
        .iter()
        .map(|(context, score)| pb::ContextScore {
            context_id: context.id.into(),
            name: context.name.clone(),
            character_errors: score.characters.distance as u64,
            characters: score.characters.length as u64,
            word_errors: score.words.distance as u64,
            words: score.words.length as u64,
            seconds: score.time.as_secs_f64(),
        });
    pb::CompareContextsResponse {
        pages_done: comparison.done as u32,
        pages: comparison.pages() as u32,
        scores: scores.collect(),
        warnings: comparison.warnings.clone(),
    }
}
