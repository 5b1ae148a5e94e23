//! OCR that was made for another shape of its image, by every way in.

use scribe_proto::{rpc, v1 as pb};

use super::zip;
use crate::harness::{NO_JOBS, TestApp, fixtures::annotated, stdout};

/// The image is stored as 96×64, and shown turned by a quarter.
const UPRIGHT: &str = "xywh=4,10,20,80";

fn page_xml(width: u32) -> String {
    format!(
        "<PcGts><Page imageWidth='{width}' imageHeight='64'><TextRegion><TextLine><Coords points='10,40 90,60'/>\
         <TextEquiv><Unicode>Up</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>"
    )
}

#[tokio::test]
async fn boxes_turn_with_their_image_and_a_crop_is_named() {
    let app = TestApp::with(NO_JOBS).await;
    let (image, fitting, cropped) = (annotated("jpg", "note"), page_xml(96), page_xml(192));
    let names_both = |said: &str| said.contains("192×64") && said.contains("64×96");
    let is_upright = async |image| app.page(image).await.annotation_page_json.contains(UPRIGHT);

    let process = async |ocr: &str| {
        let request = pb::ProcessHocrRequest {
            hocr: ocr.into(),
            image_data: image.clone(),
            filename: "1.jpg".into(),
            idempotency_key: ocr.len().to_string(),
            ..Default::default()
        };
        app.client.call(rpc::ProcessHocr, request).await.unwrap()
    };
    let (single, misfit) = (process(&fitting).await, process(&cropped).await);
    assert!(single.warnings.is_empty() && is_upright(single.item_image_id).await);
    assert!(names_both(&misfit.warnings[0]) && misfit.plain_text == "Up");

    let update = pb::UpdatePageTextRequest {
        item_image_id: misfit.item_image_id,
        expected_revision: 1,
        ocr: fitting.clone().into(),
        ..Default::default()
    };
    app.client.call(rpc::UpdatePageText, update).await.unwrap();
    assert!(is_upright(misfit.item_image_id).await);

    let files = [
        ("1.jpg", &image[..]),
        ("1.xml", fitting.as_bytes()),
        ("2.jpg", &annotated("jpg", "other")[..]),
        ("2.xml", cropped.as_bytes()),
    ];
    let item = app.send_document("zip", "name=a.zip", zip(&files));
    let item = item.await.unwrap();
    let warnings = app.document(&item).await.warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("2.jpg") && names_both(only)));
    assert!(is_upright(app.item(&item).await.images[0].id).await);

    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut convert = app.scribe(&["convert", "1.xml", "--to", "iiif", "--image", "1.jpg"]);
    assert!(stdout(convert.current_dir(&folder)).await.contains(UPRIGHT));
    let mut ingest = app.scribe(&["ingest", "."]);
    let ingested = ingest.current_dir(&folder).output().await.unwrap();
    let said = String::from_utf8(ingested.stderr).unwrap();
    assert!(
        said.matches("warning").count() == 1 && names_both(&said),
        "{said}"
    );
}
