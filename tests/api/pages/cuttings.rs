//! Small pictures of a part of a page.

use bytes::Bytes;
use scribe_proto::{rpc, v1 as pb};

use crate::harness::{NO_JOBS, StandIn, TestApp, Uploaded, fixtures, header, status};

/// 900 by 400, black but for its top left ninth.
fn marked() -> Bytes {
    let white = [
        "draw_rect",
        "page.v",
        "255",
        "0",
        "0",
        "300",
        "130",
        "--fill",
    ];
    let commands: [&[&str]; 3] = [
        &["black", "page.v", "900", "400"],
        &white,
        &["copy", "page.v", "page.png"],
    ];
    fixtures::vips(&commands, "page.png")
}

/// Its width and height, and whether it is white.
async fn cutting(app: &TestApp, image: u64, part: &str) -> (u32, u32, bool) {
    let path = format!("/v1/item-images/{image}/cuttings/{part}.jpg");
    let answer = app.client.get(&path).send().await.unwrap();
    assert_eq!(answer.status(), 200);
    assert_eq!(header(&answer, "cache-control"), "private, no-store");
    let (jpeg, folder) = (answer.bytes().await.unwrap(), tempfile::tempdir().unwrap());
    let file = folder.path().join("cutting.jpg");
    std::fs::write(&file, &jpeg).unwrap();
    let pixels = fixtures::vips(&[&["rawsave", file.to_str().unwrap(), "raw"]], "raw");
    let size = scribe_imaging::describe_jpeg(&jpeg).unwrap();
    (size.width, size.height, pixels.iter().all(|&it| it > 200))
}

#[tokio::test]
async fn a_cutting_shows_its_box_of_the_canvas_also_after_a_turn_and_goes_with_its_page() {
    let app = TestApp::with(NO_JOBS).await;
    let files = [("page.png", &marked(), &*fixtures::hocr(&["one"]))];
    let page = Uploaded::item(&app.client, 0, &files)
        .await
        .unwrap()
        .remove(0);

    assert_eq!(
        cutting(&app, page.image, "20,20,200,40").await,
        (200, 40, true)
    );
    assert_eq!(
        cutting(&app, page.image, "800,350,4000000000,90").await,
        (100, 50, false)
    );
    assert_eq!(
        cutting(&app, page.image, "0,0,900,400").await,
        (225, 100, false)
    );

    let turn = pb::TurnPageRequest {
        item_image_id: page.image,
        expected_revision: 1,
        quarter_turns: 2,
        ..Default::default()
    };
    app.client.call(rpc::TurnPage, turn).await.unwrap();
    assert_eq!(
        cutting(&app, page.image, "20,20,200,40").await,
        (200, 40, false)
    );
    assert_eq!(
        cutting(&app, page.image, "800,350,90,40").await,
        (90, 40, true)
    );

    let path = |file| format!("/v1/item-images/{}/cuttings/{file}", page.image);
    for malformed in ["1,2,3.jpg", "1,2,3,-4.jpg", "1,2,3,4.png"] {
        assert_eq!(status(&app.client, &path(malformed)).await, 400);
    }
    app.delete(&page.item).await;
    assert_eq!(status(&app.client, &path("20,20,200,40.jpg")).await, 404);
}

#[tokio::test]
async fn the_cuttings_of_an_image_kept_elsewhere_share_one_download() {
    let source = StandIn::start().await;
    source.serve("/page.png", marked());
    let manifest = source.serve("/manifest", source.manifest(1).to_string());
    let app = TestApp::reaching(&source, NO_JOBS).await;
    let image = app.import(&manifest).await.unwrap().item.unwrap().images[0].id;
    let before = source.asked("/page.png").len();

    let both = tokio::join!(
        cutting(&app, image, "20,20,200,40"),
        cutting(&app, image, "400,200,200,40")
    );

    assert_eq!(both, ((200, 40, true), (200, 40, false)));
    assert_eq!(source.asked("/page.png").len(), before + 1);
}
