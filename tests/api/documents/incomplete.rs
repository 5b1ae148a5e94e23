//! Exports of items that are not all there.

use scribe_proto::{rpc, v1 as pb};

use super::tool;
use crate::harness::{
    NO_JOBS, StandIn, TestApp, fetch,
    fixtures::{blank, hocr},
    refusal,
};

#[tokio::test]
async fn an_imported_tiff_is_shown_as_jpeg_and_a_dead_scan_costs_a_pdf_only_that_picture() {
    let source = StandIn::start().await;
    source.serve("/page.png", blank(900, 400, "png"));
    let mut manifest = source.manifest(3);
    let tiff = source.serve("/master", blank(900, 400, "tif"));
    let dead = format!("{}/dead.png", source.url);
    for (canvas, url, format) in [(1, tiff, "image/tiff"), (2, dead, "image/png")] {
        let body = &mut manifest["items"][canvas]["items"][0]["items"][0]["body"];
        (body["id"], body["format"]) = (url.into(), format.into());
    }
    let ocr = source.serve("/3.hocr", hocr(&["still here"]));
    manifest["items"][2]["seeAlso"] =
        serde_json::json!([{ "id": ocr, "type": "Dataset", "format": "text/vnd.hocr+html" }]);
    let manifest = source.serve("/manifest", manifest.to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let item = app.import(&manifest).await.unwrap().item.unwrap();

    assert_eq!(item.images[0].display_url, item.images[0].image_url);
    for (url, width) in [
        (&item.images[1].display_url, 900),
        (&item.images[1].thumbnail_url, 400),
    ] {
        let jpeg = app
            .client
            .get(url)
            .send()
            .await
            .unwrap()
            .bytes()
            .await
            .unwrap();
        assert_eq!(scribe_imaging::describe_jpeg(&jpeg).unwrap().width, width);
    }

    let out = app.folder().join("book.pdf");
    let mut export = app.scribe(&["export", &item.id, "--format", "pdf", "--no-wait", "--out"]);
    let said = refusal(export.arg(&out)).await;
    assert!(
        said.contains("error: page 3: its scan could not be fetched"),
        "{said}"
    );
    assert!(said.contains("2 pages still being transcribed"), "{said}");
    let pdf = std::fs::read(out).unwrap();
    tool(&pdf, &["qpdf", "--check", "in.pdf"]).await;
    let text = tool(&pdf, &["pdftotext", "-f", "3", "in.pdf", "-"]).await;
    assert!(text.starts_with(b"still here"));
}

#[tokio::test]
async fn during_splitting_an_export_has_the_pages_that_it_named_and_the_command_waits_for_all() {
    let app = TestApp::with(NO_JOBS).await;
    let pdf = app.pdf_of(&["one", "two", "three"]).await;
    let mut third = app
        .pause_when("BEFORE INSERT ON item_images", "NEW.position = 3")
        .await;
    let item = app.send_document("k", "", pdf).await.unwrap();
    third.reached().await;
    let first = app.item(&item).await.images.remove(0);
    let request = pb::PrepareItemExportRequest {
        item_id: item.clone(),
        format: pb::AnnotationExportFormat::PlainText.into(),
        expected_revisions: vec![pb::ItemImageRevision {
            item_image_id: first.id,
            revision: first.revision,
        }],
        item_image_id: 0,
        reading_text: false,
    };
    let early = app
        .client
        .call(rpc::PrepareItemExport, request)
        .await
        .unwrap();
    let hurried = app
        .scribe(&["export", &item, "--no-wait"])
        .output()
        .await
        .unwrap();
    assert!(String::from_utf8_lossy(&hurried.stderr).contains("1 page still to be split"));

    let mut export = app.scribe(&["export", &item]);
    let (whole, ()) = tokio::join!(crate::harness::stdout(&mut export), async {
        third.resume().await;
    });

    assert_eq!(
        whole.split_whitespace().collect::<Vec<_>>(),
        ["one", "two", "three"]
    );
    assert_eq!(fetch(&app.client, &early.download_url).await.trim(), "one");
}
