use super::tool;
use crate::harness::{
    NO_JOBS, TestApp, Uploaded, annotations,
    fixtures::{blank, scan, vips},
    scribe, stdout,
};

const LINES: [&str; 4] = [
    "The (old) harbour \\ opens",
    "Ὁ λόγος ἦν πρὸς τὸν θεόν",
    "مرحبا بكم في المكتبة",
    "東京都に住んでいます。",
];
/// A4 at 300 dpi, so a pixel is 0.24 points.
const HOCR: &str = "<div class='ocr_page' title='bbox 0 0 2480 3508'>
    <span class='ocr_line' title='bbox 200 300 2000 400'>
        <span class='ocrx_word' title='bbox 200 300 500 380'>The</span> <span class='ocrx_word' title='bbox 540 300 900 400'>(old)</span>
        <span class='ocrx_word' title='bbox 940 300 1500 380'>harbour</span> <span class='ocrx_word' title='bbox 1540 300 1600 380'>\\</span>
        <span class='ocrx_word' title='bbox 1640 320 2000 400'>opens</span></span>
    <span class='ocr_line' title='bbox 200 450 2000 550'>Ὁ λόγος ἦν πρὸς τὸν θεόν</span>
    <span class='ocr_line' title='bbox 200 600 2000 700'>مرحبا بكم في المكتبة</span>
    <span class='ocr_line' title='bbox 200 750 2000 850'>東京都に住んでいます。</span></div>";
const COLUMNS: &str = "<div class='ocr_page' title='bbox 0 0 2480 3508'>
    <span class='ocr_line' title='bbox 2000 300 2100 1400'>吾輩は猫である。名前は</span>
    <span class='ocr_line' title='bbox 1850 300 1950 800'>まだ無い。</span></div>";

/// Without the marks of direction that pdftotext adds.
async fn lines_of(pdf: &[u8]) -> Vec<String> {
    let text = String::from_utf8(tool(pdf, &["pdftotext", "in.pdf", "-"]).await.into()).unwrap();
    text.replace(['\u{202a}', '\u{202b}', '\u{202c}', '\u{c}'], "")
        .lines()
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

#[tokio::test]
async fn an_exported_pdf_has_its_text_in_reading_order_in_any_script_and_over_its_words() {
    let app = TestApp::with(NO_JOBS).await;
    let (grey, colour) = (
        blank(2480, 3508, "png"),
        vips(
            &[&["black", "c.jpg", "2480", "3508", "--bands", "3"]],
            "c.jpg",
        ),
    );
    let page = Uploaded::item(
        &app.client,
        0,
        &[("1.png", &grey, HOCR), ("2.jpg", &colour, COLUMNS)],
    )
    .await
    .unwrap()
    .remove(0);

    let pdf = app.pdf(&page.item).await;

    tool(&pdf, &["qpdf", "--check", "in.pdf"]).await;
    assert_eq!(
        lines_of(&pdf).await,
        [&LINES[..], &["吾輩は猫である。名前は", "まだ無い。"]].concat()
    );
    let listing = String::from_utf8(
        tool(&pdf, &["pdftotext", "-bbox", "in.pdf", "-"])
            .await
            .into(),
    )
    .unwrap();
    assert!(listing.contains(r#"<page width="595.2"#));
    let pixels = |word: &str| -> Vec<f64> {
        let line = listing
            .lines()
            .find(|line| line.contains(&format!(">{word}<")))
            .unwrap();
        line.split('"')
            .filter_map(|part| part.parse::<f64>().ok())
            .map(|points| points / 0.24)
            .collect()
    };
    for (word, expected) in [
        ("harbour", [940.0, 300.0, 1500.0, 400.0]),
        ("まだ無い。", [1850.0, 300.0, 1950.0, 800.0]),
    ] {
        assert!(
            pixels(word)
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 12.0),
            "{word}: {:?}",
            pixels(word)
        );
    }
    let images =
        String::from_utf8(tool(&pdf, &["pdfimages", "-list", "in.pdf"]).await.into()).unwrap();
    assert!(images.contains(" gray ") && images.contains(" rgb "));

    let again = app.send_document("k", "", pdf).await.unwrap();
    app.document(&again).await;
    let image = app.item(&again).await.images.remove(0);
    assert_eq!(
        (
            app.text(image.id).await.replace("\n\n", "\n"),
            image.job_id,
            image.height
        ),
        (LINES.join("\n"), 0, 3508)
    );
    let word = annotations(&app.page(image.id).await.annotation_page_json, "word").remove(2);
    assert!(
        word["target"]["selector"]["value"]
            .as_str()
            .unwrap()
            .starts_with("xywh=940,"),
        "{word}"
    );
}

#[tokio::test]
async fn transcribe_makes_a_book_searchable() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    let (one, two) = (
        scan("The harbour opens at dawn"),
        scan("The ships come home"),
    );
    let scans = Uploaded::item(&app.client, 0, &[("1.png", &one, ""), ("2.png", &two, "")])
        .await
        .unwrap();
    let book = app
        .scribe(&["export", &scans[0].item, "--format", "pdf", "--no-wait"])
        .output()
        .await
        .unwrap()
        .stdout;
    assert!(lines_of(&book).await.is_empty());
    std::fs::write(folder.path().join("book.pdf"), book).unwrap();
    std::fs::write(folder.path().join("leaf.png"), one).unwrap();
    let transcribe = |out| {
        let mut command = scribe(
            &[],
            &[
                "transcribe",
                "book.pdf",
                "leaf.png",
                "--context",
                "tesseract",
                "--format",
                "pdf",
                "--out",
                out,
            ],
        );
        command.current_dir(&folder);
        command
    };
    assert!(
        String::from_utf8(transcribe(".").output().await.unwrap().stderr)
            .unwrap()
            .contains("would replace ./book.pdf")
    );

    stdout(&mut transcribe("out")).await;

    let read = |name| std::fs::read(folder.path().join("out").join(name)).unwrap();
    assert_eq!(
        lines_of(&read("book.pdf")).await,
        ["The harbour opens at dawn", "The ships come home"]
    );
    assert_eq!(
        lines_of(&read("leaf.pdf")).await,
        ["The harbour opens at dawn"]
    );
}
