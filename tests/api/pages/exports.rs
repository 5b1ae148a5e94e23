use scribe_proto::{
    Code, ConnectError, rpc,
    v1::{self as pb, AnnotationExportFormat as Format},
};

use crate::harness::{
    NO_JOBS, TestApp, Uploaded, code, fetch,
    fixtures::{blank, hocr},
    header, status, unzip,
};

async fn two_pages(app: &TestApp) -> Vec<Uploaded> {
    let image = blank(900, 400, "png");
    let files = [
        ("Été \"1\".png", &image, &*hocr(&["one two"])),
        ("../2.png", &image, &*hocr(&["three four"])),
    ];
    Uploaded::item(&app.client, 0, &files).await.unwrap()
}

async fn prepare(
    app: &TestApp,
    item: &str,
    format: Format,
) -> Result<pb::PrepareItemExportResponse, ConnectError> {
    let item_id = item.to_owned();
    let now = app
        .client
        .call(
            rpc::GetItem,
            pb::GetItemRequest {
                item_id: item_id.clone(),
            },
        )
        .await
        .unwrap();
    let request = pb::PrepareItemExportRequest {
        item_image_id: 0,
        item_id,
        format: format.into(),
        expected_revisions: now.annotation_revisions,
        reading_text: false,
    };
    app.client.call(rpc::PrepareItemExport, request).await
}

#[tokio::test]
async fn each_export_of_the_newest_revision_can_be_ingested_again() {
    let app = TestApp::with(NO_JOBS).await;
    let item_image_id = app.page_with(&["one two", "three four"]).await.image;
    app.correct(item_image_id, "one two", "1 < 2 & \"שלום\"")
        .await;
    let types = [
        (Format::Hocr, "text/vnd.hocr+html"),
        (Format::AltoXml, "application/alto+xml"),
        (Format::PageXml, "application/vnd.prima.page+xml"),
    ];
    for (format, media_type) in types {
        let request = |expected_revision| pb::ExportAnnotationPageRequest {
            item_image_id,
            expected_revision,
            format: format.into(),
            reading_text: false,
        };
        assert_eq!(
            code(app.client.call(rpc::ExportAnnotationPage, request(1)).await),
            Code::Aborted
        );
        let export = app
            .client
            .call(rpc::ExportAnnotationPage, request(2))
            .await
            .unwrap();
        assert_eq!(export.media_type, media_type);
        let file = [(
            "again.png",
            &blank(900, 400, "png"),
            str::from_utf8(&export.content).unwrap(),
        )];
        let again = Uploaded::item(&app.client, 0, &file)
            .await
            .unwrap()
            .remove(0);
        assert_eq!(app.text(again.image).await, "1 < 2 & \"שלום\"\nthree four");
        let (hocr, image_data) = (file[0].2.to_owned(), file[0].1.clone());
        let single = pb::ProcessHocrRequest {
            hocr,
            image_data,
            idempotency_key: media_type.into(),
            ..Default::default()
        };
        assert_eq!(
            app.client
                .call(rpc::ProcessHocr, single)
                .await
                .unwrap()
                .plain_text,
            app.text(again.image).await
        );
    }
    let route =
        |revision| format!("/v1/item-images/{item_image_id}/annotations/revisions/{revision}/hocr");
    assert!(fetch(&app.client, &route(1)).await.contains(">two<"));
    assert_eq!(status(&app.client, &route(3)).await, 404);
}

#[tokio::test]
async fn an_items_link_gives_one_text_or_a_zip_until_a_page_changes() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = two_pages(&app).await;
    let text = prepare(&app, &pages[0].item, Format::PlainText)
        .await
        .unwrap();
    assert_eq!(
        fetch(&app.client, &text.download_url).await,
        "one two\n\u{c}three four\n"
    );

    let alto = prepare(&app, &pages[0].item, Format::AltoXml)
        .await
        .unwrap();
    let download = app.client.get(&alto.download_url).send().await.unwrap();
    assert!(
        header(&download, "content-disposition")
            .starts_with("attachment; filename=\"_t_ _1_.alto.zip\"; filename*=UTF-8''%C3%89")
    );
    let files = unzip(&download.bytes().await.unwrap());
    assert_eq!(
        files.keys().collect::<Vec<_>>(),
        ["_2.alto.xml", "Été _1_.alto.xml"]
    );
    assert!(files["_2.alto.xml"].contains("four"));

    assert_eq!(
        status(&app.client, &format!("{}x", alto.download_url)).await,
        404
    );
    app.correct(pages[1].image, "three four", "three").await;
    assert_eq!(status(&app.client, &alto.download_url).await, 409);
    for (expected_revisions, refusal) in [
        (alto.revisions.clone(), Code::Aborted),
        (alto.revisions[..1].into(), Code::InvalidArgument),
    ] {
        let request = pb::PrepareItemExportRequest {
            item_image_id: 0,
            item_id: pages[0].item.clone(),
            format: Format::Hocr.into(),
            expected_revisions,
            reading_text: false,
        };
        assert_eq!(
            code(app.client.call(rpc::PrepareItemExport, request).await),
            refusal
        );
    }
}

#[tokio::test]
async fn ground_truth_is_the_revision_that_was_marked() {
    let app = TestApp::with(NO_JOBS).await;
    let item_image_id = two_pages(&app).await[1].image;
    let mark = async |expected_revision, marked| {
        app.client
            .call(
                rpc::MarkGroundTruth,
                pb::MarkGroundTruthRequest {
                    item_image_id,
                    expected_revision,
                    marked,
                },
            )
            .await
    };
    app.correct(item_image_id, "three four", "three fours")
        .await;
    assert_eq!(code(mark(1, true).await), Code::Aborted);
    mark(2, true).await.unwrap();
    app.correct(item_image_id, "three fours", "a later draft")
        .await;

    let files = unzip(
        &app.client
            .call(rpc::ExportGroundTruth, Default::default())
            .await
            .unwrap()
            .content,
    );
    let rows: Vec<Vec<_>> = files["pages.csv"]
        .lines()
        .map(|row| row.split(',').collect())
        .collect();
    assert_eq!(
        (rows.len(), &rows[0][..]),
        (
            2,
            &[
                "ground_truth",
                "segmentation",
                "profile",
                "image",
                "transcript"
            ][..]
        )
    );
    assert!(
        files[rows[1][0]].contains(">three fours<") && files[rows[1][1]].contains(">three four<")
    );
    assert_eq!(files[rows[1][4]], "three fours\n");
    assert!(app.page(item_image_id).await.ground_truth);

    mark(3, false).await.unwrap();
    assert_eq!(
        code(
            app.client
                .call(rpc::ExportGroundTruth, Default::default())
                .await
        ),
        Code::FailedPrecondition
    );
    app.assert_consistent().await;
}
