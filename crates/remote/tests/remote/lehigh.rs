//! Against a stand-in for Lehigh's worker, which reads only whole pages.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use axum::{
    Json, Router,
    extract::{Query, Request},
    http::{Method, StatusCode},
    middleware::{Next, from_fn},
    response::IntoResponse,
    routing::{get, post},
};
use scribe_document::geometry::Rect;
use scribe_domain::{DocumentType, Failure, ModelChoice};
use scribe_remote::providers::Registry;
use serde_json::{Value, json};

use crate::{reading::*, serve, workers::fields};

/// A line whose words are 100 wide.
fn line(x: usize, y: usize, text: &str) -> Value {
    let part = |x, width, text| json!({"X": x, "Y": y, "Width": width, "Height": 50, "Text": text, "Confidence": 0.9});
    let words = Vec::from_iter(
        text.split(' ')
            .enumerate()
            .map(|(at, word)| part(x + 100 * at, 100, word)),
    );
    let mut line = part(x, 100 * words.len(), text);
    line["words"] = words.into();
    line
}

/// It finds lines with `kraken`, reads with `catmus`, and knows no ledgers.
fn worker() -> Router {
    let capabilities = async |Query(query): Query<HashMap<String, String>>| match &*query["model"] {
        "kraken" => Ok(Json(json!({"levels": ["line"]}))),
        _ => Err((StatusCode::BAD_REQUEST, "unsupported segmentation model\n")),
    };
    let segment = async |form| {
        let fields = fields(form).await;
        if fields["model"] != "kraken" || fields["hints"].contains("ledger") {
            return Err((StatusCode::BAD_GATEWAY, "segment page failed\n"));
        }
        Ok(Json(
            json!({"htrPage": 1, "width": 128, "height": 64, "regions": null}),
        ))
    };
    let ocr = async |form| {
        if fields(form).await["model"] != "catmus" {
            return Err((StatusCode::BAD_REQUEST, "unsupported recognition model\n"));
        }
        let mut wordless = line(0, 300, "Yours truly");
        wordless["words"] = Value::Null;
        let lines = [
            line(0, 0, "Dear Sir"),
            line(0, 30, "rent 4s 6d"),
            line(0, 200, "I cannot"),
            line(200, 204, "come"),
            wordless,
        ];
        Ok(Json(
            json!({"provider": "kraken", "model": "catmus", "lines": lines}),
        ))
    };
    Router::new()
        .route("/v2/capabilities", get(capabilities))
        .route("/v2/segment", post(segment))
        .route("/v1/ocr", post(ocr))
}

async fn registry_of(routes: Router) -> Registry {
    let url = serve(routes).await;
    registry(&format!(
        "p.kind=htr p.url={url} p.segmenters=kraken,catmus,gone p.models=catmus,lost"
    ))
}

fn finding_with(segmenter: &str) -> ModelChoice {
    ModelChoice {
        segmentation_model: segmenter.into(),
        ..choice()
    }
}

#[tokio::test]
async fn the_pages_own_lines_get_the_words_that_lie_along_them() {
    let (registry, caller, page) = (
        registry_of(worker()).await,
        caller(1),
        page_of("black", 400, 400).await,
    );
    let read = async |boxes: &[[u32; 4]]| {
        let shapes = Vec::from_iter(
            boxes
                .iter()
                .map(|&[x, y, width, height]| Rect::new(x, y, width, height).into()),
        );
        let lines = read_at(&registry, &caller, &choice(), &page, &shapes).await;
        Vec::from_iter(
            lines
                .into_iter()
                .map(|it| it.unwrap_or_else(|it| it.failure.to_string())),
        )
    };

    let boxes = [
        [0, 2, 210, 52],
        [0, 28, 100, 50],
        [105, 28, 200, 50],
        [0, 120, 300, 50],
        [0, 200, 300, 55],
        [0, 300, 200, 50],
    ];
    assert_eq!(
        read(&boxes).await,
        [
            "Dear Sir",
            "rent",
            "4s 6d",
            "blank_answer",
            "I cannot come",
            "Yours truly"
        ]
    );
    caller.take_audits();
    assert_eq!(
        read(&[[0, 10, 200, 55]]).await,
        ["Dear Sir"],
        "without its neighbour's words"
    );
    assert_eq!(caller.take_audits().len(), 1);
    assert_eq!(
        read(&[[0, 300, 100, 50]]).await,
        ["blank_answer"],
        "a line without words is not cut"
    );
}

#[tokio::test]
async fn a_recognition_model_finds_and_reads_a_page_in_one_call() {
    let (registry, caller, choice) = (
        registry_of(worker()).await,
        caller(1),
        finding_with("catmus"),
    );

    let layout = registry
        .segment(&caller, &choice, &page_of("black", 400, 400).await)
        .await
        .unwrap();

    let first = layout.lines().next().unwrap();
    assert_eq!(
        (&*first.text, first.words[1].shape.bounds),
        ("Dear Sir", Rect::new(100, 0, 100, 50))
    );
    assert!(registry.reuses_text(&choice));
    assert_eq!((layout.lines().count(), caller.take_audits().len()), (5, 1));
}

#[tokio::test]
async fn what_the_worker_does_not_know_is_no_outage_and_a_proxys_502_is() {
    let (up, page) = (registry_of(worker()).await, page().await);
    let down =
        registry_of(Router::new().fallback(async |_: bytes::Bytes| StatusCode::BAD_GATEWAY)).await;
    let ledger = ModelChoice {
        document_type: DocumentType::Ledger,
        ..finding_with("kraken")
    };
    for (registry, choice, expected) in [
        (&up, finding_with("gone"), (Failure::UnservedModel, false)),
        (&up, ledger, (Failure::UnknownToWorker, false)),
        (&down, finding_with("kraken"), (Failure::Unavailable, true)),
    ] {
        let error = registry
            .segment(&caller(1), &choice, &page)
            .await
            .unwrap_err();
        assert_eq!((error.failure, error.outage), expected);
    }
    let lost = ModelChoice {
        transcription_model: "lost".into(),
        ..choice()
    };
    let error = read(&up, &caller(1), &lost, 1).await.remove(0).unwrap_err();
    assert_eq!(
        (error.failure, error.outage),
        (Failure::UnservedModel, false)
    );
}

#[tokio::test]
async fn a_page_whose_time_ran_out_in_the_workers_queue_is_sent_again() {
    let is_busy = Arc::new(AtomicBool::new(true));
    let queue = move |request: Request, next: Next| {
        let gives_up = request.method() == Method::POST && is_busy.swap(false, Relaxed);
        async move {
            let answer = next.run(request).await;
            if gives_up {
                StatusCode::OK.into_response()
            } else {
                answer
            }
        }
    };
    let (registry, caller) = (registry_of(worker().layer(from_fn(queue))).await, caller(1));

    let page = page_of("black", 400, 400).await;
    let layout = registry
        .segment(&caller, &finding_with("catmus"), &page)
        .await;

    assert_eq!(layout.unwrap().lines().count(), 5);
    let failures = Vec::from_iter(caller.take_audits().iter().map(|it| it.failure));
    assert_eq!(failures, [Some(Failure::Timeout), None]);
}
