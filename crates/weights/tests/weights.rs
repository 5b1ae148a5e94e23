//! Pulling from a hub on loopback, and adding from folders.

use std::{
    collections::VecDeque,
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Body,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use scribe_weights::{Folder, Found, Hub, Model, PPOCR, Pinned, Result, TROCR};
use tempfile::TempDir;
use tokio::net::TcpListener;

const CONTENT: &str = "hello world";
const ROUTE: &str = "/maker/toy/resolve/abc123/weights.bin";

static TOY: Model = Model {
    name: "toy",
    context: "",
    source: "",
    files: &[Pinned {
        name: "weights.bin",
        repository: "maker/toy",
        revision: "abc123",
        path: "weights.bin",
        bytes: 11,
        sha256: "b94d27b9934d3e08a52e52d7da7dabfac484efe37a5380ee9088f7ace2efcde9",
        optional: false,
    }],
    languages: &[],
};

enum Answer {
    /// From where `Range` says.
    Rest,
    Whole(&'static str),
    Status(u16),
    Elsewhere(String),
}

struct StandIn {
    url: String,
    requests: Arc<Mutex<Vec<HeaderMap>>>,
}

impl StandIn {
    async fn start(answers: impl Into<VecDeque<Answer>>) -> Self {
        let (answers, requests) = (
            Arc::new(Mutex::new(answers.into())),
            Arc::<Mutex<Vec<_>>>::default(),
        );
        let seen = requests.clone();
        let answer = async move |headers: HeaderMap| -> Response {
            let range = headers
                .get("range")
                .map(|range| range.to_str().unwrap().to_owned());
            let start = range.map_or(0, |range| {
                range["bytes=".len()..range.len() - 1].parse().unwrap()
            });
            seen.lock().unwrap().push(headers);
            match answers.lock().unwrap().pop_front().unwrap() {
                Answer::Rest if start > 0 => {
                    (StatusCode::PARTIAL_CONTENT, &CONTENT[start..]).into_response()
                }
                Answer::Rest => CONTENT.into_response(),
                Answer::Whole(body) => body.into_response(),
                Answer::Status(status) => {
                    (StatusCode::from_u16(status).unwrap(), Body::empty()).into_response()
                }
                Answer::Elsewhere(url) => Redirect::temporary(&url).into_response(),
            }
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async {
            axum::serve(listener, Router::new().route(ROUTE, get(answer))).await
        });
        Self { url, requests }
    }

    fn sent(&self, header: &str) -> Vec<String> {
        let value = |headers: &HeaderMap| {
            headers
                .get(header)
                .map_or("", |it| it.to_str().unwrap())
                .to_owned()
        };
        self.requests.lock().unwrap().iter().map(value).collect()
    }

    /// Answers the last progress.
    async fn pull(&self, folder: &Folder, variables: &[(&str, &str)]) -> Result<u64> {
        let variables = [variables, &[("HF_ENDPOINT", &self.url)]].concat();
        let hub = Hub::new(
            |name| {
                variables
                    .iter()
                    .find(|it| it.0 == name)
                    .map(|it| it.1.to_owned())
            },
            None,
        )?;
        let (staging, progress) = (folder.stage(&TOY)?, Mutex::new(0));
        hub.pull(&staging, |bytes| *progress.lock().unwrap() = bytes)
            .await?;
        staging.install().map(|()| progress.into_inner().unwrap())
    }
}

fn empty() -> (TempDir, Folder) {
    let temporary = TempDir::new().unwrap();
    let folder = Folder::new(Some(temporary.path().join("models")));
    (temporary, folder)
}

fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn leave_partial(folder: &Folder, content: &str) {
    write(
        &folder.stage(&TOY).unwrap().path().join("weights.bin"),
        content,
    );
}

fn installed(folder: &Folder) -> String {
    fs::read_to_string(folder.of(&TOY).join("weights.bin")).unwrap()
}

#[tokio::test]
async fn a_pull_follows_the_redirect_and_keeps_the_token_from_the_other_host() {
    let ((_kept, folder), storage) = (empty(), StandIn::start([Answer::Rest]).await);
    let hub = StandIn::start([Answer::Elsewhere(format!("{}{ROUTE}", storage.url))]).await;

    assert_eq!(
        hub.pull(&folder, &[("HF_TOKEN", "secret")]).await.unwrap(),
        11
    );

    assert_eq!(installed(&folder), CONTENT);
    assert_eq!(
        (hub.sent("authorization"), storage.sent("authorization")),
        (vec!["Bearer secret".into()], vec!["".into()])
    );
}

#[tokio::test]
async fn a_download_goes_on_from_where_it_stopped_and_outlasts_an_outage() {
    let ((_kept, folder), hub) = (
        empty(),
        StandIn::start([Answer::Status(503), Answer::Rest]).await,
    );
    leave_partial(&folder, "hello");
    assert!(!folder.has(&TOY));

    hub.pull(&folder, &[]).await.unwrap();

    assert_eq!(
        (installed(&folder), hub.sent("range")),
        (CONTENT.into(), vec!["bytes=5-".into(); 2])
    );
}

#[tokio::test]
async fn a_download_starts_again_when_the_hub_ignores_the_range_or_the_start_was_wrong() {
    for (partial, answers) in [
        ("hello", vec![Answer::Whole(CONTENT)]),
        ("jelly", vec![Answer::Rest, Answer::Rest]),
    ] {
        let ((_kept, folder), hub) = (empty(), StandIn::start(answers).await);
        leave_partial(&folder, partial);

        hub.pull(&folder, &[]).await.unwrap();

        assert_eq!(installed(&folder), CONTENT);
    }
}

#[tokio::test]
async fn nothing_is_installed_from_a_hub_that_refuses_fails_or_sends_other_bytes() {
    for (answers, message) in [
        (
            vec![Answer::Whole("hello earth")],
            "pinned size and SHA-256",
        ),
        (
            vec![Answer::Whole("hello world, and more")],
            "pinned size and SHA-256",
        ),
        (
            vec![Answer::Status(403)],
            "answered 403 for maker/toy/weights.bin",
        ),
        ([500; 4].map(Answer::Status).into(), "run the command again"),
    ] {
        let ((_kept, folder), hub) = (empty(), StandIn::start(answers).await);

        let error = hub.pull(&folder, &[]).await.unwrap_err().to_string();

        assert!(error.contains(message) && !folder.has(&TOY), "{error}");
    }
}

#[tokio::test]
async fn offline_only_the_hubs_cache_is_used() {
    let ((home, folder), hub) = (empty(), StandIn::start([]).await);
    let variables = [
        ("HF_HUB_OFFLINE", "1"),
        ("HF_HOME", home.path().to_str().unwrap()),
    ];
    let cached = home
        .path()
        .join("hub/models--maker--toy/snapshots/abc123/weights.bin");

    write(&cached, "hello earth");
    assert!(
        hub.pull(&folder, &variables)
            .await
            .unwrap_err()
            .to_string()
            .contains("HF_HUB_OFFLINE")
    );
    write(&cached, CONTENT);
    hub.pull(&folder, &variables).await.unwrap();

    assert_eq!(
        (installed(&folder), hub.sent("range").len()),
        (CONTENT.into(), 0)
    );
}

#[tokio::test]
async fn weights_from_the_hubs_cache_do_not_keep_a_mode_that_hides_them() {
    let ((home, folder), hub) = (empty(), StandIn::start([]).await);
    let cached = home
        .path()
        .join("models--maker--toy/snapshots/abc123/weights.bin");
    write(&cached, CONTENT);
    let permissions = |path: &Path| path.metadata().unwrap().permissions();
    let usual = permissions(&cached);
    fs::set_permissions(&cached, fs::Permissions::from_mode(0o400)).unwrap();

    let variables = [("HF_HUB_CACHE", home.path().to_str().unwrap())];
    hub.pull(&folder, &variables).await.unwrap();

    assert_eq!(permissions(&folder.of(&TOY).join("weights.bin")), usual);
}

#[test]
fn one_process_at_a_time_installs_a_model() {
    let (_kept, folder) = empty();
    let _first = folder.stage(&TOY).unwrap();

    assert!(
        folder
            .stage(&TOY)
            .err()
            .unwrap()
            .to_string()
            .contains("another process is installing toy")
    );
}

#[test]
fn missing_weights_come_with_their_command_and_size() {
    let missing = Folder::new(Some("/no/weights".into()))
        .require([&PPOCR, &TROCR])
        .unwrap_err()
        .to_string();

    assert!(
        missing.ends_with(
            "`scribe models pull ppocr trocr --dir '/no/weights'`, which downloads 1,365 MB"
        ),
        "{missing}"
    );
}

#[test]
fn files_of_one_name_are_told_apart_by_their_folders() {
    let (source, folder) = empty();
    for (path, content) in [
        ("det_onnx/inference.onnx", "d"),
        ("det_onnx/inference.yml", ""),
        ("rec_onnx/inference.onnx", "r"),
    ] {
        write(
            &source.path().join(format!("PP-OCRv6_small_{path}")),
            content,
        );
    }

    let staging = folder.stage(&PPOCR).unwrap();
    let are_pinned = Found::search(&PPOCR, source.path())
        .unwrap()
        .unwrap()
        .copy_to(&staging)
        .unwrap();
    staging.install().unwrap();

    let read = |name| fs::read_to_string(folder.of(&PPOCR).join(name)).ok();
    assert_eq!(
        ["det.onnx", "rec.onnx", "rec.yml"].map(read),
        [Some("d".into()), Some("r".into()), None]
    );
    assert!(
        !are_pinned
            && folder.has(&PPOCR)
            && Found::search(&TROCR, source.path()).unwrap().is_none()
    );
    // The installed copy is now in the folder too.
    assert!(
        Found::search(&PPOCR, source.path())
            .err()
            .unwrap()
            .to_string()
            .contains("could be det.onnx")
    );
}
