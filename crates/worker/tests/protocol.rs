//! The worker over real HTTP, with the real Tesseract.

use std::{num::NonZeroUsize, process::Command, sync::LazyLock, time::Duration};

use reqwest::{
    Client, RequestBuilder, StatusCode,
    multipart::{Form, Part},
};
use scribe_document::htr::{self, route};
use scribe_imaging::Imaging;
use scribe_worker::Options;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpListener};

const LINES: [&str; 2] = [
    "Dear Margaret, the harvest is in,",
    "and Smith & Sons won't pay.",
];

/// Black text on a white page of 1000 × 400, from (60, 80).
fn typeset(text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let markup = text.replace('&', "&amp;");
    for args in [
        &[
            "text", "ink.v", &markup, "--dpi", "300", "--font", "serif 12",
        ][..],
        &["embed", "ink.v", "placed.v", "60", "80", "1000", "400"],
        &["invert", "placed.v", "page.png"],
    ] {
        assert!(
            Command::new("vips")
                .args(args)
                .current_dir(&folder)
                .status()
                .unwrap()
                .success()
        );
    }
    std::fs::read(folder.path().join("page.png")).unwrap()
}

static LETTER: LazyLock<Vec<u8>> = LazyLock::new(|| typeset(&LINES.join("\n")));

struct Worker(String);

impl Worker {
    async fn start(options: Options) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        tokio::spawn(async { axum::serve(listener, scribe_worker::router(options)).await });
        Self(address)
    }

    fn get(&self, path: &str) -> RequestBuilder {
        Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .get(format!("http://{}{path}", self.0))
    }

    fn post(&self, path: &str, image: &[u8], fields: &[(&'static str, String)]) -> RequestBuilder {
        let form = Form::new().part("image", Part::bytes(image.to_vec()).file_name("image.png"));
        let form = fields
            .iter()
            .fold(form, |form, (name, value)| form.text(*name, value.clone()));
        Client::builder()
            .no_proxy()
            .build()
            .unwrap()
            .post(format!("http://{}{path}", self.0))
            .multipart(form)
    }
}

async fn answer<T: serde::de::DeserializeOwned>(request: RequestBuilder) -> T {
    let response = request.send().await.unwrap();
    assert_eq!(
        response.status(),
        StatusCode::OK,
        "{}",
        response.text().await.unwrap()
    );
    response.json().await.unwrap()
}

async fn refusal(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (
        response.status().as_u16(),
        response.json::<htr::Refusal>().await.unwrap().message,
    )
}

fn languages(codes: &[&str]) -> [(&'static str, String); 1] {
    [(
        "hints",
        json!({"documentType": "printed", "languages": codes}).to_string(),
    )]
}

#[tokio::test]
async fn a_page_comes_back_with_lines_words_baselines_and_confidence() {
    let worker = Worker::start(Options::default()).await;

    let page: htr::Page =
        answer(worker.post(route::SEGMENT_V2, &LETTER, &languages(&["eng"]))).await;

    assert_eq!(
        (page.width, page.height, page.provenance.model.as_str()),
        (1000, 400, "tesseract")
    );
    let lines: Vec<_> = page
        .regions
        .iter()
        .flat_map(|region| &region.lines)
        .collect();
    assert_eq!(
        lines
            .iter()
            .map(|line| line.text.replace('’', "'"))
            .collect::<Vec<_>>(),
        LINES
    );
    let (first, dear) = (lines[0], lines[0].words[0].place.corners);
    assert!(
        dear.x1.abs_diff(60) < 8 && dear.y1.abs_diff(80) < 8,
        "{dear:?}"
    );
    assert!(
        first.baseline[0].y.abs_diff(dear.y2) <= 2 && first.confidence.unwrap() > 0.8,
        "{first:?}"
    );
}

#[tokio::test]
async fn version_one_finds_lines_and_reads_their_crops() {
    let worker = Worker::start(Options::default()).await;
    let raster = Imaging::default()
        .decode(LETTER.clone().into())
        .await
        .unwrap();

    let found: htr::Segments = answer(worker.post(route::SEGMENT_V1, &LETTER, &[])).await;
    let crop = raster
        .crop(
            found
                .into_layout(raster.size())
                .lines()
                .next()
                .unwrap()
                .shape
                .bounds,
        )
        .await;
    let read: Value = answer(worker.post(route::TRANSCRIBE_V1, &crop.bytes, &[])).await;

    assert_eq!(
        read,
        json!({"provider": "tesseract", "model": "tesseract", "text": LINES[0]})
    );
}

#[tokio::test]
async fn a_whole_page_is_read_as_lehighs_client_demands() {
    let worker = Worker::start(Options::default()).await;

    let read: Value = answer(worker.post(route::OCR_V1, &LETTER, &[])).await;

    assert_eq!([&read["provider"], &read["model"]], ["tesseract"; 2]);
    assert_eq!(read["lines"][0]["Text"], LINES[0]);
    assert_eq!(read["lines"][0]["words"][1]["Text"], "Margaret,");
    let corners = |it: &Value| {
        let [x, y, width, height] =
            ["X", "Y", "Width", "Height"].map(|key| it[key].as_u64().unwrap());
        assert!(
            width > 0 && height > 0 && (0.0..=1.0).contains(&it["Confidence"].as_f64().unwrap())
        );
        [x, y, x + width, y + height]
    };
    for line in read["lines"].as_array().unwrap() {
        let [left, top, right, bottom] = corners(line);
        for [x1, y1, x2, y2] in line["words"].as_array().unwrap().iter().map(corners) {
            assert!(left <= x1 && top <= y1 && x2 <= right && y2 <= bottom);
        }
    }
}

#[tokio::test]
async fn many_lines_are_read_in_the_order_asked_and_a_blank_one_keeps_its_place() {
    let worker = Worker::start(Options::default()).await;
    let band = |y1: i64, y2: i64| json!({"box": {"x1": 40, "y1": y1, "x2": 990, "y2": y2}});
    let asked = json!([
        band(5000, 5001),
        band(75, 133),
        band(300, 360),
        band(300, 304)
    ]);

    let read: htr::Lines =
        answer(worker.post(route::LINES, &LETTER, &[("lines", asked.to_string())])).await;

    assert_eq!(
        read.lines.iter().map(|line| &line.text).collect::<Vec<_>>(),
        ["", LINES[0], "", ""]
    );
    let dear = read.lines[1].words[0].place.corners;
    assert!(
        dear.x1.abs_diff(60) < 8 && dear.y1.abs_diff(80) < 8,
        "words are placed on the page: {dear:?}"
    );
}

#[tokio::test]
async fn a_blank_page_is_a_page_without_regions() {
    let worker = Worker::start(Options::default()).await;
    let raster = Imaging::default()
        .decode(LETTER.clone().into())
        .await
        .unwrap();
    let blank = raster
        .crop(scribe_document::geometry::Rect::new(0, 280, 1000, 120))
        .await;

    assert_eq!(
        answer::<htr::Page>(worker.post(route::SEGMENT_V2, &blank.bytes, &[]))
            .await
            .regions,
        []
    );
}

#[tokio::test]
async fn the_worker_tells_its_models_languages_and_capabilities() {
    let worker = Worker::start(Options::default()).await;

    let catalog: htr::Catalog = answer(worker.get(route::MODELS)).await;
    let capabilities: Value = answer(worker.get("/v2/capabilities?model=tesseract")).await;

    assert!(catalog.models[0].languages.contains(&"eng".to_owned()));
    assert_eq!(
        (&capabilities["levels"], &capabilities["readingOrder"]),
        (&json!(["region", "line", "word"]), &json!(true))
    );
}

#[tokio::test]
async fn each_refusal_says_what_to_do() {
    let worker = Worker::start(Options::default()).await;
    let segment =
        |image: &[u8], fields: &[_]| refusal(worker.post(route::SEGMENT_V2, image, fields));
    let whole_page = json!({"box": {"x1": 0, "y1": 0, "x2": 1000, "y2": 400}});
    let lines = |count| {
        refusal(worker.post(
            route::LINES,
            &LETTER,
            &[("lines", json!(vec![&whole_page; count]).to_string())],
        ))
    };

    for ((status, message), expected) in [
        (
            segment(&LETTER, &languages(&["eng", "zzz_old"])).await,
            (422, "apt-get install tesseract-ocr-zzz-old"),
        ),
        (
            segment(&LETTER, &languages(&["en"])).await,
            (422, "look like eng"),
        ),
        (
            segment(&LETTER, &languages(&["eng+fra"])).await,
            (400, "one an entry"),
        ),
        (
            segment(&LETTER, &[("hints", "{".to_owned())]).await,
            (400, "`hints`"),
        ),
        (
            segment(&LETTER, &[("model", "kraken".to_owned())]).await,
            (422, "models are tesseract, ppocr, trocr"),
        ),
        (
            segment(&LETTER[..LETTER.len() / 2], &[]).await,
            (422, "truncated"),
        ),
        (segment(b"", &[]).await, (400, "`image`")),
        (lines(17).await, (400, "send fewer")),
        (lines(htr::MAX_LINES + 1).await, (400, "at most 1000")),
    ] {
        assert!(
            status == expected.0 && message.contains(expected.1),
            "{status} {message}"
        );
    }
}

#[tokio::test]
async fn with_a_token_set_only_its_bearer_is_served() {
    let worker = Worker::start(Options {
        token: Some("open sesame".into()),
        ..Options::default()
    })
    .await;

    assert_eq!(refusal(worker.get(route::MODELS)).await.0, 401);
    assert_eq!(
        refusal(
            worker
                .post(route::SEGMENT_V1, b"x", &[])
                .bearer_auth("open")
        )
        .await
        .0,
        401
    );
    answer::<htr::Catalog>(worker.get(route::MODELS).bearer_auth("open sesame")).await;
}

#[tokio::test]
async fn a_page_that_takes_too_long_times_out() {
    let worker = Worker::start(Options {
        timeout: Duration::ZERO,
        ..Options::default()
    })
    .await;

    assert_eq!(
        refusal(worker.post(route::SEGMENT_V2, &LETTER, &[]))
            .await
            .0,
        504
    );
}

#[tokio::test]
async fn a_full_queue_answers_busy() {
    let worker = Worker::start(Options {
        concurrency: NonZeroUsize::MIN,
        ..Options::default()
    })
    .await;
    let head = "POST /v2/segment HTTP/1.1\r\nHost: worker\r\nContent-Length: 999\r\nExpect: 100-continue\r\n\
                Content-Type: multipart/form-data; boundary=b\r\n\r\n";
    let mut waiting = Vec::new();
    for _ in 0..8 {
        let mut connection = tokio::net::TcpStream::connect(&worker.0).await.unwrap();
        connection.write_all(head.as_bytes()).await.unwrap();
        // "100 Continue" comes once the request has been admitted.
        connection.peek(&mut [0]).await.unwrap();
        waiting.push(connection);
    }

    let response = worker
        .post(route::SEGMENT_V2, b"x", &[])
        .send()
        .await
        .unwrap();

    assert_eq!(
        (
            response.status().as_u16(),
            response.headers()["retry-after"].to_str().unwrap()
        ),
        (503, "2")
    );
}
