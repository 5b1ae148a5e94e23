//! `scribe train` and the commands that use its model. That it learns is tested in the engines' own crate.

use std::fs;

use bytes::Bytes;
use scribe_engines::HandModel;
use serde_json::Value;
use tempfile::TempDir;

use super::weights_for;
use crate::harness::{NO_JOBS, TestApp, fixtures, refusal, scribe, stdout};

const GOODS: [&str; 12] = [
    "timber", "salt", "herring", "wool", "barley", "rope", "candles", "tea", "iron", "butter",
    "flax", "coal",
];

/// A page of twelve lines, and its text.
pub(super) fn ledger(entry: &str) -> (Bytes, String) {
    let text = GOODS.map(|goods| format!("{entry} {goods}\n")).concat();
    let font = [
        "--font",
        "DejaVu Serif 12",
        "--dpi",
        "120",
        "--spacing",
        "14",
    ];
    let commands: [&[&str]; 3] = [
        &[&["text", "ink.v", text.trim()][..], &font].concat(),
        &["embed", "ink.v", "page.v", "30", "30", "320", "520"],
        &["invert", "page.v", "page.png"],
    ];
    (fixtures::vips(&commands, "page.png"), text)
}

#[tokio::test]
async fn a_model_is_learnt_from_boxes_and_typed_text_and_reads_pages_but_bad_input_gives_none() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let folder = TempDir::new().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    let command = |line: &str| {
        let mut command = scribe(&[], &line.split(' ').collect::<Vec<_>>());
        command
            .env("SCRIBE_MODELS__DIR", &weights)
            .current_dir(&folder);
        command
    };
    let ((bought, _), (sold, sold_text)) = (ledger("bought"), ledger("we sold"));
    write("1.png", &bought);
    let alto = stdout(&mut command(
        "transcribe 1.png --context print --format alto",
    ))
    .await;
    write("1.xml", alto.as_bytes());

    let too_few = refusal(&mut command("train . --out hand")).await;
    assert!(
        too_few.contains("12 usable lines") && too_few.contains("at least 20"),
        "{too_few}"
    );
    assert!(!folder.path().join("hand").exists());

    write("2.png", &sold);
    write(
        "2.txt",
        format!("{sold_text}[the rest is torn off]").as_bytes(),
    );
    write("3.png", &fixtures::blank(320, 520, "png"));
    write("3.xml", alto.as_bytes());
    let output = command("train . --out hand --lines 8 --json")
        .output()
        .await
        .unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    assert!(
        notes.contains("2.txt:13: not found on the page: [the rest is torn off]"),
        "{notes}"
    );
    assert!(
        notes.contains("3.png: its lines do not lie on the writing"),
        "{notes}"
    );
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        [&report["pages"], &report["scores"]["learnt_lines"]],
        [2, 19]
    );
    assert_eq!(
        stdout(&mut command("transcribe 2.png --model hand")).await,
        sold_text
    );

    let model = fs::read(folder.path().join("hand")).unwrap();
    write("torn", &model[..model.len() / 2]);
    let damaged = refusal(&mut command("transcribe 2.png --model torn")).await;
    assert!(
        damaged.contains("torn: the model cannot be used: it is damaged"),
        "{damaged}"
    );

    // Another base: nearly all of the file is weights, and one of them takes its neighbour's value.
    let other = TempDir::new().unwrap();
    fs::create_dir(other.path().join("ppocr")).unwrap();
    for file in fs::read_dir(format!("{weights}/ppocr")).unwrap().flatten() {
        let mut bytes = fs::read(file.path()).unwrap();
        if file.file_name() == "rec.onnx" {
            let inside = bytes.len() * 3 / 4;
            bytes.copy_within(inside..inside + 4, inside + 4);
        }
        fs::write(other.path().join("ppocr").join(file.file_name()), bytes).unwrap();
    }
    let mut on_other_base = command("train . --from hand --out next");
    let foreign = refusal(on_other_base.env("SCRIBE_MODELS__DIR", other.path())).await;
    assert!(foreign.contains("other print weights"), "{foreign}");
    assert_eq!(
        HandModel::from_bytes(&model).unwrap().scores().lines_seen,
        8
    );
}

#[tokio::test]
async fn an_ingest_puts_a_typed_transcript_on_the_lines_and_reports_what_has_no_place() {
    let Some(weights) = weights_for("print") else {
        return;
    };
    let (app, folder) = (TestApp::with(NO_JOBS).await, TempDir::new().unwrap());
    let (image, printed) = ledger("we sold");
    let typed = printed.replace("sold", "solde");
    fs::write(folder.path().join("1.png"), image).unwrap();
    fs::write(
        folder.path().join("1.txt"),
        format!("{typed}[the rest is torn off]"),
    )
    .unwrap();

    let mut ingest = app.scribe(&["ingest", "--align-text", "--name", "Ledger"]);
    ingest
        .arg(folder.path())
        .env("SCRIBE_MODELS__DIR", &weights);
    let output = ingest.output().await.unwrap();

    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && !notes.contains("Skipped"),
        "{notes}"
    );
    assert!(notes.contains("1.txt:13: not found on the page"), "{notes}");
    assert_eq!(stdout(&mut app.scribe(&["export", "Ledger"])).await, typed);
}
