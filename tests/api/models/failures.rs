use axum::response::{IntoResponse, Redirect, Response};
use http::StatusCode;
use scribe_proto::{
    rpc,
    v1::{self as pb, TranscriptionJobStatus as Status},
};

use super::vendor::{CHAT, Deployment, KEY, context_for, says};
use crate::harness::{annotations, eventually, fixtures::blank, import_request, stdout};

const SENTENCE: &str = "the planted sentence of a private letter";

fn refusal(status: u16) -> Response {
    (
        StatusCode::from_u16(status).unwrap(),
        format!("{KEY} may not read {SENTENCE}"),
    )
        .into_response()
}

#[tokio::test]
async fn each_failure_has_its_fixed_message_and_retries_and_quotes_nothing() {
    let settings = [
        ("jobs.max_attempts", "2"),
        ("jobs.max_outage", "0s"),
        ("SCRIBE_LOG", "info,scribe=trace"),
    ];
    let deployment = Deployment::start(1, &settings).await;
    let Deployment {
        app,
        vendor,
        context,
    } = &deployment;
    deployment.answer(|_| says(SENTENCE));
    let read = deployment.upload(*context).await;
    app.finished(read.job).await;
    assert_eq!(app.text(read.image).await, SENTENCE);
    let line = annotations(&app.page(read.image).await.annotation_page_json, "line")[0].to_string();

    let mut told = String::new();
    let mut expect = async |context_id, message: &str, attempts| {
        let page = deployment.upload(context_id).await;
        let job = app.finished(page.job).await;
        assert_eq!(
            (job.status(), &*job.error_message, job.attempt_count),
            (Status::Failed, message, attempts)
        );
        let batch = sqlx::query_scalar::<_, String>(
            "SELECT batch_id FROM upload_batch_files WHERE job_id = $1",
        );
        let batch = batch
            .bind(page.job as i64)
            .fetch_one(&app.db)
            .await
            .unwrap();
        assert_eq!(app.batch(&batch).await.files[0].error_message, message);
        let audits = deployment.audits(&page.item).await;
        let tries = audits
            .iter()
            .filter(|it| it.operation == "transcribe" && it.error_message == message)
            .count();
        assert_eq!(tries as i32, attempts * attempts, "{message}");

        let enrich = pb::EnrichAnnotationRequest {
            item_image_id: read.image,
            scope: "line".into(),
            annotation_json: line.clone(),
            context_id,
        };
        assert_eq!(
            app.client
                .call(rpc::EnrichAnnotation, enrich)
                .await
                .unwrap_err()
                .message,
            message
        );
        told += &format!("{job:?} {audits:?}");
    };
    let cases: [(fn() -> Response, _, _); 5] = [
        (
            || refusal(401),
            "the provider did not accept the credential",
            1,
        ),
        (|| refusal(429), "the provider's rate limit was reached", 2),
        (|| refusal(500), "the provider is unavailable", 2),
        (
            || Redirect::temporary("/elsewhere").into_response(),
            "the provider rejected the request",
            1,
        ),
        (
            || says(&SENTENCE.repeat(100_000)),
            "the provider's answer was too large or malformed",
            1,
        ),
    ];
    for (answer, message, attempts) in cases {
        deployment.answer(move |_| answer());
        expect(*context, message, attempts).await;
    }
    vendor.on(CHAT, |_| std::future::pending::<()>());
    expect(
        context_for(app, "hasty").await,
        "the provider did not answer in time",
        2,
    )
    .await;
    assert!(vendor.asked("/elsewhere").is_empty());

    deployment.answer(|_| says(" "));
    let again = pb::CreateTranscriptionJobRequest {
        item_image_id: read.image,
        context_id: *context,
    };
    let job = app
        .finished(
            app.client
                .call(rpc::CreateTranscriptionJob, again)
                .await
                .unwrap()
                .job_id,
        )
        .await;
    assert_eq!(
        (
            job.failed_segments,
            job.attempt_count,
            app.text(read.image).await
        ),
        (1, 1, SENTENCE.to_owned())
    );
    assert_eq!(
        deployment.audits(&read.item).await[0].error_message,
        "the model found no text that it could read"
    );

    told += &app.server.log();
    told += &stdout(&mut app.scribe(&["admin", "check"])).await;
    assert!(told.contains("parked: 1 job: the provider did not accept the credential"));
    assert!(!told.contains("planted"), "{told}");
    assert_eq!(
        app.count("provider_audits a WHERE a::text LIKE '%planted%'")
            .await,
        0
    );
    assert_eq!(
        app.count("provider_secrets WHERE position('planted' IN ciphertext) > 0")
            .await,
        0
    );

    deployment.answer(|_| says("mended"));
    app.sql("UPDATE jobs SET context = (SELECT context FROM jobs ORDER BY id LIMIT 1)")
        .await;
    assert!(
        stdout(&mut app.scribe(&["admin", "retry"]))
            .await
            .contains("6 of the jobs")
    );
    app.until_count("page_lines WHERE text = 'mended'", 6).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_outage_with_two_hundred_jobs_queued_fails_none_of_them() {
    let deployment =
        Deployment::start(1, &[("jobs.max_attempts", "2"), ("jobs.concurrency", "4")]).await;
    let Deployment {
        app,
        vendor,
        context,
    } = &deployment;
    deployment.answer(|_| refusal(503));
    vendor.serve("/page.png", blank(900, 400, "png"));
    let manifest = vendor.serve("/manifest", vendor.manifest(200).to_string());
    let request = pb::ImportManifestRequest {
        context_id: *context,
        ..import_request(&manifest)
    };
    let images = app
        .client
        .call(rpc::ImportManifest, request)
        .await
        .unwrap()
        .item
        .unwrap()
        .images;

    // Far more failures than any job has attempts.
    eventually("the provider to be probed", async || {
        (vendor.asked(CHAT).len() > 30).then_some(())
    })
    .await;
    assert_eq!(
        app.job(images[199].job_id).await.waiting_for,
        "provider openai"
    );
    deployment.answer(|_| says("a line"));

    app.until_count("jobs WHERE status IN ('pending', 'running')", 0)
        .await;
    assert_eq!(
        app.count("jobs WHERE status = 'completed' AND completed_segments = 1")
            .await,
        200
    );
}
