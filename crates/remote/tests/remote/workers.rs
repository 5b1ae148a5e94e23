use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use axum::{
    Json, Router,
    extract::{Multipart, RawQuery},
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use scribe_document::geometry::Rect;
use scribe_domain::{DocumentType, Failure, ModelChoice};
use scribe_remote::providers::{EMBEDDED, Registry, WorkerEndpoint};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::{reading::*, serve, settings};

/// The text fields of a form that has an image file.
pub async fn fields(mut form: Multipart) -> HashMap<String, String> {
    let (mut fields, mut has_image) = (HashMap::new(), false);
    while let Some(field) = form.next_field().await.unwrap() {
        match field.name().unwrap().to_owned() {
            name if name == "image" => {
                has_image = field.file_name().is_some() && field.content_type() == Some("image/png")
            }
            name => drop(fields.insert(name, field.text().await.unwrap())),
        }
    }
    assert!(has_image);
    fields
}

fn version_one() -> Router {
    let segment = async |form| {
        assert_eq!(
            fields(form).await,
            HashMap::from([("model".into(), "lines".into())])
        );
        Json(
            json!({"words": [{"X": 1, "Y": 2, "Width": 30, "Height": 10, "Text": "", "Confidence": 0}]}),
        )
    };
    let transcribe = async |form| Json(json!({"text": fields(form).await["model"]}));
    Router::new()
        .route("/v1/segment", post(segment))
        .route("/v1/transcribe", post(transcribe))
}

async fn first_line(
    routes: Router,
    choice: &ModelChoice,
) -> Rect<scribe_document::geometry::ImageSpace> {
    let registry = registry(&format!(
        "p.kind=htr p.url={} p.segmenters=lines",
        serve(routes).await
    ));
    registry
        .segment(&caller(1), choice, &page().await)
        .await
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .shape
        .bounds
}

#[tokio::test]
async fn version_two_gets_the_hints_and_version_one_is_the_fallback() {
    let capable = || {
        version_one().route(
            "/v2/capabilities",
            get(async || Json(json!({"levels": ["line"]}))),
        )
    };
    let segment = async |form| {
        assert_eq!(
            fields(form).await["hints"],
            r#"{"documentType":"letter","languages":["fra"]}"#
        );
        let corners = json!({"x1": 5, "y1": 5, "x2": 25, "y2": 15});
        Json(
            json!({"htrPage": 1, "width": 64, "height": 32, "regions": [{"box": corners, "lines": [{"box": corners}]}]}),
        )
    };
    let choice = ModelChoice {
        document_type: DocumentType::Letter,
        languages: vec!["fra".into()],
        ..choice()
    };

    assert_eq!(
        first_line(capable().route("/v2/segment", post(segment)), &choice).await,
        Rect::new(10, 10, 40, 20)
    );
    assert_eq!(
        first_line(capable(), &choice).await,
        Rect::new(1, 2, 30, 10)
    );
    assert_eq!(
        first_line(version_one(), &choice).await,
        Rect::new(1, 2, 30, 10)
    );
}

#[tokio::test]
async fn an_identity_token_is_for_the_operators_audience_and_is_kept_until_near_expiry() {
    for (expiry, fetches) in [(99_999_999_999u64, 1), (1, 3)] {
        let token = format!(
            "h.{}.s",
            BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string())
        );
        let (issued, bearer) = (Arc::new(AtomicUsize::new(0)), format!("Bearer {token}"));
        let count = issued.clone();
        let issue = async move |RawQuery(query), headers: HeaderMap| {
            assert!(
                query.unwrap() == "audience=https%3A%2F%2Fhtr.test"
                    && headers["metadata-flavor"] == "Google"
            );
            count.fetch_add(1, SeqCst);
            token
        };
        let transcribe = async move |headers: HeaderMap, form| {
            assert_eq!(headers["authorization"], bearer);
            Json(json!({"text": fields(form).await["model"]}))
        };
        let url = serve(
            Router::new()
                .route("/token", get(issue))
                .route("/v1/transcribe", post(transcribe)),
        )
        .await;
        let registry = registry(&format!(
            "p.kind=htr p.url={url} p.models=hand p.token_url={url}/token p.audience=https://htr.test"
        ));

        assert_eq!(
            read(&registry, &caller(1), &choice(), 3).await,
            vec![Ok("hand".to_owned()); 3]
        );
        assert_eq!(issued.load(SeqCst), fetches);
    }
}

/// Reads each line as its token and its x, and the second as blank.
async fn own_worker(token: &'static str) -> WorkerEndpoint {
    let lines = async move |headers: HeaderMap, form| {
        assert_eq!(headers["authorization"], format!("Bearer {token}"));
        let fields = fields(form).await;
        if fields["hints"].contains("frk") {
            return (
                StatusCode::UNPROCESSABLE_ENTITY,
                Json(json!({"code": "missing_language", "message": ""})),
            );
        }
        let mut lines: Vec<Value> = serde_json::from_str(&fields["lines"]).unwrap();
        for line in lines.iter_mut().filter(|line| line["box"]["x1"] != 1) {
            line["text"] = format!("{token} {}", line["box"]["x1"]).into();
        }
        (
            StatusCode::OK,
            Json(json!({"provenance": {}, "lines": lines})),
        )
    };
    let models = async || Json(json!({"models": [{"name": EMBEDDED, "languages": ["eng"]}]}));
    let routes = Router::new()
        .route("/scribe/v1/lines", post(lines))
        .route("/scribe/v1/models", get(models));
    WorkerEndpoint {
        url: serve(routes).await.parse().unwrap(),
        token: token.into(),
    }
}

fn embedded(language: &str) -> (watch::Sender<Option<WorkerEndpoint>>, Registry, ModelChoice) {
    let (endpoint, watched) = watch::channel(None);
    let (segmentation_model, transcription_provider) = (EMBEDDED.into(), EMBEDDED.into());
    let choice = ModelChoice {
        segmentation_model,
        transcription_provider,
        languages: vec![language.into()],
        ..choice()
    };
    (
        endpoint,
        Registry::new(settings(""), settings(""), Some(watched)).unwrap(),
        choice,
    )
}

#[tokio::test]
async fn the_embedded_worker_reads_many_lines_a_call_and_is_followed_across_a_restart() {
    let ((endpoint, registry, choice), caller) = (embedded("eng"), caller(1));
    endpoint.send_replace(Some(own_worker("first").await));
    let lines = read(&registry, &caller, &choice, 70).await;

    assert_eq!(
        (lines[0].as_deref(), lines[69].as_deref()),
        (Ok("first 0"), Ok("first 69"))
    );
    assert_eq!(lines[1], Err(Failure::BlankAnswer.into()));
    assert_eq!(caller.take_audits().len(), 2);

    endpoint.send_replace(Some(own_worker("second").await));
    assert_eq!(
        read(&registry, &caller, &choice, 1).await,
        [Ok("second 0".into())]
    );
}

#[tokio::test]
async fn a_missing_language_is_answered_with_its_install_command() {
    let (endpoint, registry, choice) = embedded("frk");
    endpoint.send_replace(Some(own_worker("token").await));

    let message = registry
        .check(&caller(1), &choice)
        .await
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("apt-get install tesseract-ocr-frk"),
        "{message}"
    );
    assert_eq!(
        read(&registry, &caller(1), &choice, 1).await[0]
            .as_ref()
            .unwrap_err()
            .failure,
        Failure::UnknownModel
    );
    assert_eq!(
        registry
            .check(
                &caller(1),
                &ModelChoice {
                    languages: vec!["eng".into()],
                    ..choice
                }
            )
            .await,
        Ok(())
    );
}
