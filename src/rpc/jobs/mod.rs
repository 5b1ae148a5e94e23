//! TranscriptionService.

pub mod view;

use std::time::Duration;

use futures::Stream;
use scribe_actors::pages::PageCommand;
use scribe_proto::{rpc, v1 as pb};
use scribe_store::jobs::{self, Job, Select};

use super::{ApiError, Call, Reply, optional_id, transport::Routes};

/// How often a stream reads its job again.
const STREAM_POLL: Duration = Duration::from_millis(250);

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::CreateTranscriptionJob, create)
        .unary(rpc::CancelTranscriptionJob, cancel)
        .unary(rpc::GetTranscriptionJob, get)
        .unary(rpc::ListTranscriptionJobs, list)
        .stream(rpc::StreamTranscriptionJob, stream)
}

async fn create(
    call: Call,
    request: pb::CreateTranscriptionJobRequest,
) -> Reply<pb::CreateTranscriptionJobResponse> {
    let (image, actors) = (
        call.image(request.item_image_id).await?.key,
        &call.app.actors,
    );
    let order = actors
        .order_for(image.workspace, image.item, optional_id(request.context_id))
        .await?;
    let queued = actors
        .command(image, call.person(), PageCommand::Transcribe(order))
        .await?;
    let job = queued.receipt.job.ok_or_else(ApiError::internal)?;
    Ok(pb::CreateTranscriptionJobResponse { job_id: job.into() })
}

async fn cancel(
    call: Call,
    request: pb::CancelTranscriptionJobRequest,
) -> Reply<pb::CancelTranscriptionJobResponse> {
    let job = call.job(request.job_id).await?;
    call.command(job.image_id.into(), PageCommand::CancelJob(job.id))
        .await?;
    Ok(pb::CancelTranscriptionJobResponse {
        job: Some(call.job_view(call.job(request.job_id).await?).await?),
    })
}

async fn get(
    call: Call,
    request: pb::GetTranscriptionJobRequest,
) -> Reply<pb::GetTranscriptionJobResponse> {
    Ok(pb::GetTranscriptionJobResponse {
        job: Some(call.job_view(call.job(request.job_id).await?).await?),
    })
}

async fn list(
    call: Call,
    request: pb::ListTranscriptionJobsRequest,
) -> Reply<pb::ListTranscriptionJobsResponse> {
    let image = match request.item_image_id {
        0 => call.principal.only_image,
        id => Some(call.image(id).await?.key.image),
    };
    let paging = call.paging(
        &format!("jobs:{}", request.item_image_id),
        request.page_size,
        &request.page_token,
    )?;
    let select = Select {
        image,
        before: paging.after,
        limit: paging.limit(),
    };
    let mut found = jobs::list(call.app.store.pool(), call.workspace(), select).await?;
    let next_page_token = paging.finish(&mut found, |job| job.id);

    let mut jobs = Vec::new();
    for job in &found {
        jobs.push(call.job_summary(job).await?);
    }
    Ok(pb::ListTranscriptionJobsResponse {
        jobs,
        next_page_token,
    })
}

async fn stream(
    call: Call,
    request: pb::StreamTranscriptionJobRequest,
) -> Reply<impl Stream<Item = Reply<pb::StreamTranscriptionJobResponse>>> {
    let mut job = call.job(request.job_id).await?;
    Ok(async_stream::try_stream! {
        loop {
            yield pb::StreamTranscriptionJobResponse { job: Some(call.job_view(job.clone()).await?) };
            if !job.status.is_active() {
                break;
            }
            job = call.next_state(&job).await?;
        }
    })
}

impl Call {
    async fn job(&self, id: u64) -> Reply<Job> {
        let job = jobs::get(self.app.store.pool(), self.workspace(), id.into()).await?;
        job.filter(|job| self.principal.sees(job.image_id))
            .ok_or(ApiError::missing("job"))
    }

    /// Waits until the job differs from `seen`. A credential that was revoked meanwhile does not get to see it.
    async fn next_state(&self, seen: &Job) -> Reply<Job> {
        loop {
            let pause = self
                .app
                .actors
                .draining()
                .run_until_cancelled(tokio::time::sleep(STREAM_POLL));
            pause.await.ok_or(scribe_actors::Error::Draining)?;
            let job = self.job(seen.id.into()).await?;
            if job != *seen {
                self.recheck(&mut None).await?;
                return Ok(job);
            }
        }
    }
}
