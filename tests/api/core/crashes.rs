use scribe_proto::{
    Code, rpc,
    v1::{self as pb, TranscriptionJobAttemptOutcome as Outcome, TranscriptionJobStatus as Status},
};

use crate::harness::{
    NO_JOBS, TestApp, code, eventually,
    fixtures::{declaration, file, scan},
};

const TEXT: &str = "The harbour opens at dawn";

fn outcomes(job: &pb::TranscriptionJob) -> Vec<Outcome> {
    job.attempts
        .iter()
        .map(|attempt| attempt.outcome())
        .collect()
}

async fn assert_read_once(app: &TestApp, image: u64) {
    assert_eq!(
        (app.text(image).await, app.page(image).await.revision),
        (TEXT.to_owned(), 2)
    );
    for rows in [
        "item_images",
        "jobs",
        "ocr_runs",
        "events WHERE kind = 'dev.scribe.transcription.completed'",
    ] {
        assert_eq!(app.count(rows).await, 1, "{rows}");
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_kill_during_the_upload_and_another_during_the_job_end_in_one_image_read_once() {
    let mut app = TestApp::start().await;
    let image = scan(TEXT);
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("b", &[("1.png", &image)]),
        )
        .await
        .unwrap();
    let mut attach = app.pause("BEFORE INSERT ON item_images").await;
    let mut commit = app.pause("BEFORE INSERT ON ocr_runs").await;
    let client = app.client.clone();
    let (cut_off, ()) = tokio::join!(
        client.call(rpc::UploadItemImage, file("b", 1, &image)),
        async {
            attach.reached().await;
            app.restart(&[]).await;
        }
    );
    assert_eq!(code(cut_off), Code::Unavailable);
    attach.resume().await;
    app.expire_leases().await;

    let uploaded = app
        .client
        .call(rpc::UploadItemImage, file("b", 1, &image))
        .await
        .unwrap();
    commit.reached().await;
    app.restart(&[]).await;
    commit.resume().await;
    app.expire_leases().await;

    let job = app.finished(uploaded.transcription_job_id).await;
    assert_eq!(outcomes(&job), [Outcome::LeaseExpired, Outcome::Completed]);
    assert_read_once(&app, uploaded.image.unwrap().id).await;
    assert_eq!(app.count("uploads").await, 1);
}

#[tokio::test]
async fn a_worker_that_lost_its_lease_cannot_commit() {
    let app = TestApp::start().await;
    let mut stalled = app.pause("BEFORE INSERT ON ocr_runs").await;
    let page = app.upload("1.png", &scan(TEXT)).await;
    stalled.reached().await;
    eventually("another attempt to begin", async || {
        app.sql("UPDATE jobs SET lease_expires_at = now() - interval '1s' WHERE attempt_count = 1")
            .await;
        (app.job(page.job).await.attempt_count == 2).then_some(())
    })
    .await;

    stalled.resume().await;

    let job = app.finished(page.job).await;
    assert_eq!(outcomes(&job), [Outcome::LeaseExpired, Outcome::Completed]);
    assert_eq!(
        (
            job.attempts[0].result_revision,
            job.attempts[1].result_revision
        ),
        (0, 2)
    );
    assert_read_once(&app, page.image).await;
}

#[tokio::test]
async fn a_job_that_panics_is_retried_within_its_attempts_and_the_tree_lives_on() {
    // More panics than the tree's own budget would allow.
    let app = TestApp::with(&[("FAILPOINTS", "job=7*panic"), ("jobs.max_attempts", "4")]).await;
    let doomed = app.upload("1.png", &scan(TEXT)).await;
    let job = app.finished(doomed.job).await;
    assert_eq!(
        (job.status(), job.attempt_count, &*job.error_message),
        (Status::Failed, 4, "internal error")
    );
    app.delete(&doomed.item).await;

    let page = app.upload("1.png", &scan(TEXT)).await;
    let job = app.finished(page.job).await;
    assert_eq!(
        outcomes(&job),
        [&[Outcome::RetryableFailed; 3][..], &[Outcome::Completed]].concat()
    );
    assert_read_once(&app, page.image).await;
}

#[tokio::test]
async fn a_claimer_that_panics_is_restarted_and_one_that_keeps_panicking_ends_the_process() {
    let mut app = TestApp::with(&[("FAILPOINTS", "claimer=2*panic")]).await;
    let page = app.upload("1.png", &scan(TEXT)).await;
    assert_eq!(app.finished(page.job).await.status(), Status::Completed);

    app.restart(&[("FAILPOINTS", "claimer=panic")]).await;
    assert_eq!(app.server.exited().await.code(), Some(1));
}

#[tokio::test]
async fn a_panic_in_an_items_actor_fails_only_that_call() {
    let app = TestApp::with(&[NO_JOBS, &[("FAILPOINTS", "item-actor=1*panic")]].concat()).await;
    let page = app.page_with(&["one two"]).await;
    let save = app.correction(page.image, "one two", "one three").await;
    assert_eq!(
        code(app.client.call(rpc::SaveAnnotationPage, save.clone()).await),
        Code::Internal
    );
    let saved = eventually("a new actor", async || {
        app.client
            .call(rpc::SaveAnnotationPage, save.clone())
            .await
            .ok()
    })
    .await;
    assert_eq!(saved.revision, 2);
}

#[tokio::test]
async fn a_caller_that_hangs_up_leaves_its_save_whole() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    let save = app.correction(page.image, "one two", "one three").await;
    let mut writing = app.pause("BEFORE INSERT ON events").await;
    tokio::select! {
        _ = app.client.call(rpc::SaveAnnotationPage, save) => panic!("the save did not wait"),
        () = writing.reached() => {}
    }
    writing.resume().await;
    app.until_count("page_revisions", 2).await;
    assert_eq!(app.text(page.image).await, "one three");
}
