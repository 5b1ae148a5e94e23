//! No path replaces people's work, or shows what was not meant to be shown.

mod imports;
mod jobs;
mod model;
mod repeats;

use scribe_proto::{ConnectError, rpc, v1 as pb};

use crate::{
    harness::{TestApp, Uploaded, fixtures::blank, stdout},
    models::vendor::Deployment,
    project::all,
};

impl TestApp {
    /// An item of one page that came with this file.
    async fn page_from(&self, ocr: &str) -> Uploaded {
        Uploaded::item(&self.client, 0, &[("1.png", &blank(900, 400, "png"), ocr)])
            .await
            .unwrap()
            .remove(0)
    }

    async fn until_idle(&self) {
        self.until_count("jobs WHERE status IN ('pending', 'running')", 0)
            .await;
    }

    /// From now on, a job waits in its queue until `run_jobs`.
    async fn hold_jobs(&self) {
        self.sql(
            "CREATE FUNCTION held() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.run_at = 'infinity'; RETURN NEW; END $$;
             CREATE TRIGGER held BEFORE INSERT OR UPDATE OF max_attempts ON jobs FOR EACH ROW EXECUTE FUNCTION held()",
        )
        .await;
    }

    async fn run_jobs(&self) {
        self.sql("UPDATE jobs SET run_at = now()").await;
        self.until_idle().await;
    }

    async fn admin_retry(&self) -> String {
        stdout(&mut self.scribe(&["admin", "retry"])).await
    }
}

impl Deployment {
    async fn transcribe(&self, page: &Uploaded) -> Result<u64, ConnectError> {
        let request = pb::CreateTranscriptionJobRequest {
            item_image_id: page.image,
            context_id: self.context,
        };
        Ok(self
            .app
            .client
            .call(rpc::CreateTranscriptionJob, request)
            .await?
            .job_id)
    }

    fn reprocessing(&self, include_edited: bool) -> pb::ReprocessPagesRequest {
        pb::ReprocessPagesRequest {
            selection: all(),
            context_id: self.context,
            include_edited,
            ..Default::default()
        }
    }

    async fn reprocess(&self, include_edited: bool) -> pb::ReprocessPagesResponse {
        self.app
            .client
            .call(rpc::ReprocessPages, self.reprocessing(include_edited))
            .await
            .unwrap()
    }

    async fn retry(&self) -> pb::RetryJobsResponse {
        self.app
            .client
            .call(
                rpc::RetryJobs,
                pb::RetryJobsRequest {
                    selection: all(),
                    ..Default::default()
                },
            )
            .await
            .unwrap()
    }
}
