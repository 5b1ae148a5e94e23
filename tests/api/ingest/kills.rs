//! Each ingest is killed at each step, one after another under the same key, and then let through.

use scribe_proto::{Client, ConnectError, rpc, v1 as pb};
use serde_json::json;

use crate::harness::{
    StandIn, TestApp,
    fixtures::{blank, declaration, file, hocr},
    import_request,
};

const RESERVING: &str = "BEFORE INSERT ON reservations";
const STAGING: &str = "BEFORE INSERT ON uploads";
const COMMITTING: [&str; 3] = [
    "BEFORE INSERT ON item_images",
    "BEFORE INSERT ON page_revisions",
    LAST_STATEMENT,
];
const LAST_STATEMENT: &str = "AFTER UPDATE ON ledgers";

async fn killed_at_each_step(
    source: &StandIn,
    steps: &[&str],
    images: i64,
    ingest: impl AsyncFn(Client) -> Result<String, ConnectError>,
) {
    let mut app = TestApp::reaching(source, &[]).await;
    for step in steps {
        // Earlier transactions write to the ledger too, but none of them has made a page.
        let mut pause = app
            .pause_when(
                step,
                if *step == LAST_STATEMENT {
                    "NEW.database_bytes > 1024"
                } else {
                    "true"
                },
            )
            .await;
        let (cut_off, ()) = tokio::join!(ingest(app.client.clone()), async {
            pause.reached().await;
            app.restart(&[]).await;
        });
        assert!(cut_off.is_err());
        pause.resume().await;
        app.expire_leases().await;
        app.assert_consistent().await;
        assert_eq!(
            [
                app.count("item_images").await,
                app.count("jobs").await,
                app.count("uploads").await
            ],
            [0; 3],
            "{step}"
        );
        assert_eq!(
            app.count("items WHERE source_type <> 'upload'").await,
            0,
            "{step}"
        );
    }
    let item = ingest(app.client.clone()).await.unwrap();
    // As if its answer had been lost.
    app.restart(&[]).await;
    assert_eq!(ingest(app.client.clone()).await.unwrap(), item);
    assert_eq!(
        [
            app.count("items").await,
            app.count("pages").await,
            app.count("reservations").await
        ],
        [1, images, 0]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_image_url() {
    let source = StandIn::start().await;
    let image_url = source.serve("/1.tif", blank(30, 20, "tif"));
    let request = pb::ProcessImageUrlRequest {
        image_url,
        idempotency_key: "k".into(),
        ..Default::default()
    };
    let ingest = async |client: Client| {
        Ok(client
            .call(rpc::ProcessImageUrl, request.clone())
            .await?
            .item_id)
    };
    killed_at_each_step(
        &source,
        &[&[RESERVING, STAGING][..], &COMMITTING].concat(),
        1,
        ingest,
    )
    .await;
}

#[tokio::test]
async fn an_image_with_its_ocr() {
    let (hocr, image_data) = (hocr(&["one two"]), blank(900, 400, "png"));
    let request = pb::ProcessHocrRequest {
        hocr,
        image_data,
        idempotency_key: "k".into(),
        ..Default::default()
    };
    let ingest = async |client: Client| {
        Ok(client
            .call(rpc::ProcessHocr, request.clone())
            .await?
            .item_id)
    };
    killed_at_each_step(
        &StandIn::start().await,
        &[&[RESERVING, STAGING][..], &COMMITTING].concat(),
        1,
        ingest,
    )
    .await;
}

#[tokio::test]
async fn a_manifest() {
    let source = StandIn::start().await;
    let mut manifest = source.manifest(3);
    let ocr = source.serve("/3.hocr", hocr(&["one two"]));
    manifest["items"][2]["seeAlso"] =
        json!([{ "id": ocr, "type": "Dataset", "format": "text/vnd.hocr+html" }]);
    let request = import_request(&source.serve("/manifest", manifest.to_string()));
    let ingest = async |client: Client| {
        Ok(client
            .call(rpc::ImportManifest, request.clone())
            .await?
            .item
            .unwrap()
            .id)
    };
    killed_at_each_step(
        &source,
        &[&[RESERVING, "BEFORE INSERT ON ocr_runs"][..], &COMMITTING].concat(),
        3,
        ingest,
    )
    .await;
}

#[tokio::test]
async fn a_batch() {
    let image = blank(30, 20, "png");
    let ingest = async |client: Client| {
        client
            .call(
                rpc::StartUploadBatch,
                declaration("b", &[("1.png", &image)]),
            )
            .await?;
        Ok(client
            .call(rpc::UploadItemImage, file("b", 1, &image))
            .await?
            .item
            .unwrap()
            .id)
    };
    killed_at_each_step(
        &StandIn::start().await,
        &[&[RESERVING, STAGING][..], &COMMITTING].concat(),
        1,
        ingest,
    )
    .await;
}
