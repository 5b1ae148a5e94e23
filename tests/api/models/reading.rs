use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::IntoResponse;
use http::StatusCode;
use scribe_domain::Role;
use scribe_proto::{
    Client, Code, rpc,
    v1::{self as pb, TranscriptionJobStatus as Status},
};

use super::vendor::{CHAT, Deployment, KEY, add_secret, says};
use crate::harness::{
    Uploaded, code, eventually,
    fixtures::{blank, declaration, file},
    import_request,
};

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
    assert_eq!(
        (job.status(), job.completed_segments, job.attempt_count),
        (Status::Completed, 5, 2)
    );
    let paid = deployment
        .audits(&page.item)
        .await
        .iter()
        .filter(|it| it.operation == "transcribe" && it.error_message.is_empty())
        .count();
    assert_eq!((paid, deployment.vendor.asked("/v1/segment").len()), (5, 1));

    app.correct(page.image, "a line", "a lines!").await;
    let metrics = pb::GetContextMetricsRequest {
        context_id: deployment.context,
    };
    let metrics = app
        .client
        .call(rpc::GetContextMetrics, metrics)
        .await
        .unwrap()
        .metrics
        .unwrap();
    assert_eq!(
        (
            metrics.total_runs,
            metrics.corrected_runs,
            metrics.avg_levenshtein_distance
        ),
        (1, 1, 2.0)
    );
    assert_eq!(
        (metrics.input_tokens, metrics.billed_output_tokens),
        (50, 15)
    );
}

#[tokio::test]
async fn a_reprocess_replaces_corrections_and_its_repeat_calls_no_model() {
    let deployment = Deployment::start(2, &[]).await;
    let (app, page) = (
        &deployment.app,
        deployment.app.page_with(&["one two"]).await,
    );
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
    assert_eq!(
        (first.canonical_revision, app.text(page.image).await),
        (3, "a line\na line".to_owned())
    );
    let calls = deployment.vendor.asked("/").len();
    assert_eq!(reprocess(2).await.unwrap(), first);
    assert_eq!(deployment.vendor.asked("/").len(), calls);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_reprocess_moves_the_pointer_with_its_key_and_leaves_earlier_baselines_alone() {
    let deployment = Deployment::start(2, &[("jobs.concurrency", "0")]).await;
    let (app, item_image_id) = (
        &deployment.app,
        deployment.app.page_with(&["one two"]).await.image,
    );
    let baseline = async || {
        app.client
            .call(rpc::GetOcrRun, pb::GetOcrRunRequest { item_image_id })
            .await
            .unwrap()
    };
    let request = pb::ReprocessItemImageRequest {
        item_image_id,
        context_id: deployment.context,
        expected_revision: 1,
    };
    let reprocess = || app.client.call(rpc::ReprocessItemImage, request);
    let imported = baseline().await;
    app.sql("UPDATE ocr_runs SET created_at = now() + interval '1 day'; CREATE TABLE earlier AS TABLE ocr_runs").await;

    assert_eq!(
        code(
            app.refusing("operations", "result IS NOT NULL", reprocess())
                .await
        ),
        Code::Internal
    );
    assert_eq!(
        (
            baseline().await.session_id,
            app.page(item_image_id).await.revision
        ),
        (imported.session_id, 1)
    );

    let done = reprocess().await.unwrap();
    app.correct(item_image_id, "", "my own words").await;
    assert_eq!(baseline().await.session_id, done.session_id);
    assert_eq!(
        app.count("(TABLE ocr_runs INTERSECT TABLE earlier) unchanged")
            .await,
        1
    );
}

#[tokio::test]
async fn a_running_job_commits_nothing_once_its_batch_is_cancelled_or_its_item_deleted() {
    let deployment = Deployment::start(1, &[("jobs.concurrency", "1")]).await;
    let (app, image) = (&deployment.app, blank(900, 400, "png"));

    for (batch_id, delete) in [("deleted", true), ("cancelled", false)] {
        let (release, released) = tokio::sync::watch::channel(false);
        deployment.vendor.on(CHAT, move |_| {
            let mut released = released.clone();
            async move {
                released
                    .wait_for(|it| *it)
                    .await
                    .map(|_| says("too late"))
                    .unwrap()
            }
        });
        let asked = deployment.vendor.asked(CHAT).len();
        let files = declaration(batch_id, &[("1.png", &image), ("2.png", &image)]);
        app.client
            .call(
                rpc::StartUploadBatch,
                pb::StartUploadBatchRequest {
                    context_id: deployment.context,
                    ..files
                },
            )
            .await
            .unwrap();
        let page = app
            .client
            .call(rpc::UploadItemImage, file(batch_id, 1, &image))
            .await
            .unwrap()
            .image
            .unwrap();
        eventually("the model to be asked", async || {
            (deployment.vendor.asked(CHAT).len() > asked).then_some(())
        })
        .await;

        if delete {
            app.delete(&page.item_id).await;
        } else {
            app.client
                .call(
                    rpc::CancelUploadBatch,
                    pb::CancelUploadBatchRequest {
                        batch_id: batch_id.into(),
                    },
                )
                .await
                .unwrap();
            assert_eq!(
                app.job(page.job_id).await.attempts[0].outcome(),
                pb::TranscriptionJobAttemptOutcome::Canceled
            );
        }
        release.send_replace(true);

        // There is one slot, so the next job ends only after that one.
        deployment.answer(|_| says("a line"));
        app.finished(deployment.upload(deployment.context).await.job)
            .await;
        assert_eq!(
            app.count(&format!(
                "page_revisions WHERE image_id = {} AND revision > 1",
                page.id
            ))
            .await,
            0
        );
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_personal_key_serves_only_its_owners_enrichment() {
    let deployment = Deployment::start(1, &[]).await;
    let (app, context_id) = (&deployment.app, deployment.context);
    let (owner, colleague) = (
        app.member(Role::Write).await.client,
        app.member(Role::Write).await.client,
    );
    add_secret(&owner, "user", "planted-personal-key").await;
    let keys = || {
        deployment
            .vendor
            .asked(CHAT)
            .iter()
            .map(|it| it.header("authorization")[7..].to_owned())
            .collect::<Vec<_>>()
    };

    let page = Uploaded::item(
        &owner,
        context_id,
        &[("1.png", &blank(900, 400, "png"), "")],
    )
    .await
    .unwrap()
    .remove(0);
    app.finished(page.job).await;
    let reprocess = pb::ReprocessItemImageRequest {
        item_image_id: page.image,
        context_id,
        expected_revision: 2,
    };
    app.finished(
        owner
            .call(rpc::ReprocessItemImage, reprocess)
            .await
            .unwrap()
            .transcription_job_id,
    )
    .await;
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
        assert!(
            client
                .call(rpc::EnrichAnnotation, request)
                .await
                .unwrap()
                .annotation_json
                .contains("enriched")
        );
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
    eventually("the model to be asked", async || {
        deployment.vendor.asked(CHAT).pop()
    })
    .await;

    assert!(deployment.app.server.stop().await.success());

    deployment.answer(|_| says("a line"));
    deployment.app.restart(&[]).await;
    let job = deployment.app.finished(page.job).await;
    assert_eq!((job.status(), job.attempts.len()), (Status::Completed, 1));
}

#[tokio::test]
async fn a_large_import_does_not_hold_up_another_workspaces_page() {
    let mut deployment = Deployment::start(1, &[("jobs.concurrency", "0")]).await;
    let Deployment {
        app,
        vendor,
        context,
    } = &mut deployment;
    vendor.serve("/page.png", blank(900, 400, "png"));
    let manifest = vendor.serve("/manifest", vendor.manifest(50).to_string());
    app.client
        .call(
            rpc::ImportManifest,
            pb::ImportManifestRequest {
                context_id: *context,
                ..import_request(&manifest)
            },
        )
        .await
        .unwrap();
    let single = Uploaded::item(
        &app.outsider().await,
        0,
        &[("1.png", &blank(30, 20, "png"), "")],
    )
    .await
    .unwrap()
    .remove(0);

    app.restart(&[("jobs.concurrency", "1")]).await;

    app.until_count(
        &format!("job_attempts WHERE job_id = {} AND number = 1", single.job),
        1,
    )
    .await;
    let earlier = format!(
        "job_attempts WHERE started_at < (SELECT min(started_at) FROM job_attempts WHERE job_id = {})",
        single.job
    );
    assert!(app.count(&earlier).await <= 1);
}

#[tokio::test]
async fn a_call_that_outlasts_its_page_leaves_no_audit() {
    let deployment = Deployment::start(1, &[]).await;
    let (app, scan) = (&deployment.app, blank(900, 400, "png"));
    let files = [("1.png", &scan, ""), ("2.png", &scan, "")];
    let pages = Uploaded::item(&app.client, deployment.context, &files)
        .await
        .unwrap();
    for page in &pages {
        app.finished(page.job).await;
    }
    let (client, item_image_id) = (app.client.clone(), pages[0].image);
    deployment.vendor.on(CHAT, move |_| {
        let client = client.clone();
        async move {
            client
                .call(
                    rpc::RemovePage,
                    pb::RemovePageRequest {
                        item_image_id,
                        expected_revision: 2,
                    },
                )
                .await
                .unwrap();
            says("too late")
        }
    });
    let enrich = pb::EnrichAnnotationRequest {
        item_image_id,
        scope: "page".into(),
        annotation_json: app.page(item_image_id).await.annotation_page_json,
        context_id: deployment.context,
    };
    assert!(
        app.client
            .call(rpc::EnrichAnnotation, enrich)
            .await
            .unwrap()
            .annotation_json
            .contains("too late")
    );
    assert_eq!(
        app.count(&format!(
            "provider_audits WHERE workspace_id > 0 AND image_id = {item_image_id}"
        ))
        .await,
        0
    );
    app.assert_consistent().await;
}
