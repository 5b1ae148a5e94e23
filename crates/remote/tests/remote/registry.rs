use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use axum::{Json, Router, http::HeaderMap, routing::post};
use scribe_domain::{Failure, ModelChoice, WorkspaceId};
use scribe_remote::providers::{Caller, Registry};
use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::{reading::*, serve, settings};

#[test]
fn without_settings_there_is_no_provider() {
    let catalog = registry("").catalog();
    assert!(catalog.providers.is_empty() && catalog.segmenters.is_empty());
}

#[test]
fn a_wrong_setting_is_named() {
    for (providers, named) in [
        ("openai.models=m", "providers.openai.url is required"),
        (
            "p.url=http://a.test p.models=m",
            "providers.p.kind must be one of anthropic, gemini, ollama, openai, htr",
        ),
        ("ollama.url=http://a.test", "providers.ollama.models"),
        (
            "ollama.url=http://me:secret@a.test ollama.models=m",
            "providers.ollama.url",
        ),
        (
            "ollama.url=http://a.test ollama.segmenters=m",
            "providers.ollama.segmenters is for workers",
        ),
        (
            "htr.url=http://a.test htr.models=m htr.audience=a",
            "providers.htr.token_url",
        ),
        (
            "htr.url=http://a.test htr.segmenters=m scribe.url=http://b.test scribe.segmenters=m",
            "already taken",
        ),
    ] {
        let message = Registry::new(settings(""), settings(providers), None)
            .err()
            .unwrap()
            .to_string();
        assert!(
            message.contains(named) && !message.contains("secret"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn a_choice_outside_the_catalogue_is_told_what_there_is() {
    let registry = registry(
        "htr.url=http://a.test htr.segmenters=lines p.kind=anthropic p.url=http://a.test p.models=a,b",
    );
    let check = async |choice| {
        registry
            .check(&caller(1), &choice)
            .await
            .map_err(|error| error.to_string())
    };

    assert_eq!(check(choice()).await, Ok(()));
    for (choice, told) in [
        (
            ModelChoice {
                segmentation_model: "x".into(),
                ..choice()
            },
            "[lines]",
        ),
        (
            ModelChoice {
                transcription_provider: "htr".into(),
                ..choice()
            },
            "[p]",
        ),
        (
            ModelChoice {
                transcription_model: "../x".into(),
                ..choice()
            },
            "[a, b]",
        ),
        (
            ModelChoice {
                temperature: Some(1.5),
                ..choice()
            },
            "at most 1",
        ),
    ] {
        assert!(check(choice).await.unwrap_err().ends_with(told), "{told}");
    }
}

fn says(text: &str) -> Json<Value> {
    Json(json!({"response": text, "done": true}))
}

#[tokio::test]
async fn a_workspaces_secret_comes_before_the_operators_key_and_without_either_nothing_is_sent() {
    let echo =
        async |headers: HeaderMap, _: String| says(headers["authorization"].to_str().unwrap());
    let provider = format!(
        "p.kind=ollama p.models=m p.requires_key=true p.url={}",
        serve(Router::new().fallback(echo)).await
    );
    let (shared, bare) = (
        registry(&format!("{provider} p.api_key=operators")),
        registry(&provider),
    );
    let keyless = Caller::new(WorkspaceId(2), HashMap::new());

    assert_eq!(
        read(&shared, &caller(1), &choice(), 1).await,
        [Ok(format!("Bearer {KEY}"))]
    );
    assert_eq!(
        read(&shared, &keyless, &choice(), 1).await,
        [Ok("Bearer operators".into())]
    );
    assert_eq!(
        read(&bare, &keyless, &choice(), 1).await,
        [Err(Failure::MissingCredential.into())]
    );
    assert!(
        bare.catalog().providers[0].requires_api_key
            && !shared.catalog().providers[0].requires_api_key
    );
}

#[tokio::test]
async fn calls_fill_the_narrowest_limit_and_never_pass_it() {
    for (reading, provider, width) in [
        ("concurrency=3", 8, 3),
        ("workspace_concurrency=2", 8, 4),
        ("", 2, 2),
    ] {
        let state = Arc::new((
            Barrier::new(width),
            AtomicUsize::new(0),
            AtomicUsize::new(0),
        ));
        let shared = state.clone();
        // Answers only when the limit is full, so too few calls would hang.
        let generate = async move |_: String| {
            let (full, running, most) = &*shared;
            most.fetch_max(running.fetch_add(1, SeqCst) + 1, SeqCst);
            full.wait().await;
            running.fetch_sub(1, SeqCst);
            says("line")
        };
        let url = serve(Router::new().route("/api/generate", post(generate))).await;
        let providers =
            format!("p.kind=ollama p.models=m p.url={url} p.concurrency={provider} p.timeout=20s");
        let registry = Registry::new(settings(reading), settings(&providers), None).unwrap();
        let (callers, choice) = ([caller(1), caller(2)], choice());

        let lines = futures::future::join_all(
            callers
                .iter()
                .map(|caller| read(&registry, caller, &choice, 6)),
        )
        .await;
        assert!(lines.concat().iter().all(Result::is_ok));
        assert_eq!(state.2.load(SeqCst), width);
    }
}
