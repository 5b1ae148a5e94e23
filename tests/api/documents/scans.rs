//! Scans that are not what they seem: stamped, protected, 1-bit, negative, or on a Canvas of a made-up size.

use bytes::Bytes;

use super::tool;
use crate::harness::{
    NO_JOBS, StandIn, TestApp, annotations,
    fixtures::{blank, vips},
};

const LINES: &str = "The ferry left at seven\nwith twelve passengers\nand a cart of barley";

/// A page of [`LINES`], light on dark in `light.v`, from which `finish` makes `file`.
fn written(finish: &[&[&str]], file: &str) -> Bytes {
    let start: [&[&str]; 2] = [
        &[
            "text",
            "ink.v",
            LINES,
            "--font",
            "DejaVu Serif 12",
            "--dpi",
            "200",
            "--spacing",
            "20",
        ],
        &["embed", "ink.v", "light.v", "40", "40", "900", "400"],
    ];
    vips(&[&start, finish].concat(), file)
}

/// The scan in a PDF whose text is a stamp at its foot.
fn stamped(jpeg: &[u8]) -> Bytes {
    let content = "q 324 0 0 144 0 0 cm /I Do Q BT /F 8 Tf 240 6 Td (COPY 0017) Tj ET";
    let head = format!(
        "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n\
         3 0 obj\n<</Type/Page/Parent 2 0 R/MediaBox[0 0 324 144]/Contents 4 0 R/Resources<</XObject<</I 5 0 R>>\
         /Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>\nendobj\n\
         4 0 obj\n<</Length {}>>\nstream\n{content}\nendstream\nendobj\n\
         5 0 obj\n<</Subtype/Image/Width 900/Height 400/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/DCTDecode\
         /Length {}>>\nstream\n",
        content.len(),
        jpeg.len()
    );
    let end = b"\nendstream\nendobj\ntrailer\n<</Root 1 0 R>>\n%%EOF\n";
    [head.as_bytes(), jpeg, end].concat().into()
}

#[tokio::test]
async fn a_stamped_negative_is_read_by_a_model_and_the_import_says_why() {
    let app = TestApp::start().await;
    let film = written(
        &[&["linear", "light.v", "film.jpg", "0.7", "50"]],
        "film.jpg",
    );

    let item = app.send_document("k", "", stamped(&film)).await.unwrap();

    let warnings = app.document(&item).await.warnings;
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("page 1: ") && only.contains("text layer is unusable")),
        "{warnings:?}"
    );
    let image = app.item(&item).await.images.remove(0);
    app.finished(image.job_id).await;
    let text = app.text(image.id).await.replace("\n\n", "\n");
    assert!(text.starts_with(LINES), "{text}");
    assert_eq!((image.width, image.height), (900, 400));
}

#[tokio::test]
async fn a_pdf_that_opens_without_a_password_keeps_its_text() {
    let app = TestApp::with(NO_JOBS).await;
    let protect = [
        "qpdf",
        "--encrypt",
        "",
        "owner",
        "256",
        "--modify=none",
        "--",
        "in.pdf",
        "out.pdf",
    ];
    let pdf = tool(&app.pdf_of(&["page one"]).await, &protect).await;

    let item = app.send_document("k", "", pdf).await.unwrap();

    assert!(app.document(&item).await.warnings.is_empty());
    assert_eq!(
        app.text(app.item(&item).await.images[0].id).await,
        "page one"
    );
}

#[tokio::test]
async fn a_1_bit_scan_takes_little_room_and_still_has_its_previews() {
    let app = TestApp::with(NO_JOBS).await;
    let file = "page.tif[bitdepth=1,compression=ccittfax4,miniswhite]";
    let scan = written(&[&["invert", "light.v", file]], "page.tif");

    let page = app.upload("page.tif", &scan).await;

    let name = page.image_url.rsplit('/').next().unwrap();
    let parts = std::fs::read_dir(app.folder().join("blobs").join(&name[..2]).join(name)).unwrap();
    let stored: u64 = parts
        .map(|part| part.unwrap().metadata().unwrap().len())
        .sum();
    assert!(stored <= 2 * scan.len() as u64, "{stored}");
    let image = app.item(&page.item).await.images.remove(0);
    for (url, width) in [(image.display_url, 900), (image.thumbnail_url, 400)] {
        let jpeg = app
            .client
            .get(&url)
            .send()
            .await
            .unwrap()
            .bytes()
            .await
            .unwrap();
        let probe = scribe_imaging::Imaging::default()
            .probe(jpeg)
            .await
            .unwrap();
        assert_eq!((probe.format.extension(), probe.size.width), ("jpg", width));
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_canvas_of_a_made_up_size_gets_that_of_its_image() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    source.serve("/page.png", blank(600, 800, "png"));
    let mut manifest = source.manifest(2);
    (
        manifest["items"][1]["width"],
        manifest["items"][1]["height"],
    ) = (1.into(), 1.into());

    let imported = app
        .import(&source.serve("/manifest", manifest.to_string()))
        .await
        .unwrap();

    let images = imported.item.unwrap().images;
    assert!(
        images
            .iter()
            .map(|it| (it.width, it.height))
            .eq([(900, 400), (600, 800)])
    );
    assert!(
        matches!(&imported.warnings[..], [only] if only.starts_with("Canvas 2: its size of 1 × 1 is a placeholder")),
        "{:?}",
        imported.warnings
    );
}

#[tokio::test]
async fn a_fax_on_the_squashed_canvas_of_an_earlier_release_is_read_in_its_place() {
    let mut app = TestApp::with(&[("jobs.concurrency", "0")]).await;
    let fax = written(
        &[
            &["invert", "light.v", "dark.v"],
            &["shrinkv", "dark.v", "fax.tif[xres=8,yres=4]", "2"],
        ],
        "fax.tif",
    );
    let squashed = app.upload("old.tif", &fax).await;
    app.sql("UPDATE item_images SET height = 200").await;
    let whole = app.upload("new.tif", &fax).await;

    app.restart(&[("jobs.concurrency", "1")]).await;

    let mut tops = Vec::new();
    for page in [&squashed, &whole] {
        app.finished(page.job).await;
        let json = app.page(page.image).await.annotation_page_json;
        let target = annotations(&json, "line")[2]["target"].to_string();
        let (_, place) = target.split_once("xywh=").unwrap();
        tops.push(place.split(',').nth(1).unwrap().parse::<u32>().unwrap());
    }
    assert!((2 * tops[0]).abs_diff(tops[1]) <= 2, "{tops:?}");
}
