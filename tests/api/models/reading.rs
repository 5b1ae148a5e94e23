use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::IntoResponse;
use http::StatusCode;
use scribe_domain::Role;
use scribe_proto::{
    Client, Code, rpc,
    v1::{self as pb, TranscriptionJobStatus as Status},
};

use super::vendor::{CHAT, Deployment, KEY, add_secret, says};
use crate::harness::{Uploaded, code, eventually, fixtures::blank, import_request};

#[tokio::test]
async fn a_retried_job_does_not_pay_again_for_finished_lines() {
    let deployment = Deployment::start(5, &[]).await;
    let (calls, app) = (AtomicUsize::new(0), &deployment.app);
    deployment.answer(move |_| match calls.fetch_add(1, Ordering::Relaxed) {
        3..=6 => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        _ => says("a line"),
    });
    let page = deployment.upload(deployment.context).await;
    let job = app.finished(page.job).await;
    assert_eq!((job.status(), job.completed_segments, job.attempt_count), (Status::Completed, 5, 2));
    let paid = deployment
        .audits(&page.item)
        .await
        .iter()
        .filter(|it| it.operation == "transcribe" && it.error_message.is_empty())
        .count();
    assert_eq!((paid, deployment.vendor.asked("/v1/segment").len()), (5, 1));

    app.correct(page.image, "a line", "a lines!").await;
    let metrics = pb::GetContextMetricsRequest { context_id: deployment.context };
    let metrics = app.client.call(rpc::GetContextMetrics, metrics).await.unwrap().metrics.unwrap();
    assert_eq!((metrics.total_runs, metrics.corrected_runs, metrics.avg_levenshtein_distance), (1, 1, 2.0));
    assert_eq!((metrics.input_tokens, metrics.billed_output_tokens), (50, 15));
}

#[tokio::test]
async fn a_reprocess_replaces_corrections_and_its_repeat_calls_no_model() {
    let deployment = Deployment::start(2, &[]).await;
    let (app, page) = (&deployment.app, deployment.app.page_with(&["one two"]).await);
    app.correct(page.image, "one two", "my own words").await;
    let reprocess = async |expected_revision| {
        let request = pb::ReprocessItemImageRequest {
            item_image_id: page.image,
            context_id: deployment.context,
            expected_revision,
        };
        app.client.call(rpc::ReprocessItemImage, request).await
    };
    assert_eq!(code(reprocess(1).await), Code::Aborted);
    assert!(deployment.vendor.asked("/").is_empty());

    let first = reprocess(2).await.unwrap();
    app.finished(first.transcription_job_id).await;
    assert_eq!((first.canonical_revision, app.text(page.image).await), (3, "a line\na line".to_owned()));
    let calls = deployment.vendor.asked("/").len();
    assert_eq!(reprocess(2).await.unwrap(), first);
    assert_eq!(deployment.vendor.asked("/").len(), calls);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_personal_key_serves_only_its_owners_enrichment() {
    let deployment = Deployment::start(1, &[]).await;
    let (app, context_id) = (&deployment.app, deployment.context);
    let (owner, colleague) = (app.member(Role::Write).await.client, app.member(Role::Write).await.client);
    add_secret(&owner, "user", "planted-personal-key").await;
    let keys = || {
        deployment.vendor.asked(CHAT).iter().map(|it| it.header("authorization")[7..].to_owned()).collect::<Vec<_>>()
    };

    let page = Uploaded::item(&owner, context_id, &[("1.png", &blank(900, 400, "png"), "")]).await.unwrap().remove(0);
    app.finished(page.job).await;
    let reprocess = pb::ReprocessItemImageRequest { item_image_id: page.image, context_id, expected_revision: 2 };
    app.finished(owner.call(rpc::ReprocessItemImage, reprocess).await.unwrap().transcription_job_id).await;
    let before = app.page(page.image).await;
    deployment.answer(|_| says("enriched"));
    let enrich = async |client: &Client| {
        let annotation_json = before.annotation_page_json.clone();
        let request = pb::EnrichAnnotationRequest {
            item_image_id: page.image,
            scope: "page".into(),
            annotation_json,
            context_id,
        };
        assert!(client.call(rpc::EnrichAnnotation, request).await.unwrap().annotation_json.contains("enriched"));
    };
    enrich(&colleague).await;
    enrich(&owner).await;
    assert_eq!(keys(), [KEY, KEY, KEY, "planted-personal-key"]);
    assert_eq!(app.page(page.image).await, before);
}

#[tokio::test]
async fn a_stop_hands_a_running_job_back_without_spending_its_attempt() {
    let mut deployment = Deployment::start(1, &[]).await;
    deployment.vendor.on(CHAT, |_| std::future::pending::<()>());
    let page = deployment.upload(deployment.context).await;
    eventually("the model to be asked", async || deployment.vendor.asked(CHAT).pop()).await;

    assert!(deployment.app.server.stop().await.success());

    deployment.answer(|_| says("a line"));
    deployment.app.restart(&[]).await;
    let job = deployment.app.finished(page.job).await;
    assert_eq!((job.status(), job.attempts.len()), (Status::Completed, 1));
}

#[tokio::test]
async fn a_large_import_does_not_hold_up_another_workspaces_page() {
    let mut deployment = Deployment::start(1, &[("jobs.concurrency", "0")]).await;
    let Deployment { app, vendor, context } = &mut deployment;
    vendor.serve("/page.png", blank(900, 400, "png"));
    let manifest = vendor.serve("/manifest", vendor.manifest(50).to_string());
    app.client
        .call(rpc::ImportManifest, pb::ImportManifestRequest { context_id: *context, ..import_request(&manifest) })
        .await
        .unwrap();
    let single =
        Uploaded::item(&app.outsider().await, 0, &[("1.png", &blank(30, 20, "png"), "")]).await.unwrap().remove(0);

    app.restart(&[("jobs.concurrency", "1")]).await;

    app.until_count(&format!("job_attempts WHERE job_id = {} AND number = 1", single.job), 1).await;
    let earlier = format!(
        "job_attempts WHERE started_at < (SELECT min(started_at) FROM job_attempts WHERE job_id = {})",
        single.job
    );
    assert!(app.count(&earlier).await <= 1);
}
