//! Where a job meets people's work, a withholding or the quota.

use axum::response::IntoResponse;
use http::StatusCode;
use scribe_proto::{
    Code, rpc,
    v1::{self as pb, PageState, TranscriptionJobStatus as Status},
};
use serde_json::Value;

use crate::{
    harness::{Uploaded, code, fixtures::blank},
    models::vendor::{CHAT, Deployment, says},
};

#[tokio::test]
async fn an_old_failed_job_that_is_retried_replaces_nothing_that_people_have_checked() {
    let deployment = Deployment::start(2, &[]).await;
    let app = &deployment.app;
    let mut pages = Vec::new();
    for _ in 0..4 {
        pages.push(app.page_with(&["right as it is", "misread"]).await);
    }
    let [approved, corrected, reopened, untouched] = &pages[..] else {
        unreachable!()
    };
    deployment.answer(|_| StatusCode::BAD_REQUEST.into_response());
    deployment.reprocess(true).await;
    app.until_idle().await;
    for page in [corrected, reopened] {
        app.finished(deployment.transcribe(page).await.unwrap())
            .await;
        app.correct(page.image, "misread", "mended").await;
    }
    for page in [approved, corrected, reopened] {
        app.mark(page, PageState::Approved).await;
    }
    app.mark(reopened, PageState::InProgress).await;

    deployment.answer(|_| says("a line"));
    let said = app.admin_retry().await;
    app.until_idle().await;

    assert_eq!(app.text(approved.image).await, "right as it is\nmisread");
    for page in [corrected, reopened] {
        assert_eq!(app.text(page.image).await, "right as it is\nmended");
    }
    assert_eq!(app.text(untouched.image).await, "a line\na line");
    assert_eq!(app.image(approved).await.state(), PageState::Approved);
    assert!(
        said.contains("Left alone: 2 of the jobs, for pages that people have worked on"),
        "{said}"
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn approval_protects_the_lines_that_nobody_retyped() {
    let deployment = Deployment::start(1, &[]).await;
    let (app, page) = (
        &deployment.app,
        deployment.app.page_with(&["right as it is"]).await,
    );
    app.mark(&page, PageState::Approved).await;
    assert_eq!(
        code(deployment.transcribe(&page).await),
        Code::FailedPrecondition
    );

    // The commit decides again, for a job that no approval has stopped.
    app.hold_jobs().await;
    app.mark(&page, PageState::InProgress).await;
    let job = deployment.transcribe(&page).await.unwrap();
    app.sql("UPDATE pages SET state = 'approved'").await;
    app.run_jobs().await;
    assert_eq!(
        (app.job(job).await.status(), &*app.text(page.image).await),
        (Status::Superseded, "right as it is")
    );
}

#[tokio::test]
async fn a_baseline_is_the_models_output_alone() {
    let deployment = Deployment::start(1, &[]).await;
    let (app, page) = (
        &deployment.app,
        deployment
            .app
            .page_with(&["first", "second", "refused"])
            .await,
    );
    app.correct(page.image, "first", "typed by a person").await;
    let calls = std::sync::atomic::AtomicUsize::new(0);
    deployment.answer(
        move |_| match calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
            0 => says("a line"),
            _ => StatusCode::BAD_REQUEST.into_response(),
        },
    );
    app.finished(deployment.transcribe(&page).await.unwrap())
        .await;

    let run = app
        .client
        .call(
            rpc::GetOcrRun,
            pb::GetOcrRunRequest {
                item_image_id: page.image,
            },
        )
        .await
        .unwrap();
    assert_eq!(run.original_text.trim(), "a line");
    let correction = app
        .correct(page.image, "a line", "a lane")
        .await
        .correction
        .unwrap();
    let unread = app.text(page.image).await.len() - "typed by a person\na lane".len();
    assert_eq!(
        (
            correction.baseline_characters,
            correction.levenshtein_distance
        ),
        (6, 1 + unread as i32)
    );
}

#[tokio::test]
async fn a_line_that_is_moved_while_its_job_runs_stays_where_it_was_put() {
    let deployment = Deployment::start(2, &[]).await;
    let app = &deployment.app;
    let mut clearing = app.pause("BEFORE DELETE ON outages").await;
    // The job clears this between its reading and its commit.
    app.sql("INSERT INTO outages (workspace_id, service, failure) VALUES (1, 'the blob store', 'unavailable')").await;
    let page = deployment.upload(deployment.context).await;
    clearing.reached().await;

    let mut line: Value = app
        .job(page.job)
        .await
        .last_result_annotation_json
        .parse()
        .unwrap();
    line["target"]["selector"]["value"] = "xywh=40,300,500,40".into();
    let annotation_page_json = serde_json::json!({ "items": [line] }).to_string();
    let save = pb::SaveAnnotationPageRequest {
        item_image_id: page.image,
        annotation_page_json,
        expected_revision: 1,
    };
    app.client
        .call(rpc::SaveAnnotationPage, save)
        .await
        .unwrap();
    clearing.resume().await;

    let job = app.finished(page.job).await;
    assert_eq!((job.status(), job.attempt_count), (Status::Completed, 1));
    let json = app.page(page.image).await.annotation_page_json;
    assert!(
        crate::harness::annotations(&json, "line").len() == 2
            && json.contains("xywh=40,300,500,40"),
        "{json}"
    );
}

#[tokio::test]
async fn no_way_to_a_model_takes_a_withheld_page_outside() {
    let mut deployment = Deployment::start(1, &[("providers.lines.in_house", "true")]).await;
    let (app, context_id) = (&deployment.app, deployment.context);
    let page = app.page_with(&["private"]).await;
    let item_image_id = page.image;
    app.hold_jobs().await;
    let queued = deployment.transcribe(&page).await.unwrap();
    let withhold = pb::WithholdRequest {
        item_id: page.item.clone(),
        item_image_id: 0,
        reason: "Private".into(),
    };
    app.client.call(rpc::Withhold, withhold).await.unwrap();
    assert_eq!(app.job(queued).await.status(), Status::Canceled);

    let (bulk, retried) = (deployment.reprocess(true).await, deployment.retry().await);
    assert_eq!(
        [
            bulk.queued,
            bulk.skipped_withheld,
            retried.queued,
            retried.skipped_withheld
        ],
        [0, 1, 0, 1]
    );
    let reprocess = pb::ReprocessItemImageRequest {
        item_image_id,
        context_id,
        expected_revision: 1,
    };
    let turn = pb::TurnPageRequest {
        item_image_id,
        expected_revision: 1,
        quarter_turns: 2,
        read_again: true,
        context_id,
    };
    let annotation_json = app.page(item_image_id).await.annotation_page_json;
    let enrich = pb::EnrichAnnotationRequest {
        item_image_id,
        context_id,
        annotation_json,
        scope: "page".into(),
    };
    let refusals = [
        code(deployment.transcribe(&page).await),
        code(app.client.call(rpc::ReprocessItemImage, reprocess).await),
        code(app.client.call(rpc::TurnPage, turn).await),
        code(app.client.call(rpc::EnrichAnnotation, enrich).await),
    ];
    assert_eq!(refusals, [Code::FailedPrecondition; 4]);
    let insert = pb::InsertPageRequest {
        item_id: page.item.clone(),
        filename: "2.png".into(),
        image_data: blank(900, 400, "png"),
        context_id,
        idempotency_key: "k".into(),
        ..Default::default()
    };
    let inserted = app
        .client
        .call(rpc::InsertPage, insert)
        .await
        .unwrap()
        .image
        .unwrap();
    app.run_jobs().await;
    assert!(
        app.job(inserted.job_id)
            .await
            .error_message
            .contains("withheld")
    );
    assert!(app.admin_retry().await.contains("are withheld"));
    assert_eq!(deployment.vendor.asked("/").len(), 0);

    deployment
        .app
        .restart(&[("providers.openai.in_house", "true")])
        .await;
    assert_eq!(deployment.retry().await.queued, 2);
    deployment.app.run_jobs().await;
    assert_eq!(deployment.app.text(inserted.id).await, "a line");
}

#[tokio::test]
async fn a_job_stays_within_the_database_quota_and_pays_no_model_once_that_is_full() {
    let mut deployment = Deployment::start(6, &[("jobs.concurrency", "0")]).await;
    let image = blank(900, 400, "png");
    let pages = Uploaded::item(
        &deployment.app.client,
        deployment.context,
        &[("1.png", &image, "")],
    )
    .await
    .unwrap();
    let used = deployment.app.usage().await.used.unwrap().database_bytes;

    for room in [10, 0] {
        let quota = (used + room).to_string();
        deployment
            .app
            .restart(&[
                ("jobs.concurrency", "1"),
                ("quota.workspace.database_bytes", &quota),
            ])
            .await;
        let app = &deployment.app;
        if room == 0 {
            assert_eq!(deployment.retry().await.queued, 1);
        }
        app.until_idle().await;
        let job = app.job(app.image(&pages[0]).await.job_id).await;
        assert!(
            job.status() == Status::Failed && job.error_message.contains("quota"),
            "{job:?}"
        );
        assert_eq!(
            (
                app.usage().await.used.unwrap().database_bytes,
                deployment.vendor.asked(CHAT).len()
            ),
            (used, 6)
        );
    }

    deployment
        .app
        .restart(&[("quota.workspace.database_bytes", "1000000")])
        .await;
    deployment.app.admin_retry().await;
    deployment.app.until_idle().await;
    assert_eq!(deployment.app.text(pages[0].image).await.lines().count(), 6);
    deployment.app.assert_consistent().await;
}
