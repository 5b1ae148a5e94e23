use std::fs;

use axum::{Router, http::StatusCode};
use scribe_proto::{Code, rpc};
use tempfile::TempDir;
use tokio::{net::TcpListener, process::Command};

use super::{context_id, system_contexts, weights_for};
use crate::harness::{TestApp, Uploaded, fixtures, scribe, stdout};

/// What a command that must fail says.
async fn complaint(command: &mut Command) -> String {
    let output = command.output().await.unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

fn models(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = scribe(&[], &["models"]);
    command
        .args(arguments)
        .env("SCRIBE_MODELS__DIR", folder.path().join("models"));
    command
}

/// The default as the list shows it, which must be the one that is chosen.
async fn default_context(app: &TestApp) -> String {
    let chosen = app
        .client
        .call(rpc::ResolveContext, Default::default())
        .await
        .unwrap()
        .context
        .unwrap();
    assert_eq!(
        system_contexts(app)
            .await
            .iter()
            .filter(|it| it.is_default)
            .collect::<Vec<_>>(),
        [&chosen]
    );
    chosen.name
}

#[tokio::test]
async fn a_context_without_its_weights_is_refused_with_the_command_and_the_size() {
    let (app, scan) = (TestApp::start().await, fixtures::scan("Dear Margaret"));

    for (context, command, size) in [
        ("print", "pull ppocr --dir", "31 MB"),
        ("handwriting", "pull ppocr trocr", "1,365 MB"),
    ] {
        let refusal = Uploaded::item(
            &app.client,
            context_id(&app, context).await,
            &[("a.png", &scan, "")],
        )
        .await;
        let refusal = refusal.unwrap_err();
        assert_eq!(refusal.code, Code::FailedPrecondition);
        assert!(
            refusal.message.contains(command) && refusal.message.contains(size),
            "{refusal}"
        );
    }
    assert_eq!(
        (
            app.count("items").await,
            default_context(&app).await.as_str()
        ),
        (0, "tesseract")
    );
}

#[tokio::test]
async fn print_becomes_the_default_once_its_weights_are_added_with_no_restart() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let app = TestApp::start().await;
    assert_eq!(default_context(&app).await, "tesseract");

    stdout(&mut app.scribe(&["models", "add", "print", &weights])).await;

    assert_eq!(default_context(&app).await, "print");
    let page = app
        .upload("letter.png", &fixtures::scan("The harvest is in."))
        .await;
    app.finished(page.job).await;
    assert_eq!(app.text(page.image).await, "The harvest is in.");
    assert_eq!(app.count("ocr_runs WHERE model = 'ppocr'").await, 1);
    let listed: serde_json::Value =
        serde_json::from_str(&stdout(&mut app.scribe(&["models", "list", "--json"])).await)
            .unwrap();
    assert_eq!(
        [&listed[0]["installed"], &listed[1]["installed"]],
        [true, false]
    );
}

#[tokio::test]
async fn a_remote_worker_that_lists_ppocr_makes_print_the_default() {
    let worker = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", worker.local_addr().unwrap());
    let app = TestApp::with(&[
        ("worker.embedded", "false"),
        ("providers.scribe.url", &url),
        ("providers.scribe.segmenters", "ppocr"),
        ("providers.scribe.models", "ppocr,trocr"),
    ])
    .await;

    assert_eq!(default_context(&app).await, "print");
}

#[tokio::test]
async fn a_pull_that_the_hub_refuses_says_what_else_to_do_and_installs_nothing() {
    let (folder, listener) = (
        TempDir::new().unwrap(),
        TcpListener::bind("127.0.0.1:0").await.unwrap(),
    );
    let mut pull = models(&folder, &["pull", "handwriting"]);
    pull.env(
        "HF_ENDPOINT",
        format!("http://{}", listener.local_addr().unwrap()),
    )
    .env("NO_PROXY", "127.0.0.1");
    pull.env("HF_HOME", folder.path())
        .env_remove("HF_HUB_CACHE")
        .env_remove("HF_HUB_OFFLINE")
        .env_remove("HF_TOKEN");
    tokio::spawn(async {
        axum::serve(
            listener,
            Router::new().fallback(async || StatusCode::FORBIDDEN),
        )
        .await
    });

    let said = complaint(&mut pull).await;

    assert!(
        said.contains("403")
            && said.contains("scribe models add")
            && said.contains("failed: ppocr, trocr"),
        "{said}"
    );
    assert_eq!(
        stdout(&mut models(&folder, &["list"]))
            .await
            .matches("missing")
            .count(),
        2
    );
}

#[tokio::test]
async fn files_that_do_not_load_are_not_added() {
    let (folder, source) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let add = async |name| {
        complaint(&mut models(
            &folder,
            &["add", name, source.path().to_str().unwrap()],
        ))
        .await
    };
    assert!(
        add("print")
            .await
            .contains("holds no weights: ppocr has det.onnx")
    );

    for file in [
        "det.onnx",
        "rec.onnx",
        "config.json",
        "vocab.json",
        "model.safetensors",
    ] {
        fs::write(source.path().join(file), "{}").unwrap();
    }

    assert!(add("ppocr").await.contains("det.onnx cannot be used"));
    assert!(add("trocr").await.contains("config.json cannot be used"));
    assert_eq!(
        stdout(&mut models(&folder, &["list"]))
            .await
            .matches("missing")
            .count(),
        2
    );
}
