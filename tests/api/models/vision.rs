//! A vision model's prose, its thinking, and its bill.

use axum::{Json, response::IntoResponse};
use http::StatusCode;
use scribe_domain::Failure;
use scribe_proto::{
    Code, rpc,
    v1::{self as pb, TranscriptionJobStatus as Status},
};
use serde_json::json;

use super::vendor::{CHAT, Deployment, says, writes};
use crate::harness::{code, eventually};

#[tokio::test]
async fn an_apology_is_on_the_page_only_if_the_writer_made_it() {
    const SORRY: &str = "I'm sorry, I cannot come on Sunday.";
    let deployment = Deployment::start(1, &[]).await;
    let app = &deployment.app;
    deployment.answer(|_| writes(&format!("The text reads: \"{SORRY}\""), "stop"));
    let page = deployment.upload(deployment.context).await;
    app.finished(page.job).await;
    assert_eq!(app.text(page.image).await, SORRY);

    deployment.answer(|_| writes("I'm sorry, I can't help with that.", "stop"));
    let again = pb::CreateTranscriptionJobRequest {
        item_image_id: page.image,
        context_id: deployment.context,
    };
    let job = app.client.call(rpc::CreateTranscriptionJob, again).await;

    let job = app.finished(job.unwrap().job_id).await;
    assert_eq!(job.error_message, Failure::Declined.message());
    assert_eq!(app.text(page.image).await, SORRY);
}

#[tokio::test]
async fn a_context_sets_the_thinking_and_a_job_says_when_that_used_up_the_answer() {
    let deployment = Deployment::start(1, &[]).await;
    let app = &deployment.app;
    deployment.answer(|asked| match asked.json()["reasoning_effort"].as_str() {
        Some("none") => says("a line"),
        _ => writes("", "length"),
    });
    let create = async |thinking: &str| {
        let context = Some(pb::Context {
            name: thinking.into(),
            segmentation_model: "lines".into(),
            transcription_provider: "openai".into(),
            thinking: thinking.into(),
            ..Default::default()
        });
        app.client
            .call(rpc::CreateContext, pb::CreateContextRequest { context })
            .await
    };
    assert_eq!(code(create("hard").await), Code::InvalidArgument);
    let high = create("high").await.unwrap().context.unwrap();
    assert_eq!(high.thinking, "high");

    for (context, message) in [
        (deployment.context, ""),
        (high.id, Failure::CutOff.message()),
    ] {
        let job = app.finished(deployment.upload(context).await.job).await;
        assert_eq!(job.error_message, message);
    }
}

#[tokio::test]
async fn jobs_wait_for_credit_however_long_and_say_why() {
    let deployment =
        Deployment::start(1, &[("jobs.max_attempts", "1"), ("jobs.max_outage", "0s")]).await;
    let Deployment {
        app,
        vendor,
        context,
    } = &deployment;
    let error = json!({ "error": { "type": "insufficient_quota", "code": "insufficient_quota" } });
    deployment
        .answer(move |_| (StatusCode::TOO_MANY_REQUESTS, Json(error.clone())).into_response());
    let pages = [
        deployment.upload(*context).await,
        deployment.upload(*context).await,
    ];

    eventually("more tries than attempts", async || {
        (vendor.asked(CHAT).len() > 3).then_some(())
    })
    .await;
    let reason = "provider openai, whose account is out of credit or over its spending limit";
    eventually("the reason", async || {
        (app.job(pages[1].job).await.waiting_for == reason).then_some(())
    })
    .await;
    deployment.answer(|_| says("a line"));

    for page in pages {
        assert_eq!(app.finished(page.job).await.status(), Status::Completed);
    }
}
