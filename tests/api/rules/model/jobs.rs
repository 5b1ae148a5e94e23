//! The commands that start and stop jobs, and a job's own.

use std::collections::HashMap;

use axum::response::IntoResponse;
use scribe_document::{
    formats,
    page::{Page, Reading, Writer},
};
use scribe_domain::{JobStatus, LeaseToken, RunId};
use scribe_proto::{rpc, v1 as pb};
use scribe_rules::*;

use super::{
    Run,
    commands::{Draw, Sent},
};
use crate::{harness::fixtures::page_xml, models::vendor::says, project::all};

impl Run {
    pub async fn order_jobs(&self, page: &PageFacts, draw: Draw) -> Option<Sent> {
        let Draw { yes, expected, .. } = draw;
        let (item_image_id, expected_revision) = (page.image.key.image.into(), expected.into());
        let (context_id, order) = (self.deployment.context, self.order.clone());
        let in_bulk = |sent: Sent, mandate| sent.by(Requester::Bulk(mandate)).for_all_pages();
        Some(match draw.choice {
            11 | 12 => {
                let request = pb::CreateTranscriptionJobRequest {
                    item_image_id,
                    context_id,
                };
                let command = PageCommand::Transcribe(order);
                self.call(rpc::CreateTranscriptionJob, request, command)
                    .await
            }
            13 | 14 => {
                let lines = FoundLines {
                    baseline: baseline(self.found(page)),
                    checkpoint: None,
                    state_seen: page.standing.state,
                };
                let request = pb::ReprocessItemImageRequest {
                    item_image_id,
                    context_id,
                    expected_revision,
                };

                let command = PageCommand::Reprocess {
                    expected,
                    lines,
                    order,
                };
                self.call(rpc::ReprocessItemImage, request, command).await
            }
            15 | 16 => {
                let mandate = if yes {
                    Mandate::Edited
                } else {
                    Mandate::Drafts
                };
                let request = self.deployment.reprocessing(yes);
                let sent = self.call(rpc::ReprocessPages, request, PageCommand::ReadAgain(order));
                in_bulk(sent.await, mandate)
            }
            17 | 18 => {
                let request = pb::RetryJobsRequest {
                    selection: all(),
                    ..Default::default()
                };
                let command = PageCommand::Retry(HashMap::from([(order.context.id, order)]));
                let sent = self.call(rpc::RetryJobs, request, command);
                in_bulk(sent.await, Mandate::Drafts)
            }
            19 | 20 => {
                self.deployment.app.admin_retry().await;
                let sent = Sent::new(PageCommand::Resume { attempts: 5 }, Ok(()));
                in_bulk(sent, Mandate::Drafts)
            }
            _ if yes => {
                let request = pb::CancelJobsRequest { selection: all() };
                let command = PageCommand::CancelJob(page.job.as_ref()?.id);
                let sent = self.call(rpc::CancelJobs, request, command);
                sent.await.for_all_pages()
            }
            _ => {
                let job = page.job.as_ref()?.id;
                let request = pb::CancelTranscriptionJobRequest { job_id: job.into() };
                let command = PageCommand::CancelJob(job);
                self.call(rpc::CancelTranscriptionJob, request, command)
                    .await
            }
        })
    }

    /// `None` unless the page has a job, and that succeeds.
    pub async fn run_job(&self, page: &PageFacts, draw: Draw) -> Option<Sent> {
        let (app, job) = (&self.deployment.app, page.active_job()?);
        let fails = draw.choice > 25 || page.is_withheld || page.item_is_withheld;
        let refusal = || http::StatusCode::UNAUTHORIZED.into_response();
        let answer = draw.word.clone();
        self.deployment
            .answer(move |_| if fails { refusal() } else { says(&answer) });
        app.sql(&format!(
            "UPDATE jobs SET run_at = now() WHERE id = {}",
            job.id
        ))
        .await;
        let status = app.finished(job.id.into()).await.status();
        if fails {
            return None;
        }
        assert_ne!(status, pb::TranscriptionJobStatus::Failed);

        let command = PageCommand::CommitJob(self.result(page, job, &draw.word).await);
        Some(Sent::new(command, Ok(())).by(Requester::Job(Box::new(claim(page, job)))))
    }

    /// The lines that the stand-in finds on every image.
    fn found(&self, page: &PageFacts) -> Page {
        let layout = formats::read(page_xml("", &["a", "b"]).as_bytes(), 99)
            .unwrap()
            .single_page()
            .unwrap()
            .layout;
        Page::from_engine(&page.image.canvas(&self.site), layout)
            .unwrap()
            .unread()
    }

    /// What a job has when every line reads as `word`.
    async fn result(&self, page: &PageFacts, job: &LatestJob, word: &str) -> JobResult {
        let input = self.page_at(page, job.input_revision).await;
        let lines = if job.task == Task::Read {
            input.clone()
        } else {
            self.found(page)
        };
        let asked = lines
            .lines()
            .into_iter()
            .filter(|line| line.written_by != Some(Writer::Person));
        let result = lines
            .with_readings(asked.map(|line| {
                (
                    line.key,
                    Reading {
                        text: word.into(),
                        ..Reading::default()
                    },
                )
            }))
            .unwrap();
        JobResult {
            input,
            baseline: baseline(result.clone()),
            result,
            segments: Segments::default(),
        }
    }
}

fn claim(page: &PageFacts, job: &LatestJob) -> Claim {
    let &LatestJob {
        id,
        task,
        mandate,
        input_revision,
        status,
        ..
    } = job;
    assert_eq!(status, JobStatus::Pending);
    let (context, token) = (job.order.context.clone(), LeaseToken::generate());
    Claim {
        job: id,
        image: page.image.key,
        context,
        task,
        mandate,
        needs: Vec::new(),
        input_revision,
        attempt: 1,
        max_attempts: 5,
        token,
    }
}

fn baseline(page: Page) -> Baseline {
    Baseline {
        run: RunId::generate(),
        page,
        context: None,
        provider: String::new(),
        model: String::new(),
    }
}
