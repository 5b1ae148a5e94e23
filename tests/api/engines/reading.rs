use std::{fs, path::Path};

use bytes::Bytes;
use scribe_document::htr::{self, route};
use scribe_weights::Folder;
use tempfile::TempDir;
use tokio::net::TcpListener;

use super::{context_id, weights_for};
use crate::harness::{TestApp, Uploaded, annotations, corpus, fixtures, scribe, stdout};

const HEADING: &str = "News from the Harbour";
const LEFT: [&str; 4] = [
    "The ship came in on Monday with",
    "a cargo of timber and salted fish,",
    "and her master went ashore to",
    "ask for the price of new sails.",
];
const RIGHT: [&str; 4] = [
    "By Friday the wind had turned,",
    "so the whole crew stayed in town",
    "and spent what they had earned",
    "on bread, boots and tobacco.",
];

/// A heading over two columns, turned clockwise by some degrees.
fn newspaper(degrees: &str) -> Bytes {
    let (left, right) = (LEFT.join("\n"), RIGHT.join("\n"));
    let set = |file, text, font| ["text", file, text, "--font", font, "--dpi", "150"];
    fixtures::vips(
        &[
            &set("heading.v", HEADING, "DejaVu Serif 22"),
            &set("left.v", &left, "DejaVu Serif 12"),
            &set("right.v", &right, "DejaVu Serif 12"),
            &["embed", "heading.v", "a.v", "230", "40", "1000", "320"],
            &["insert", "a.v", "left.v", "b.v", "40", "130"],
            &["insert", "b.v", "right.v", "c.v", "520", "130"],
            &["rotate", "c.v", "d.v", degrees],
            &["invert", "d.v", "page.png"],
        ],
        "page.png",
    )
}

async fn segment(weights: &str, model: &str, image: Bytes) -> htr::Page {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!(
        "http://{}{}",
        listener.local_addr().unwrap(),
        route::SEGMENT_V2
    );
    let options = scribe_worker::Options {
        weights: Folder::new(Some(weights.into())),
        ..Default::default()
    };
    tokio::spawn(async { axum::serve(listener, scribe_worker::router(options)).await });
    let image = reqwest::multipart::Part::stream(image).file_name("page.png");
    let form = reqwest::multipart::Form::new()
        .text("model", model.to_owned())
        .part("image", image);
    let answer = reqwest::Client::builder()
        .no_proxy()
        .build()
        .unwrap()
        .post(url)
        .multipart(form)
        .send()
        .await;
    answer
        .unwrap()
        .error_for_status()
        .unwrap()
        .json()
        .await
        .unwrap()
}

fn lines(page: &htr::Page) -> Vec<&htr::Line> {
    page.regions
        .iter()
        .flat_map(|region| &region.lines)
        .collect()
}

#[tokio::test]
async fn print_is_read_column_by_column_however_the_page_is_turned() {
    let Some(weights) = weights_for("print") else {
        return;
    };

    for degrees in ["0", "7", "90", "183", "270"] {
        let page = segment(&weights, "ppocr", newspaper(degrees)).await;

        let text: Vec<_> = lines(&page).iter().map(|line| line.text.as_str()).collect();
        assert_eq!(
            text,
            [&[HEADING][..], &LEFT, &RIGHT].concat(),
            "at {degrees} degrees"
        );
        assert_eq!(
            page.regions
                .iter()
                .map(|it| it.kind.as_str())
                .collect::<Vec<_>>(),
            ["heading", "text", "text"]
        );
    }
}

#[tokio::test]
async fn print_has_outlines_confidence_and_the_word_boxes_that_tesseract_finds() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let scan = fixtures::scan("Dear Margaret, the harvest is in.");

    let (page, reference) = (
        segment(&weights, "ppocr", scan.clone()).await,
        segment(&weights, "tesseract", scan).await,
    );

    let (line, reference) = (lines(&page)[0], lines(&reference)[0]);
    assert!(
        line.place.polygon.len() == 4 && line.confidence > Some(0.9),
        "{line:?}"
    );
    assert_eq!(line.words.len(), 6);
    for (word, other) in line.words.iter().zip(&reference.words) {
        let (found, wanted) = (word.place.corners, other.place.corners);
        // A letter is about 20 pixels wide.
        assert!(
            found.x1.abs_diff(wanted.x1) < 15 && found.x2.abs_diff(wanted.x2) < 15,
            "{word:?} is not at {other:?}"
        );
        assert!(
            found.y1 <= wanted.y1 && wanted.y2 <= found.y2 && word.confidence > Some(0.5),
            "{word:?}"
        );
    }
    assert_eq!(
        segment(&weights, "ppocr", fixtures::blank(300, 1, "png"))
            .await
            .regions,
        []
    );
}

#[tokio::test]
async fn a_handwriting_job_reads_sloping_lines_of_unequal_length_with_confidence() {
    let Some(weights) = weights_for("handwriting") else {
        return;
    };
    let app = TestApp::with(&[("models.dir", &weights)]).await;
    let text = "my dear friend\nwe shall come to see you in the spring\nif the weather is good";
    let letter = fixtures::vips(
        &[
            &[
                "text",
                "ink.v",
                text,
                "--font",
                "DejaVu Sans 12",
                "--dpi",
                "200",
                "--spacing",
                "30",
            ],
            &["embed", "ink.v", "level.v", "40", "40", "800", "300"],
            &["rotate", "level.v", "page.v", "6"],
            &["invert", "page.v", "page.png"],
        ],
        "page.png",
    );

    let context = context_id(&app, "handwriting").await;
    let page = Uploaded::item(&app.client, context, &[("letter.png", &letter, "")])
        .await
        .unwrap()
        .remove(0);
    let job = app.finished(page.job).await;

    assert_eq!(app.text(page.image).await, text, "{job:?}");
    assert_eq!(
        (
            job.completed_segments,
            app.count("ocr_runs WHERE model = 'trocr'").await
        ),
        (3, 1)
    );
    assert_eq!(
        app.page(page.image)
            .await
            .annotation_page_json
            .matches("\"confidence\":")
            .count(),
        3
    );
}

/// The character error rate of `scribe transcribe` on one page of the corpus, by `scribe eval`.
async fn error_rate(weights: &str, context: &str, image: &Path) -> f64 {
    let (folder, truth) = (TempDir::new().unwrap(), image.with_extension("txt"));
    let mut transcribe = scribe(
        &[],
        &["transcribe", "--context", context, image.to_str().unwrap()],
    );
    let result = folder.path().join("result.txt");
    fs::write(
        &result,
        stdout(transcribe.env("SCRIBE_MODELS__DIR", weights)).await,
    )
    .unwrap();
    let report = stdout(scribe(&[], &["eval", "--json"]).args([truth, result])).await;
    serde_json::from_str::<serde_json::Value>(&report)
        .unwrap()
        .pointer("/total/cer")
        .unwrap()
        .as_f64()
        .unwrap()
}

#[tokio::test]
async fn real_pages_of_print_in_columns_and_of_handwriting_are_mostly_right() {
    let (Some(corpus), Some(weights)) = (corpus(), weights_for("handwriting")) else {
        return;
    };

    for (context, page, most) in [
        ("print", "print/fr-1910-twocol-argus-11.jpg", 0.04),
        ("handwriting", "hand/en-1905-letter-058.jpg", 0.25),
    ] {
        let rate = error_rate(&weights, context, &corpus.join("pages").join(page)).await;
        assert!(rate <= most, "{page}: {rate}");
    }
}

#[tokio::test]
async fn low_quotes_and_the_spaces_between_cells_are_read() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let scan = fixtures::scan("Er sagte: „Guten Morgen“ und ging.\nCredits      Balance");

    let page = segment(&weights, "ppocr", scan).await;

    let text = Vec::from_iter(lines(&page).iter().map(|line| &*line.text)).join(" ");
    assert!(text.starts_with("Er sagte: „Guten"), "{text}");
    assert!(text.ends_with("Credits Balance"), "{text}");
}

#[tokio::test]
async fn a_table_reaches_the_page_with_its_cells() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let columns = [
        "Name\nAlma Reed\nJohn Hale\nMary Stow",
        "Born\n1801\n1794\n1822",
        "Rent\n12\n40\n35",
    ];
    let set = |file, text| {
        [
            "text",
            file,
            text,
            "--font",
            "DejaVu Serif 12",
            "--dpi",
            "150",
            "--spacing",
            "12",
        ]
    };
    let scan = fixtures::vips(
        &[
            &set("1.v", columns[0]),
            &set("2.v", columns[1]),
            &set("3.v", columns[2]),
            &["embed", "1.v", "a.v", "40", "40", "600", "260"],
            &["insert", "a.v", "2.v", "b.v", "260", "40"],
            &["insert", "b.v", "3.v", "c.v", "400", "40"],
            &["invert", "c.v", "page.png"],
        ],
        "page.png",
    );
    let app = TestApp::with(&[("models.dir", &weights)]).await;

    let page = app.upload("rents.png", &scan).await;
    app.finished(page.job).await;

    let json = app.page(page.image).await.annotation_page_json;
    let table = annotations(&json, "block").remove(0)["table"].take();
    let count = |name: &str| table[name].as_array().map(Vec::len);
    assert_eq!([count("rows"), count("columns")], [Some(5), Some(4)]);
    let lines = annotations(&json, "line");
    let texts = Vec::from_iter(lines.iter().map(|line| &line["body"][0]["value"]));
    assert_eq!(texts[3..6], ["Alma Reed", "1801", "12"]);
}

#[tokio::test]
async fn a_page_number_beside_the_first_line_follows_the_text() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let text = [LEFT, RIGHT].concat().join("\n");
    let set = |file, text| {
        [
            "text",
            file,
            text,
            "--font",
            "DejaVu Serif 12",
            "--dpi",
            "150",
        ]
    };
    let scan = fixtures::vips(
        &[
            &set("text.v", &text),
            &set("number.v", "47"),
            &["embed", "text.v", "a.v", "40", "40", "600", "320"],
            &["insert", "a.v", "number.v", "b.v", "500", "40"],
            &["invert", "b.v", "page.png"],
        ],
        "page.png",
    );

    let page = segment(&weights, "ppocr", scan).await;

    let read = Vec::from_iter(lines(&page).iter().map(|line| &*line.text));
    assert_eq!(read, [&LEFT[..], &RIGHT, &["47"]].concat());
    assert_eq!(page.regions[1].kind, "page-number");
}
