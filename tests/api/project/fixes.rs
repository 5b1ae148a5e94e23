use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{
    NO_JOBS, TestApp, Uploaded, annotations, code,
    fixtures::{blank, scan, vips},
    status,
};

async fn first_box(app: &TestApp, image: u64) -> String {
    let target =
        annotations(&app.page(image).await.annotation_page_json, "line")[0]["target"].to_string();
    target
        .split("xywh=")
        .nth(1)
        .unwrap()
        .trim_start_matches("pixel:")
        .split('"')
        .next()
        .unwrap()
        .to_owned()
}

fn turning(page: &Uploaded, expected_revision: u64, quarter_turns: u32) -> pb::TurnPageRequest {
    pb::TurnPageRequest {
        item_image_id: page.image,
        expected_revision,
        quarter_turns,
        ..Default::default()
    }
}

#[tokio::test]
async fn pages_are_inserted_moved_relabelled_and_removed_and_keep_their_addresses() {
    let app = TestApp::with(NO_JOBS).await;
    let [one, two, three] = &app.letter("", &["one", "two", "three"]).await[..] else {
        unreachable!()
    };
    let public = [
        app.publish(one.image).await,
        app.publish(two.image).await,
        app.publish(three.image).await,
    ];
    let insertion = pb::InsertPageRequest {
        item_id: one.item.clone(),
        before_image_id: two.image,
        filename: "missed.png".into(),
        image_data: blank(30, 40, "png"),
        idempotency_key: "k".into(),
        ..Default::default()
    };

    let inserted = app
        .client
        .call(rpc::InsertPage, insertion.clone())
        .await
        .unwrap()
        .image
        .unwrap();
    let replayed = app
        .client
        .call(rpc::InsertPage, insertion)
        .await
        .unwrap()
        .image
        .unwrap();
    app.client
        .call(
            rpc::MovePage,
            pb::MovePageRequest {
                item_image_id: three.image,
                before_image_id: one.image,
            },
        )
        .await
        .unwrap();
    app.client
        .call(
            rpc::RelabelPage,
            pb::RelabelPageRequest {
                item_image_id: three.image,
                label: "Cover".into(),
            },
        )
        .await
        .unwrap();
    let removal = |expected_revision| pb::RemovePageRequest {
        item_image_id: two.image,
        expected_revision,
    };
    assert_eq!(
        code(app.client.call(rpc::RemovePage, removal(7)).await),
        Code::Aborted
    );
    app.client.call(rpc::RemovePage, removal(1)).await.unwrap();

    let item = app.item(&one.item).await;
    let pages: Vec<_> = item
        .images
        .iter()
        .map(|image| (image.sequence, image.id, &*image.label))
        .collect();
    assert_eq!(
        pages,
        [
            (1, three.image, "Cover"),
            (2, one.image, "1.png"),
            (3, replayed.id, "missed.png")
        ]
    );
    assert!(inserted.id == replayed.id && inserted.job_id != 0);
    let stranger = app.stranger();
    assert_eq!(
        futures::future::join_all(public.iter().map(|path| status(&stranger, path))).await,
        [200, 404, 200]
    );
    let canvases = app.public(&item.manifest_url).await["items"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(
        canvases
            .iter()
            .map(|canvas| &canvas["label"]["none"][0])
            .collect::<Vec<_>>(),
        ["Cover", "2"]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_turn_moves_the_boxes_in_history_and_in_public_and_own_pixels_undo_it() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("", &["one"]).await.remove(0);
    let public = app.publish(page.image).await;
    assert_eq!(first_box(&app, page.image).await, "40,40,100,40");

    let turned = app
        .client
        .call(rpc::TurnPage, turning(&page, 1, 1))
        .await
        .unwrap()
        .image
        .unwrap();

    assert_eq!(
        (turned.width, turned.height, turned.revision),
        (400, 900, 2)
    );
    assert_eq!(first_box(&app, page.image).await, "320,40,40,100");
    assert!(
        crate::harness::fetch(&app.stranger(), &public)
            .await
            .contains("320,40,40,100")
    );
    let display = app
        .client
        .get(&turned.display_url)
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    let display = scribe_imaging::describe_jpeg(&display).unwrap();
    assert_eq!((display.width, display.height), (400, 900));
    let format = pb::AnnotationExportFormat::Hocr.into();
    let (files, _) = app
        .package(pb::PrepareBulkExportRequest {
            format,
            own_pixels: true,
            ..Default::default()
        })
        .await;
    assert!(
        files
            .values()
            .any(|file| file.contains("bbox 0 0 900 400") && file.contains("bbox 40 40 140 80")),
        "{files:?}"
    );

    let restore = pb::RestorePageRevisionRequest {
        item_image_id: page.image,
        revision: 1,
        expected_revision: 2,
    };
    app.client
        .call(rpc::RestorePageRevision, restore)
        .await
        .unwrap();
    assert_eq!(
        first_box(&app, page.image).await,
        "320,40,40,100",
        "an old revision is restored as the page lies now"
    );
    assert_eq!(
        code(app.client.call(rpc::TurnPage, turning(&page, 1, 1)).await),
        Code::Aborted
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_upside_down_page_is_turned_and_read_again() {
    let (app, folder) = (TestApp::start().await, tempfile::tempdir().unwrap());
    let upright = folder.path().join("upright.png");
    std::fs::write(&upright, scan("The ferry left the harbour")).unwrap();
    let page = app
        .upload(
            "1.png",
            &vips(
                &[&["rot", upright.to_str().unwrap(), "1.png", "d180"]],
                "1.png",
            ),
        )
        .await;
    app.finished(page.job).await;
    assert!(!app.text(page.image).await.contains("ferry"));

    let turn = pb::TurnPageRequest {
        read_again: true,
        ..turning(&page, app.page(page.image).await.revision, 2)
    };
    let job = app
        .client
        .call(rpc::TurnPage, turn)
        .await
        .unwrap()
        .image
        .unwrap()
        .job_id;

    app.finished(job).await;
    assert_eq!(app.text(page.image).await, "The ferry left the harbour");
}

#[tokio::test]
async fn a_new_image_keeps_the_text_and_frees_the_old_file() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("", &["one"]).await.remove(0);
    app.correct(page.image, "one", "One").await;
    let larger = blank(1800, 800, "png");
    let request = pb::ReplacePageImageRequest {
        item_image_id: page.image,
        expected_revision: 2,
        filename: "rescan.png".into(),
        image_data: larger.clone(),
        ..Default::default()
    };
    let damaged = pb::ReplacePageImageRequest {
        image_data: larger.slice(..60),
        ..request.clone()
    };
    assert_eq!(
        code(app.client.call(rpc::ReplacePageImage, damaged).await),
        Code::InvalidArgument
    );

    app.client
        .call(rpc::ReplacePageImage, request)
        .await
        .unwrap();

    assert_eq!(
        (
            &*app.text(page.image).await,
            &*first_box(&app, page.image).await
        ),
        ("One", "80,80,200,80")
    );
    app.assert_consistent().await;
    let old = app.client.get(&page.image_url).send().await.unwrap();
    assert_eq!(old.status(), 307);
    assert!(crate::harness::header(&old, "location").ends_with(&app.image(&page).await.image_url));
    assert_eq!(
        app.usage().await.used.unwrap().upload_bytes,
        larger.len() as u64
    );
}

#[tokio::test]
async fn a_turned_page_takes_a_new_file_only_when_told_how_that_lies() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("", &["one"]).await.remove(0);
    app.client
        .call(rpc::TurnPage, turning(&page, 1, 1))
        .await
        .unwrap();
    let (filename, image_data) = ("retouched.png".into(), blank(1800, 800, "png"));
    let request = pb::ReplacePageImageRequest {
        item_image_id: page.image,
        expected_revision: 2,
        filename,
        image_data,
        ..Default::default()
    };
    assert_eq!(
        code(
            app.client
                .call(rpc::ReplacePageImage, request.clone())
                .await
        ),
        Code::FailedPrecondition
    );

    app.client
        .call(
            rpc::ReplacePageImage,
            pb::ReplacePageImageRequest {
                keep_turn: Some(true),
                ..request
            },
        )
        .await
        .unwrap();

    assert_eq!(first_box(&app, page.image).await, "640,80,80,200");
    let (files, _) = app.package(Default::default()).await;
    assert!(
        files["pages.csv"].trim_end().ends_with(",90,800,1800"),
        "{files:?}"
    );
}

#[tokio::test]
async fn an_image_of_the_other_orientation_needs_its_turn() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one"]).await;
    let before = first_box(&app, page.image).await;
    let mut request = pb::ReplacePageImageRequest {
        item_image_id: page.image,
        expected_revision: 1,
        filename: "side.png".into(),
        image_data: blank(400, 900, "png"),
        ..Default::default()
    };
    let unsaid = app
        .client
        .call(rpc::ReplacePageImage, request.clone())
        .await;
    assert_eq!(code(unsaid), Code::FailedPrecondition);

    request.quarter_turns = Some(3);
    app.client
        .call(rpc::ReplacePageImage, request)
        .await
        .unwrap();

    assert_eq!(app.image(&page).await.quarter_turns, 3);
    assert_eq!(first_box(&app, page.image).await, before);
}
