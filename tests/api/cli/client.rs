use serde_json::{Value, json};

use super::{run, write};
use crate::harness::{
    NO_JOBS, StandIn, TestApp,
    fixtures::{blank, hocr},
    stdout,
};

#[tokio::test]
async fn a_folder_with_its_ocr_is_ingested_listed_exported_and_published() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    for number in [1, 2, 10] {
        write(
            folder.path(),
            &format!("Box 12/{number}.png"),
            blank(900, 400, "png"),
        );
        write(
            folder.path(),
            &format!("Box 12/{number}.hocr"),
            hocr(&[&format!("page {number}")]),
        );
    }
    write(folder.path(), "Box 12/3.png", "torn");
    let scribe = async |arguments: &[&str]| run(app.scribe(arguments).current_dir(&folder)).await;

    let (status, _, notes) = scribe(&["ingest", "Box 12"]).await;

    assert!(
        status == 1
            && notes.contains("3 pages, 3 kept their OCR")
            && notes.contains("Box 12/3.png"),
        "{notes}"
    );
    let items: Value = scribe(&["items", "--json"]).await.1.parse().unwrap();
    assert_eq!(
        (&items[0]["name"], &items[0]["pages"]),
        (&json!("Box 12"), &json!(3))
    );
    assert_eq!(
        scribe(&["export", "Box 12"]).await.1,
        "page 1\n\u{c}page 2\n\u{c}page 10\n"
    );
    assert_eq!(
        scribe(&["export", "Box 12", "--format", "page", "--out", "xml"])
            .await
            .0,
        0
    );
    assert!(folder.path().join("xml/10.page.xml").is_file());
    let manifest = scribe(&["publish", "Box 12"]).await.1;
    assert_eq!(reqwest::get(manifest.trim()).await.unwrap().status(), 200);
    scribe(&["publish", "Box 12", "--withdraw"]).await;
    assert_eq!(reqwest::get(manifest.trim()).await.unwrap().status(), 404);
}

#[tokio::test]
async fn an_ingest_that_was_cut_off_sends_only_what_is_missing() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    (1..=8).for_each(|number| {
        write(
            folder.path(),
            &format!("{number}.png"),
            blank(30, number, "png"),
        )
    });
    let ingest = || app.scribe(&["ingest", folder.path().to_str().unwrap()]);
    let mut third = app
        .pause_when("BEFORE INSERT ON item_images", "NEW.position = 3")
        .await;
    let mut first_run = ingest()
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    third.reached().await;
    first_run.kill().await.unwrap();
    third.resume().await;
    app.until_count("item_images WHERE position = 3", 1).await;

    let (status, line, notes) = run(&mut ingest()).await;

    assert!(
        status == 0 && notes.contains("an earlier run had sent"),
        "{notes}"
    );
    let images = app.item(line.split('\t').next().unwrap()).await.images;
    assert!(images.iter().map(|image| image.height).eq(1..=8));
    assert_eq!(
        [app.count("items").await, app.count("uploads").await],
        [1, 8]
    );
}

#[tokio::test]
async fn a_mended_file_ends_its_unfinished_upload_and_a_removed_one_comes_back_when_it_is_named() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    let scribe = async |arguments: &[&str]| run(app.scribe(arguments).current_dir(&folder)).await;
    let heights =
        async |item: &str| Vec::from_iter(app.item(item).await.images.iter().map(|it| it.height));
    (1..=3).for_each(|number| {
        write(
            folder.path(),
            &format!("Été/{number}.png"),
            blank(30, number, "png"),
        )
    });
    let (_, line, _) = app
        .refusing("item_images", "position = 2", scribe(&["ingest", "Été"]))
        .await;
    let item = line.split('\t').next().unwrap();
    let (_, listed, notes) = scribe(&["items", "ETE"]).await;
    assert!(
        listed.contains(item) && notes.contains("unfinished, and lacks 1 file"),
        "{notes}"
    );

    write(folder.path(), "Été/2.png", blank(30, 20, "png"));
    assert_eq!(scribe(&["ingest", "Été"]).await.0, 0);
    assert_eq!(heights(item).await, [1, 20, 3]);
    assert!(app.item(item).await.open_batch_ids.is_empty());

    write(folder.path(), "4.png", blank(30, 4, "png"));
    for _ in 0..2 {
        assert_eq!(scribe(&["ingest", "4.png", "--item", item]).await.0, 0);
        assert_eq!(heights(item).await, [1, 20, 3, 4]);
        let last = app.item(item).await.images[3].sequence.to_string();
        assert_eq!(scribe(&["page", "remove", item, &last]).await.0, 0);
    }
}

#[tokio::test]
async fn a_collection_gives_an_item_for_each_manifest_and_says_how_much_ocr_was_kept() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[]).await;
    let mut with_ocr = source.manifest(2);
    with_ocr["items"][0]["seeAlso"] =
        json!([{ "id": source.serve("/1.hocr", hocr(&["one"])), "format": "text/vnd.hocr+html" }]);
    let member = |id: String, kind| json!({ "id": id, "type": kind });
    let members = [
        member(source.serve("/1", with_ocr.to_string()), "Manifest"),
        member(
            source.serve("/2", source.manifest(1).to_string()),
            "Manifest",
        ),
        member(format!("{}/collection", source.url), "Collection"),
    ];
    let collection = source.serve(
        "/collection",
        json!({ "type": "Collection", "items": members }).to_string(),
    );
    let image = source.serve("/picture", blank(30, 20, "png"));

    let (status, _, notes) = run(&mut app.scribe(&["ingest", &collection, &image])).await;

    assert!(
        status == 0 && notes.contains("2 items with 3 pages, of which 1 kept their OCR"),
        "{notes}"
    );
    assert_eq!([app.count("items").await, app.count("jobs").await], [3, 3]);
    let afresh: Value =
        stdout(&mut app.scribe(&["ingest", &collection, "--ignore-existing-ocr", "--json"]))
            .await
            .parse()
            .unwrap();
    assert_eq!(
        (
            &afresh["items"][0]["pages"],
            &afresh["items"][0]["pages_with_ocr"]
        ),
        (&json!(2), &json!(0))
    );
}
