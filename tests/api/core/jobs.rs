use futures::TryStreamExt;
use scribe_proto::{
    Code, rpc,
    v1::{self as pb, TranscriptionJobStatus as Status},
};

use crate::harness::{
    NO_JOBS, TestApp, annotations, code,
    fixtures::{blank, scan},
};

#[tokio::test]
async fn a_scan_becomes_regions_lines_and_words_with_a_baseline() {
    let app = TestApp::start().await;
    let page = app
        .upload(
            "1.png",
            &scan("The harbour opens at dawn\nand the ships come home"),
        )
        .await;
    let states = app.client.stream(
        rpc::StreamTranscriptionJob,
        pb::StreamTranscriptionJobRequest { job_id: page.job },
    );
    let last = states
        .await
        .unwrap()
        .try_collect::<Vec<_>>()
        .await
        .unwrap()
        .pop()
        .unwrap()
        .job
        .unwrap();
    assert_eq!(
        (last.status(), last.completed_segments, last.advice),
        (Status::Completed, 2, 0)
    );

    let json = app.page(page.image).await.annotation_page_json;
    assert!(!annotations(&json, "block").is_empty());
    assert_eq!(
        (
            annotations(&json, "line").len(),
            annotations(&json, "word").len()
        ),
        (2, 10)
    );
    assert!(
        annotations(&json, "word")
            .iter()
            .all(|word| word["confidence"].as_f64().unwrap() > 0.5)
    );

    app.correct(
        page.image,
        "and the ships come home",
        "and the Ships came home",
    )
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
    assert_eq!(
        run.original_text.trim(),
        "The harbour opens at dawn\nand the ships come home"
    );
    assert!(run.original_hocr.contains(">ships<") && run.model == "tesseract");
    assert_eq!((run.levenshtein_distance, run.canonical_revision), (2, 3));

    let empty = app.upload("2.png", &blank(300, 200, "png")).await;
    assert_eq!(
        app.finished(empty.job).await.advice(),
        pb::TranscriptionAdvice::NoTextFound
    );
}

#[tokio::test]
async fn an_image_has_one_active_job() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    let request = pb::CreateTranscriptionJobRequest {
        item_image_id: page.image,
        context_id: 0,
    };
    let create = async || {
        app.client
            .call(rpc::CreateTranscriptionJob, request)
            .await
            .unwrap()
            .job_id
    };
    let first = create().await;
    assert_eq!(create().await, first);

    app.correct(page.image, "one two", "one three").await;
    let second = create().await;
    app.client
        .call(
            rpc::CancelTranscriptionJob,
            pb::CancelTranscriptionJobRequest { job_id: second },
        )
        .await
        .unwrap();

    let jobs = app
        .client
        .call(rpc::ListTranscriptionJobs, Default::default())
        .await
        .unwrap()
        .jobs;
    let jobs: Vec<_> = jobs.iter().map(|job| (job.id, job.status())).collect();
    assert_eq!(
        jobs,
        [(second, Status::Canceled), (first, Status::Superseded)]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_missing_language_is_refused_with_the_command_that_installs_it() {
    let app = TestApp::start().await;
    let mut context = app
        .client
        .call(rpc::ResolveContext, Default::default())
        .await
        .unwrap()
        .context
        .unwrap();
    (context.name, context.languages) = ("Dzongkha".into(), vec!["dzo".into()]);
    let refusal = app
        .client
        .call(
            rpc::CreateContext,
            pb::CreateContextRequest {
                context: Some(context),
            },
        )
        .await;
    assert!(
        refusal
            .clone()
            .unwrap_err()
            .message
            .contains("tesseract-ocr-dzo")
    );
    assert_eq!(code(refusal), Code::InvalidArgument);
}
